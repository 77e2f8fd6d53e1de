<script setup lang="ts">
import { computed } from 'vue';
import * as z from 'zod';
import EChart from '../../../charts/EChart.vue';
import { type FolderNode, folderTree } from '../../../charts/folder-tree';
import { nodeAt, treemapChart, type TreemapItem } from '../../../charts/treemap-chart';
import BreadCrumbs from '../../../components/BreadCrumbs.vue';
import CategoryLegend from '../../../components/CategoryLegend.vue';
import EmptyState from '../../../components/EmptyState.vue';
import LoadingState from '../../../components/LoadingState.vue';
import SegmentedChoice from '../../../components/SegmentedChoice.vue';
import { useAppearance } from '../../../stores/appearance';
import { useNavigation } from '../../../stores/navigation';
import { usePlaced } from '../../../use-placed';
import { useRequest } from '../../../use-request';

const WEIGHTS = [
  { value: 'time', label: 'Time' },
  { value: 'memory', label: 'Peak memory' },
] as const;

const props = defineProps<{ session: string }>();

const appearance = useAppearance();
const navigation = useNavigation();
const weight = usePlaced('folder weight', z.enum(WEIGHTS.map(({ value }) => value)), 'time');
const times = useRequest('treemap', () => ({ session: props.session, weight: 'time' as const }));
const peaks = useRequest('treemap', () => ({ session: props.session, weight: 'memory' as const }));
const files = computed(() => (weight.value === 'time' ? times : peaks).data.value);
const error = computed(() => times.error.value ?? peaks.error.value);

const opened = usePlaced('folder', z.array(z.string()), []);
const trail = computed(() => {
  const folders = [folderTree(files.value ?? [])];
  for (const name of opened.value)
    folders.push(...folders.at(-1)!.children.filter((child) => !child.file && child.name === name));
  return folders;
});
const shown = computed(() => trail.value.at(-1)!);
const subfolders = computed(() => shown.value.children.filter(({ file }) => !file));
const chart = computed(() => treemapChart(shown.value, weight.value, navigation.unit, appearance.palette));

const enter = (folders: FolderNode[]): void =>
  void (opened.value = [...trail.value.slice(1), ...folders].map(({ name }) => name));

function pick(data: unknown): void {
  const { path = [] } = (data ?? {}) as Partial<TreemapItem>;
  const { file } = nodeAt(shown.value, path) ?? {};
  if (file) navigation.unit = file.unit;
  else enter(path.map((_, at) => nodeAt(shown.value, path.slice(0, at + 1))!));
}
</script>

<template>
  <section class="card stack" aria-label="Folders">
    <div class="row">
      <BreadCrumbs
        label="Folder"
        :names="trail.map(({ name }) => name || 'Project')"
        @pick="opened = opened.slice(0, $event)"
      />
      <select
        v-if="subfolders.length > 0"
        aria-label="Open a subfolder"
        :value="''"
        @change="enter([subfolders[Number(($event.target as HTMLSelectElement).value)]!])"
      >
        <option value="" disabled>Open…</option>
        <option v-for="({ name }, at) in subfolders" :key="name" :value="at">{{ name }}</option>
      </select>
      <span class="grow" />
      <SegmentedChoice v-model="weight" label="Area" :options="WEIGHTS" />
    </div>
    <EmptyState v-if="error" title="The treemap cannot be drawn" :text="error" />
    <LoadingState v-else-if="!files" />
    <EmptyState
      v-else-if="files.length === 0"
      title="Not measured"
      text="No file has this figure. The overview says why."
    />
    <template v-else>
      <EChart
        class="grow"
        :option="chart"
        label="Folders and files by size"
        @pick="(_, data) => pick(data)"
      />
      <div class="row muted key">
        A file has the colour of what took most of its time: <CategoryLegend :of="files" />
      </div>
    </template>
  </section>
</template>

<style scoped>
section {
  gap: 8px;
  padding: 8px 12px;
}
select {
  max-width: 120px;
}
.key {
  font-size: 12px;
}
</style>
