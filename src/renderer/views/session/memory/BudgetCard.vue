<script setup lang="ts">
import { computed } from 'vue';
import * as z from 'zod';
import { hasChosenFiles } from '../../../../shared/manifest';
import { jobsThatFit } from '../../../../shared/memory-budget';
import { formatBytes, formatCount, plural } from '../../../../shared/quantities';
import { fileName } from '../../../../shared/unit-names';
import TitledCard from '../../../components/TitledCard.vue';
import { useNavigation } from '../../../stores/navigation';
import { usePlaced } from '../../../use-placed';
import { useRequest } from '../../../use-request';
import type { ViewProps } from '../view-props';

const GIB = 2 ** 30;

const props = defineProps<ViewProps>();

const navigation = useNavigation();
const { data: budget } = useRequest('memoryBudget', () => ({ session: props.session }));
const { host } = props.summary.manifest;
const gibibytes = usePlaced(
  'memory budget',
  z.union([z.number(), z.literal('')]),
  host ? Math.max(1, Math.floor(host.memoryBytes / GIB)) : '',
);

const fit = computed(() => {
  const peaks = budget.value?.peaks ?? [];
  if (peaks.length === 0 || gibibytes.value === '') return null;
  const jobs = jobsThatFit(peaks, gibibytes.value * GIB);
  if (jobs === 0) return 'no job fits';
  return jobs === peaks.length
    ? `${formatCount(jobs)} or more jobs fit`
    : plural(jobs, 'job fits', 'jobs fit');
});
</script>

<template>
  <TitledCard
    :title="hasChosenFiles(summary.manifest) ? 'The chosen files' : 'The whole build'"
    class="budget"
  >
    <template v-if="budget && (summary.peakInUse || budget.arena || budget.peaks.length > 0)">
      <p v-if="summary.peakInUse" class="row">
        <span class="grow">Most in use at once</span>
        <strong class="number">{{ formatBytes(summary.peakInUse.bytes) }}</strong>
      </p>
      <ul v-if="summary.peakInUse" class="grow" aria-label="Units behind the peak">
        <li v-for="{ unit, file, bytes } in budget.atPeak" :key="unit">
          <button class="row" :title="file" @click="navigation.unit = unit">
            <span class="mono clip path grow"
              ><bdi>{{ file }}</bdi></span
            >
            <span class="number muted">{{ formatBytes(bytes) }}</span>
          </button>
        </li>
      </ul>
      <p v-if="budget.arena" class="row part" :title="budget.arena.file">
        <span class="grow clip"
          >{{ budget.arena.label }} <span class="muted">in {{ fileName(budget.arena.file) }}</span></span
        >
        <strong class="number">{{ formatBytes(budget.arena.bytes) }}</strong>
      </p>
      <div v-if="budget.peaks.length > 0" class="part">
        <label class="row">
          In <input v-model.number="gibibytes" type="number" min="0" step="any" aria-label="RAM in GiB" />
          <span class="grow">GiB</span>
          <strong class="number" role="status">{{ fit }}</strong>
        </label>
        <small class="muted"> Even if the heaviest units peak together. </small>
      </div>
    </template>
    <p v-else-if="budget" class="muted">No memory was sampled.</p>
  </TitledCard>
</template>

<style scoped>
.budget {
  gap: 7px;
}
ul {
  margin: -3px -6px 0;
  overflow: auto;
}
li button {
  width: 100%;
  padding: 2px 6px;
  border-radius: 5px;
}
li button:hover {
  background: var(--sunken);
}
.part {
  padding-top: 8px;
  border-top: 1px solid var(--border);
}
input {
  width: 72px;
}
small {
  display: block;
  margin-top: 4px;
  font-size: 12px;
}
</style>
