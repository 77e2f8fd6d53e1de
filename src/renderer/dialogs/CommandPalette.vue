<script setup lang="ts">
import { computed, onMounted, ref, useTemplateRef, watch, watchPostEffect } from 'vue';
import { type CommandId, commandOf, COMMANDS } from '../../shared/commands';
import { shorten } from '../../shared/quantities';
import { selectionOf } from '../../shared/selection';
import KeyCaps from '../components/KeyCaps.vue';
import { folderName, formatDate } from '../names';
import { useCommands } from '../stores/commands';
import { useNavigation } from '../stores/navigation';
import { handleKey } from '../use-keys';
import { useRequest } from '../use-request';

const OF_A_KIND = 6;
const SEARCHED = [
  { table: 'files', field: 'file', kind: 'File' },
  { table: 'functions', field: 'function', kind: 'Function' },
  { table: 'items', field: 'function', kind: 'Rust item' },
  { table: 'passes', field: 'name', kind: 'Pass' },
  { table: 'headers', field: 'header', kind: 'Header' },
] as const;

interface Entry {
  label: string;
  kind?: string;
  keys?: string;
  /** What tells it from others of its name. */
  place?: string;
  run: () => unknown;
}

const commands = useCommands();
const navigation = useNavigation();
const dialog = useTemplateRef('dialog');
const typed = ref('');
const cursor = ref(0);
const text = computed(() => typed.value.trim().toLowerCase());
onMounted(() => dialog.value?.showModal());
watch(text, () => (cursor.value = 0));
watchPostEffect(() =>
  dialog.value?.querySelector(`#entry-${cursor.value}`)?.scrollIntoView({ block: 'nearest' }),
);

const { data: home } = useRequest('home', () => ({}));
const searches = SEARCHED.map((search) => ({
  ...search,
  ...useRequest('table', () =>
    navigation.place.page === 'session' && text.value
      ? {
          session: navigation.place.path,
          table: search.table,
          filter: text.value,
          isExactFirst: true,
          offset: 0,
          limit: OF_A_KIND,
        }
      : null,
  ),
}));

const entries = computed((): Entry[] => {
  const { recentSessions = [], recentProjects = [], library = [] } = home.value ?? {};
  const fixed: Entry[] = [
    ...(Object.keys(COMMANDS) as CommandId[])
      .filter((id) => id !== 'palette' && commands.isAvailable(id))
      .map((id) => ({ ...commandOf(id), run: () => commands.run(id) })),
    ...recentSessions
      .slice(0, OF_A_KIND)
      .map(({ path, name }) => ({ label: name, kind: 'Recent session', run: () => navigation.open(path) })),
    ...library.flatMap((entry) =>
      text.value &&
      'manifest' in entry &&
      !recentSessions.slice(0, OF_A_KIND).some(({ path }) => path === entry.path)
        ? {
            label: entry.manifest.name,
            kind: 'Session',
            place: formatDate(entry.manifest.startedAt),
            run: () => navigation.open(entry.path),
          }
        : [],
    ),
    ...recentProjects
      .slice(0, OF_A_KIND)
      .map((path) => ({ label: folderName(path), kind: 'Recent project', run: () => navigation.open(path) })),
  ];
  const found = searches.flatMap(({ table, field, kind, data }) =>
    (data.value?.rows ?? []).map((row) => ({
      label: shorten(String(row[field]), 200),
      kind,
      place: field === 'function' ? String(row.file) : undefined,
      run: () => navigation.show({ view: 'time', tab: table, filter: '', selected: selectionOf(row) }),
    })),
  );
  const isExact = ({ label }: Entry): boolean =>
    [label, label.replace(/\(.*|^[^(]*(\/|::)/g, '')].some((name) => name.toLowerCase() === text.value);
  const all = [...fixed.filter(({ label }) => label.toLowerCase().includes(text.value)), ...found];
  return all.sort((a, b) => Number(isExact(b)) - Number(isExact(a)));
});

/** Enter acts on what was typed, so it waits for the answers to that. */
const isSearching = computed(() => searches.some(({ isStale }) => isStale.value));
const isEntered = ref(false);
watch([isEntered, isSearching], () => {
  if (!isEntered.value || isSearching.value) return;
  isEntered.value = false;
  choose(entries.value[cursor.value]);
});

function choose(entry: Entry | undefined): void {
  if (!entry) return;
  dialog.value?.close();
  commands.dialog = null;
  void commands.attempt(entry.run);
}

const step = (by: number): number =>
  (cursor.value = (cursor.value + by + entries.value.length) % entries.value.length || 0);
const onKey = (event: KeyboardEvent): void =>
  handleKey(event, [
    [['Down'], () => step(1)],
    [['Up'], () => step(-1)],
    [['Enter'], () => (isEntered.value = true)],
  ]);
</script>

<template>
  <dialog
    ref="dialog"
    class="popover"
    aria-label="Commands and search"
    closedby="any"
    @cancel="commands.dialog = null"
  >
    <input
      v-model="typed"
      role="combobox"
      aria-label="Command or name"
      aria-controls="entries"
      :aria-expanded="entries.length > 0"
      :aria-activedescendant="entries[cursor] && `entry-${cursor}`"
      :placeholder="
        navigation.place.page === 'session'
          ? 'A command, file, function, pass or header'
          : 'A command or a recent item'
      "
      :readonly="isEntered"
      autofocus
      @keydown="onKey"
    />
    <ul v-show="entries.length > 0" id="entries" role="listbox" aria-label="Matches">
      <li
        v-for="(entry, at) in entries"
        :id="`entry-${at}`"
        :key="at"
        class="option"
        role="option"
        :aria-selected="at === cursor"
        @click="choose(entry)"
      >
        <span class="clip grow">{{ entry.label }}</span>
        <span v-if="entry.place" class="muted clip">{{ entry.place }}</span>
        <KeyCaps v-if="entry.keys" :keys="entry.keys" />
        <span v-else-if="entry.kind" class="badge">{{ entry.kind }}</span>
      </li>
    </ul>
    <p v-if="entries.length === 0" class="option muted">
      {{ isSearching ? 'Searching…' : 'Nothing matches.' }}
    </p>
  </dialog>
</template>

<style scoped>
dialog {
  width: 600px;
  margin-top: 12vh;
  padding: 8px;
}
dialog::backdrop {
  background: rgb(10 12 18 / 45%);
}
input {
  width: 100%;
  height: 38px;
  margin-bottom: 6px;
}
ul {
  max-height: 56vh;
  overflow: auto;
}
li {
  cursor: pointer;
}
li:hover {
  background: var(--sunken);
}
li[aria-selected='true'] {
  background: var(--accent-soft);
}
</style>
