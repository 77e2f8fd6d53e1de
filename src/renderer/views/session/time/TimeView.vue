<script setup lang="ts">
import { computed, watch } from 'vue';
import * as z from 'zod';
import {
  knowsEdges,
  sharesLanes,
  hasOwnOrder,
  NOT_IMPORTED,
  sharesClock,
  usesC,
  usesRustc,
} from '../../../../shared/manifest';
import DataTable from '../../../components/DataTable.vue';
import NoteList from '../../../components/NoteList.vue';
import SegmentedChoice from '../../../components/SegmentedChoice.vue';
import UnitPicker from '../../../components/UnitPicker.vue';
import { useNavigation } from '../../../stores/navigation';
import { usePlaced } from '../../../use-placed';
import { useRequest } from '../../../use-request';
import { useTab, useUnit, type ViewProps } from '../view-props';
import FolderTreemap from './FolderTreemap.vue';

const NOTHING_TIMED = 'Nothing of this kind was timed';

const NO_TEMPLATES = 'Templates are timed by clang, and by g++ with its plugin headers.';

const NEEDS_TRACE = 'They come with the Statistics level.';

/** A tab with a `parent` is another way to list what that one lists. */
const TABS = [
  { value: 'files', label: 'Files' },
  { value: 'folders', label: 'Folders', parent: 'files' },
  {
    value: 'holdUps',
    label: 'Idle time',
    parent: 'files',
    of: 'order',
    empty: 'No job slot sat idle while another worked',
  },
  { value: 'passes', label: 'Passes' },
  { value: 'frontend', label: 'Front end', parent: 'passes' },
  { value: 'timers', label: 'All timers', parent: 'passes' },
  { value: 'functions', label: 'Functions' },
  { value: 'items', label: 'Rust items', parent: 'functions', of: 'rust', why: NEEDS_TRACE },
  {
    value: 'copies',
    label: 'Copies',
    parent: 'functions',
    empty: 'No function was optimised in more than one file',
  },
  {
    value: 'headers',
    label: 'Headers',
    of: 'c',
    empty: 'No headers',
    why: 'No file included one, or gcc lacks its plugin headers and the level was Time.',
  },
  {
    value: 'templateFamilies',
    of: 'c',
    label: 'Templates',
    empty: 'No template was instantiated',
    why: NO_TEMPLATES,
  },
  {
    value: 'templates',
    label: 'Instantiations',
    parent: 'templateFamilies',
    empty: 'No template was instantiated',
    why: NO_TEMPLATES,
  },
  { value: 'generics', label: 'Generics', of: 'rust', empty: 'No generic functions', why: NEEDS_TRACE },
  { value: 'macros', label: 'Macros', of: 'rust', empty: 'No macros', why: NEEDS_TRACE },
] as const;
type Tab = {
  value: (typeof TABS)[number]['value'];
  label: string;
  parent?: Tab['value'];
  /** Only a session with this language has it, or one in its build's order that has no critical path. */
  of?: 'c' | 'rust' | 'order';
  empty?: string;
  why?: string;
};

const OWN_LABELS: Partial<Record<Tab['value'], string>> = {
  files: 'Each file',
  passes: 'Each pass',
  functions: 'Each function',
  templateFamilies: 'Families',
};

/** These have a row for each name in the build. They are computed while the user reads their neighbour. */
const SLOW_TO_COMPUTE = ['functions', 'copies', 'templateFamilies', 'templates'] as const;

const RANKINGS = [
  { value: 'flat', label: 'Flat' },
  { value: 'cumulative', label: 'Cumulative' },
] as const;

const props = defineProps<ViewProps>();

const navigation = useNavigation();
const table = useTab(TABS);
const tab = computed((): Tab => TABS.find(({ value }) => value === table.value)!);
const tabs = computed(() => {
  const { manifest } = props.summary;
  const has = {
    order: hasOwnOrder(manifest) && !knowsEdges(manifest) && !sharesLanes(manifest),
    rust: usesRustc(manifest),
    c: usesC(manifest),
  };
  return (TABS as readonly Tab[]).filter(({ of }) => !of || has[of]);
});
const hidden = computed(() => {
  const { manifest } = props.summary;
  return [
    ...(manifest.units.ok < manifest.units.planned ? [] : ['status']),
    // A file's self time is that outside its headers.
    ...(table.value === 'files' && !usesC(manifest) ? ['self_us'] : []),
  ];
});
const subjects = computed(() => tabs.value.filter(({ parent }) => !parent));
const subject = computed(() => tab.value.parent ?? table.value);
const ways = computed(() =>
  tabs.value
    .filter(({ value, parent }) => (parent ?? value) === subject.value)
    .map(({ value, label }) => ({ value, label: OWN_LABELS[value] ?? label })),
);

useRequest('prepareTables', () => ({
  session: props.session,
  tables: SLOW_TO_COMPUTE.filter((slow) => ways.value.some(({ value }) => value === slow)),
}));

/** What an import lacks may well have happened in the compile. */
const empty = computed(() => {
  const { manifest } = props.summary;
  const isKnown = !manifest.imported || (table.value === 'holdUps' && sharesClock(manifest));
  return isKnown
    ? { title: tab.value.empty ?? NOTHING_TIMED, text: tab.value.why }
    : { title: NOTHING_TIMED, text: NOT_IMPORTED };
});

/** The selected file, which stays while one of its timers is selected. */
const timedUnit = usePlaced('timed file', z.int().nullable(), null);
watch(
  () => table.value === 'timers' && navigation.unit,
  (chosen) => typeof chosen === 'number' && (timedUnit.value = chosen),
  { immediate: timedUnit.value === null },
);
const unit = useUnit(props.session, () => timedUnit.value);
const thread = usePlaced('thread', z.int().optional(), undefined);
const ranking = usePlaced('ranking', z.enum(RANKINGS.map(({ value }) => value)), 'flat');
watch(timedUnit, () => (thread.value = undefined));
const narrowing = computed(() =>
  table.value === 'timers'
    ? {
        unit: timedUnit.value ?? undefined,
        thread: thread.value,
        isCumulative: ranking.value === 'cumulative',
      }
    : {},
);
</script>

<template>
  <div class="time">
    <div class="row">
      <SegmentedChoice
        label="Table"
        :options="subjects"
        :model-value="subject"
        @update:model-value="table = $event"
      />
      <SegmentedChoice v-if="ways.length > 1" v-model="table" label="Listed as" :options="ways" />
      <span class="grow" />
      <input
        v-if="table !== 'folders'"
        v-model="navigation.filter"
        type="search"
        placeholder="Filter"
        aria-label="Filter"
      />
    </div>
    <div v-if="table === 'timers'" class="row">
      <UnitPicker
        :session="session"
        :units="timedUnit === null ? [] : [timedUnit]"
        @choose="timedUnit = $event[0] ?? null"
      />
      <select v-if="unit?.threads.length" v-model="thread" aria-label="Thread">
        <option :value="undefined">All {{ unit.threads.length }} threads, merged</option>
        <option v-for="one in unit.threads" :key="one.thread" :value="one.thread">{{ one.name }}</option>
      </select>
      <SegmentedChoice v-model="ranking" label="Rank by" :options="RANKINGS" />
    </div>
    <NoteList
      :notes="summary.manifest.notes"
      :topics="[subject === 'functions' || subject === 'headers' ? subject : 'timers']"
    />
    <FolderTreemap v-if="table === 'folders'" class="grow" :session="session" />
    <DataTable
      v-else
      :key="`${table} ${ranking}`"
      class="grow"
      label="Time"
      :query="{ session, table, filter: navigation.filter, ...narrowing }"
      :hidden="hidden"
      :empty-title="empty.title"
      :empty-text="empty.text"
    />
  </div>
</template>

<style scoped>
.time {
  gap: 10px;
}
.time > .row {
  flex-wrap: wrap;
}
</style>
