<script setup lang="ts">
import { computed } from 'vue';
import { hasTimeReports, type Note, reasons } from '../../../shared/manifest';
import { plural } from '../../../shared/quantities';
import type { Cell } from '../../../shared/tables';
import EChart from '../../charts/EChart.vue';
import { lanesChart, lanesChartHeight } from '../../charts/lanes-chart';
import FailureList from '../../components/FailureList.vue';
import NoteList from '../../components/NoteList.vue';
import RankedList from '../../components/RankedList.vue';
import TitledCard from '../../components/TitledCard.vue';
import { useAppearance } from '../../stores/appearance';
import { useNavigation } from '../../stores/navigation';
import { useRequest } from '../../use-request';
import HeadlineFigures from './HeadlineFigures.vue';
import type { ViewProps } from './view-props';

const props = defineProps<ViewProps>();

const appearance = useAppearance();
const navigation = useNavigation();
const manifest = computed(() => props.summary.manifest);
const { data: bars } = useRequest('lanes', () => ({ session: props.session }));
const lanes = computed(() => Math.max(0, ...(bars.value ?? []).map(({ lane }) => lane + 1)));
const chart = computed(() => lanesChart(bars.value ?? [], lanes.value, appearance.palette));
const lanesHint = computed(() => {
  const shown = bars.value?.length ?? 0;
  return `${shown < manifest.value.units.ok ? `The ${plural(shown, 'longest compile')}. ` : ''}Click a file for its flame. In the gaps, Passlight reads each compile's output.`;
});

const absence = (topic: Note['topic']): string | undefined =>
  reasons(manifest.value, (note) => note.topic === topic);

function openFlame(unit: Cell | undefined): void {
  navigation.show({ view: 'flame', unit: Number(unit) });
}

function openTime(tab: string): void {
  navigation.show({ view: 'time', tab });
}
</script>

<template>
  <div>
    <p v-if="manifest.userNotes" class="user-notes">{{ manifest.userNotes }}</p>
    <HeadlineFigures :summary="summary" />
    <FailureList :failures="summary.failures" :count="manifest.units.failed" />
    <TitledCard v-if="bars?.length" title="Lanes over time" :hint="lanesHint">
      <EChart
        :option="chart"
        label="The compiles on each lane"
        :style="{ height: `${lanesChartHeight(lanes)}px` }"
        @pick="openFlame(bars[$event]?.unit)"
      />
    </TitledCard>
    <div class="lists">
      <RankedList
        title="Slowest files"
        hint="Wall time"
        :session="session"
        table="files"
        name-key="file"
        value-key="wall_us"
        @open="openFlame($event.unit)"
        @more="openTime('files')"
      />
      <RankedList
        title="Slowest passes"
        :hint="hasTimeReports(manifest) ? 'In 10 ms steps' : 'Self time'"
        :session="session"
        table="passes"
        name-key="name"
        value-key="self_us"
        :absence="absence('timers')"
        @open="openTime('passes')"
        @more="openTime('passes')"
      />
      <RankedList
        title="Slowest functions"
        hint="In all passes"
        :session="session"
        table="functions"
        name-key="function"
        value-key="total_us"
        :absence="absence('functions')"
        @open="openFlame($event.unit)"
        @more="openTime('functions')"
      />
    </div>
    <TitledCard v-if="manifest.notes.length > 0" title="About these numbers">
      <NoteList :notes="manifest.notes" />
    </TitledCard>
  </div>
</template>

<style scoped>
.user-notes {
  white-space: pre-wrap;
  overflow-wrap: anywhere;
}
.lists {
  display: grid;
  grid-template-columns: repeat(3, minmax(0, 1fr));
  gap: 14px;
}
</style>
