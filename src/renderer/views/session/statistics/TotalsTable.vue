<script setup lang="ts">
import { MERGE_RULES, type MergeRule } from '../../../../shared/counter-catalogue';
import { explainCounter } from '../../../../shared/counter-help';
import { describeCounter, SPILLS_AND_FILLS } from '../../../../shared/counters';
import type { Manifest } from '../../../../shared/manifest';
import { formatQuantity } from '../../../../shared/quantities';
import type { SessionCounter } from '../../../../shared/results';
import { ABSENT, type Row } from '../../../../shared/tables';
import DataTable from '../../../components/DataTable.vue';
import { useRecording } from '../../../stores/recording';
import { call } from '../../../workbench';

const props = defineProps<{
  session: string;
  manifest: Manifest;
  counters: readonly SessionCounter[];
  filter: string;
}>();
const emit = defineEmits<{ open: [counter: string] }>();

const recording = useRecording();
const storedAs = ({ name }: Row): SessionCounter | undefined =>
  props.counters.find(
    (counter) => counter.name === name && name !== SPILLS_AND_FILLS && counter.origins.length > 0,
  );
const explain = (row: Row): ReturnType<typeof explainCounter> =>
  explainCounter(props.manifest, String(row.name));
const whyAbsent = (row: Row): string =>
  storedAs(row)
    ? 'This counter does not merge, so it has no total.'
    : (explain(row).absence ?? 'Not measured.');

/** A compiler's own counter has no label, and its description would only repeat down the table. */
function remarkOn(row: Row): string {
  const { label, description } = describeCounter(String(row.name));
  return row.value === null ? whyAbsent(row) : label === row.name ? '' : description;
}

async function setRule({ name, ownRule }: SessionCounter, event: Event): Promise<void> {
  const rule = (event.target as HTMLSelectElement).value as MergeRule;
  await call('setMergeRule', {
    session: props.session,
    counter: name,
    rule: rule === ownRule ? null : rule,
  }).finally(recording.touch);
}
</script>

<template>
  <DataTable
    label="Statistics"
    :query="{ session, table: 'statTotals', filter, withAbsent: true }"
    empty-title="No counters were collected"
    open-hint="Click a counter to see it by file"
    @open="emit('open', String($event.name))"
  >
    <template #name="{ row }">
      <span :title="explain(row).description">
        <bdi>{{ row.name }}</bdi>
        <span class="muted meaning">{{ remarkOn(row) }}</span>
      </span>
    </template>
    <template #value="{ row }">
      <span v-if="row.value === null" :title="whyAbsent(row)">{{ ABSENT }}</span>
      <template v-else>{{
        formatQuantity(Number(row.value), describeCounter(String(row.name)).unit)
      }}</template>
    </template>
    <template #merge="{ row }">
      <select
        v-if="storedAs(row)"
        :class="{ overridden: row.merge !== storedAs(row)!.ownRule }"
        :value="row.merge"
        :aria-label="`Merge rule of ${row.name}`"
        :title="`Its own rule is ${storedAs(row)!.ownRule}. A change is saved with the session.`"
        :disabled="manifest.state === 'recording'"
        @click.stop
        @keydown.enter.stop
        @change="setRule(storedAs(row)!, $event)"
      >
        <option v-for="rule in MERGE_RULES" :key="rule">{{ rule }}</option>
      </select>
      <template v-else>{{ row.merge }}</template>
    </template>
  </DataTable>
</template>

<style scoped>
.meaning {
  margin-left: 14px;
  font-family: var(--font);
}
select {
  min-height: 0;
  margin-left: -7px;
  padding: 1px 2px;
  border-color: transparent;
  background: none;
}
select:hover {
  border-color: var(--border-strong);
}
option {
  color: var(--text);
  background: var(--surface);
}
.overridden {
  color: var(--warning);
  background: var(--warning-soft);
}
</style>
