<script setup lang="ts">
import { ExternalLink, TriangleAlert } from '@lucide/vue';
import { computed, onScopeDispose, ref, useTemplateRef, watch } from 'vue';
import { plural } from '../../../../shared/quantities';
import type { Source, SourceFile } from '../../../../shared/results';
import type { Selection } from '../../../../shared/selection';
import EmptyState from '../../../components/EmptyState.vue';
import LoadingState from '../../../components/LoadingState.vue';
import CodeEditor from '../../../editor/CodeEditor.vue';
import { sourceExtensions } from '../../../editor/source-marks';
import { useCommands } from '../../../stores/commands';
import { useRequest } from '../../../use-request';
import { call } from '../../../workbench';

const WARNINGS: Record<SourceFile['state'], string | null> = {
  same: null,
  changed: 'This file has changed since the recording, so its lines may have moved.',
  unknown: 'This file was written after the recording, and may have changed.',
  gone: 'This file is gone, or was generated in a scratch folder.',
  withheld:
    'The session has no digest of this file, which is outside the project or was not recorded here. Deepen the session to see it.',
  large: 'This file is over 16 MiB, which is too large to show.',
};

const props = defineProps<{ session: string; selection: Selection }>();

const commands = useCommands();
const editor = useTemplateRef('editor');
const { data, error, reload } = useRequest('source', () => ({
  session: props.session,
  selection: props.selection,
}));
// The user may have been away editing it.
addEventListener('focus', reload);
onScopeDispose(() => removeEventListener('focus', reload));

/** An answer that says the same again must not send the reader back to the function's first line. */
const wording = computed(() => JSON.stringify(data.value));
const source = computed(() => JSON.parse(wording.value) as Source | null);
const file = computed(() => (source.value && 'file' in source.value ? source.value : null));
const extensions = computed(() => (file.value ? sourceExtensions(file.value) : []));

const remarked = computed(() => [...new Set(file.value?.remarks.map(({ line }) => line))]);
const shownLine = ref(0);
watch(file, (loaded) => (shownLine.value = (loaded?.line ?? 1) - 1));

/** A file opens below its licence. */
const firstCodeLine = (text: string): number =>
  (/^(\s|\/\/.*|\/\*[^]*?\*\/)*/.exec(text)?.[0] ?? '').split('\n').length;

function nextRemark(): void {
  shownLine.value = remarked.value.find((line) => line > shownLine.value) ?? remarked.value[0] ?? 1;
  editor.value?.showLine(shownLine.value);
}

async function openInEditor(): Promise<void> {
  const { chosen, found } = await call('editor', {});
  if (chosen || found) await call('openInEditor', { session: props.session, selection: props.selection });
  else commands.dialog = 'editor';
}
</script>

<template>
  <section class="card pane" aria-label="Source">
    <EmptyState v-if="error" title="The source cannot be shown" :text="error" />
    <LoadingState v-else-if="!source" />
    <EmptyState v-else-if="'absence' in source" title="No source line" :text="source.absence" />
    <template v-else-if="file">
      <header class="row">
        <span class="mono clip path" :title="file.file"
          ><bdi>{{ file.file }}{{ file.line ? `:${file.line}` : '' }}</bdi></span
        >
        <span
          v-if="file.isFoundByName"
          class="badge"
          title="clang gives no position for a template, so this is the first one of that name."
          >found by name</span
        >
        <span
          v-else-if="selection.kind === 'function' && file.line === null"
          class="badge"
          title="The compiler made this function, as it does for a file's static initialisers, or gave no position for it."
          >no line of its own</span
        >
        <span class="grow" />
        <button
          v-if="file.text !== null && remarked.length > 0"
          class="link"
          title="Go to the next remark"
          @click="nextRemark"
        >
          {{ plural(file.remarks.length, 'remark') }}
        </button>
        <button v-if="file.text !== null" class="link row" @click="openInEditor">
          <ExternalLink /> Open in editor
        </button>
      </header>
      <EmptyState
        v-if="file.text === null"
        title="The source cannot be shown"
        :text="WARNINGS[file.state] ?? undefined"
      />
      <template v-else>
        <p v-if="WARNINGS[file.state]" class="warning row"><TriangleAlert /> {{ WARNINGS[file.state] }}</p>
        <CodeEditor
          ref="editor"
          class="grow"
          label="Source text"
          :text="file.text"
          :extensions="extensions"
          :line="file.line ?? firstCodeLine(file.text)"
        />
      </template>
    </template>
  </section>
</template>

<style scoped>
.pane {
  display: flex;
  flex-direction: column;
  overflow: hidden;
  container-type: inline-size;
}
.pane:has(.editor:focus-within) {
  border-color: var(--accent);
}
header {
  flex: none;
  gap: 12px;
  height: 31px;
  padding: 0 12px;
  border-bottom: 1px solid var(--border);
  font-size: 12px;
}
header .row {
  flex: none;
  gap: 5px;
}
header svg {
  width: 13px;
}
.warning {
  gap: 7px;
  padding: 3px 12px;
  color: var(--warning);
  background: var(--warning-soft);
  font-size: 12px;
}
</style>
