<script setup lang="ts">
import { computed } from 'vue';
import {
  knowsEdges,
  canRunAgain,
  gapNotes,
  hasOwnOrder,
  hasTimeReports,
  NOT_IMPORTED,
  type Note,
  ownNotes,
  reasons,
  sharesLanes,
  usesRustc,
  wasBusy,
} from '../../../shared/manifest';
import { formatCount, plural } from '../../../shared/quantities';
import { selectionOf } from '../../../shared/selection';
import type { Cell, Row } from '../../../shared/tables';
import FailureList from '../../components/FailureList.vue';
import NoteList from '../../components/NoteList.vue';
import RankedList from '../../components/RankedList.vue';
import TitledCard from '../../components/TitledCard.vue';
import { useNavigation } from '../../stores/navigation';
import FindingsCard from './FindingsCard.vue';
import HeadlineFigures from './HeadlineFigures.vue';
import LanesCard from './LanesCard.vue';
import type { ViewProps } from './view-props';

const props = defineProps<ViewProps>();

const navigation = useNavigation();
const manifest = computed(() => props.summary.manifest);
const isOwnOrder = computed(() => hasOwnOrder(manifest.value));
const account = computed(() => manifest.value.notes.filter(({ topic }) => topic === 'import'));
const gaps = computed(() => gapNotes(manifest.value));
const caveats = computed(() =>
  ownNotes(manifest.value).filter(({ topic, missesUnits }) => topic !== 'import' && !missesUnits),
);

/** A ranking of few compiles must not pass for one of the build. */
const timedAmong = computed(() => {
  const { compiledCount: all, untimedCompiles: untimed } = props.summary;
  return untimed > 0 && untimed < all ? `In ${formatCount(all - untimed)} of ${plural(all, 'file')}` : null;
});
const passHint = computed(() => {
  if (hasTimeReports(manifest.value)) return "gcc's own timers";
  return props.summary.passMeasure === 'self_us' ? 'Self time' : 'Total time';
});

const reasonsAbout = (topic: Note['topic']): string | undefined =>
  reasons(manifest.value, (note) => note.topic === topic && !note.isUsual);
const absence = (topic: Note['topic']): string | undefined =>
  reasonsAbout(topic) ?? (manifest.value.imported ? NOT_IMPORTED : reasonsAbout('timers'));

function openFlame(unit: Cell | undefined): void {
  navigation.showFlame(
    { units: [Number(unit)], search: '' },
    { tab: '', selected: { kind: 'file', unit: Number(unit) } },
  );
}

function openTime(tab: string, row?: Row): void {
  navigation.show({ view: 'time', tab, ...(row && { selected: selectionOf(row) }) });
}
</script>

<template>
  <div>
    <p v-if="manifest.userNotes" class="user-notes">{{ manifest.userNotes }}</p>
    <TitledCard v-if="account.length > 0" title="What was imported">
      <NoteList :notes="account" />
    </TitledCard>
    <TitledCard v-if="gaps.length > 0" title="Not the whole build">
      <NoteList :notes="gaps" />
    </TitledCard>
    <FindingsCard v-if="manifest.units.ok > 0" :session="session" :can-try="canRunAgain(manifest)" />
    <HeadlineFigures :summary="summary" />
    <FailureList :failures="summary.failures" :count="manifest.units.failed" />
    <div v-if="summary.elapsedUs && !sharesLanes(manifest)" class="lists">
      <LanesCard
        :class="isOwnOrder ? 'lanes' : 'wide'"
        :session="session"
        :summary="summary"
        @open="openFlame"
      />
      <RankedList
        v-if="isOwnOrder && knowsEdges(manifest)"
        title="Critical path"
        hint="Its longest steps"
        :session="session"
        table="critical"
        name-key="file"
        value-key="on_path_us"
        with-on-path
        :rows="5"
        @open="navigation.show({ view: 'build', selected: selectionOf($event) })"
        @more="navigation.show({ view: 'build' })"
      />
      <RankedList
        v-else-if="isOwnOrder"
        title="Ran while jobs were idle"
        hint="Idle time"
        :session="session"
        table="holdUps"
        name-key="file"
        value-key="idle_us"
        :rows="5"
        empty-title="No job slot sat idle"
        absence="A unit is listed here if it ran while other job slots had no work."
        @open="openFlame($event.unit)"
        @more="openTime('holdUps')"
      />
    </div>
    <div class="lists">
      <RankedList
        title="Slowest files"
        :hint="wasBusy(manifest) ? 'CPU time' : 'Wall time'"
        :session="session"
        table="files"
        name-key="file"
        :value-key="wasBusy(manifest) ? 'cpu_us' : 'wall_us'"
        @open="openFlame($event.unit)"
        @more="openTime('files')"
      />
      <RankedList
        title="Slowest passes"
        :hint="timedAmong ?? passHint"
        :session="session"
        table="passes"
        name-key="name"
        :value-key="summary.passMeasure"
        :absence="absence('timers')"
        @open="openTime('passes', $event)"
        @more="openTime('passes')"
      />
      <RankedList
        title="Slowest functions"
        :hint="timedAmong ?? 'In all passes'"
        :session="session"
        table="functions"
        name-key="function"
        value-key="total_us"
        :absence="absence('functions')"
        @open="openTime('functions', $event)"
        @more="openTime('functions')"
      />
    </div>
    <div v-if="usesRustc(manifest) && manifest.tables.functions" class="lists">
      <RankedList
        title="Slowest queries"
        hint="Self time"
        :session="session"
        table="frontend"
        name-key="name"
        value-key="self_us"
        @open="openTime('frontend', $event)"
        @more="openTime('frontend')"
      />
      <RankedList
        title="Slowest items"
        hint="In the front end"
        :session="session"
        table="items"
        name-key="function"
        value-key="total_us"
        category="frontend"
        :absence="absence('functions')"
        @open="openTime('items', $event)"
        @more="openTime('items')"
      />
      <RankedList
        title="Largest generics"
        hint="All copies"
        :session="session"
        table="generics"
        name-key="name"
        value-key="size"
        category="template"
        absence="They are counted in the crates for which a recording generates code."
        @open="openTime('generics')"
        @more="openTime('generics')"
      />
    </div>
    <details v-if="manifest.buildOutput" class="card output">
      <summary>The build's output</summary>
      <pre tabindex="0">{{ manifest.buildOutput.trimEnd() }}</pre>
    </details>
    <TitledCard v-if="caveats.length > 0" title="About these numbers">
      <NoteList :notes="caveats" />
    </TitledCard>
  </div>
</template>

<style scoped>
.user-notes {
  white-space: pre-wrap;
  overflow-wrap: anywhere;
}
.lanes {
  grid-column: span 2;
}
.wide {
  grid-column: 1 / -1;
}
.lists {
  display: grid;
  grid-template-columns: repeat(3, minmax(0, 1fr));
  gap: 14px;
}
.output {
  flex: none;
  padding: 12px 16px;
}
.output summary {
  font-weight: 600;
  cursor: pointer;
}
.output pre {
  max-height: 320px;
  margin-top: 10px;
  overflow: auto;
}
</style>
