<script setup lang="ts">
import { ArrowLeftRight } from '@lucide/vue';
import { computed } from 'vue';
import { allGaps, coverageSentence, GEOMEAN_PARTS, type GeomeanPart } from '../../../../shared/comparison';
import EmptyState from '../../../components/EmptyState.vue';
import LoadingState from '../../../components/LoadingState.vue';
import NoteList from '../../../components/NoteList.vue';
import { useNavigation } from '../../../stores/navigation';
import { useRequest } from '../../../use-request';
import type { ViewProps } from '../view-props';
import BasePicker from './BasePicker.vue';
import ChangeTables from './ChangeTables.vue';
import DifferenceList from './DifferenceList.vue';
import GapList from './GapList.vue';
import TotalChanges from './TotalChanges.vue';
import UnmatchedFiles from './UnmatchedFiles.vue';

const props = defineProps<ViewProps>();

const navigation = useNavigation();
const base = computed(() => navigation.place.base);
const { data: comparison, error } = useRequest('comparison', () =>
  base.value
    ? { session: props.session, base: base.value, geomeanBy: navigation.place.geomeanBy ?? undefined }
    : null,
);
const geomeanBy = computed({
  get: () => comparison.value?.geomeanBy,
  set: (part?: GeomeanPart) => navigation.show({ geomeanBy: part }),
});
const notes = computed(() => {
  const { omissions = [], totals = [] } = comparison.value ?? {};
  return [...new Set([...omissions, ...totals.flatMap(({ reason }) => reason ?? [])])].map((text) => ({
    topic: 'project' as const,
    text,
  }));
});

function swap(): void {
  const { tab, metric } = navigation.place;
  navigation.go({ page: 'session', path: base.value, view: 'compare', base: props.session, tab, metric });
}
</script>

<template>
  <div class="compare">
    <div class="row">
      <BasePicker :session="session" :summary="summary" />
      <template v-if="comparison">
        <button class="icon-button" aria-label="Swap the sides" title="Swap the sides" @click="swap">
          <ArrowLeftRight />
        </button>
        <p class="muted grow coverage">{{ coverageSentence(comparison) }}</p>
        <select v-model="geomeanBy" aria-label="Geometric mean over">
          <option v-for="part in GEOMEAN_PARTS" :key="part" :value="part">Geomean by {{ part }}</option>
        </select>
      </template>
    </div>
    <div v-if="!comparison || comparison.totals.length + comparison.counters.length === 0" class="card grow">
      <EmptyState v-if="error" title="These sessions cannot be compared" :text="error" />
      <EmptyState
        v-else-if="!base"
        title="Choose a session to compare with"
        text="For a verdict on time, record each with five runs or more. An A/B recording interleaves two compilers or two sets of flags, and sees smaller changes."
      />
      <LoadingState v-else-if="!comparison" />
      <EmptyState v-else title="Nothing was measured on both sides" :text="comparison.gaps.join(' ')" />
    </div>
    <template v-else>
      <GapList :gaps="allGaps(comparison.gaps, comparison.totals)" />
      <DifferenceList :differences="comparison.differences" />
      <TotalChanges v-if="comparison.totals.length > 0" :comparison="comparison" />
      <UnmatchedFiles :files="comparison.files" />
      <NoteList :notes="notes" />
      <ChangeTables :key="comparison.sides.base.path" :session="session" :comparison="comparison" />
    </template>
  </div>
</template>

<style scoped>
.compare {
  gap: 10px;
}
.coverage {
  font-size: 12px;
  line-height: 1.3;
}
</style>
