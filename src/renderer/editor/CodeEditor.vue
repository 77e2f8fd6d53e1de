<script setup lang="ts">
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { onBeforeUnmount, onMounted, useTemplateRef, watch } from 'vue';
import { CODE_THEME } from './code-theme';

const LINES_ABOVE = 44;

/** New extensions start the editor afresh, at `line`. */
const props = defineProps<{ text: string; label: string; extensions: Extension; line?: number | null }>();
const emit = defineEmits<{ edit: [text: string] }>();

const host = useTemplateRef('host');
let editor: EditorView | undefined;

function showLine(line: number): void {
  if (!editor || line > editor.state.doc.lines) return;
  editor.dispatch({
    effects: EditorView.scrollIntoView(editor.state.doc.line(line).from, {
      y: 'start',
      yMargin: LINES_ABOVE,
    }),
  });
}

function load(): void {
  const extensions = [
    props.extensions,
    CODE_THEME,
    EditorView.contentAttributes.of({ 'aria-label': props.label, tabindex: '0' }),
    EditorView.updateListener.of(({ docChanged, state }) => docChanged && emit('edit', state.doc.toString())),
  ];
  // Extensions can arrive while the user is typing.
  const selection = editor?.state.doc.toString() === props.text ? editor.state.selection : undefined;
  editor?.setState(EditorState.create({ doc: props.text, selection, extensions }));
  showLine(props.line ?? 1);
}

onMounted(() => {
  // In a shadow root its styles are constructed sheets, which the content security policy allows. A style element is not.
  const root = host.value!.attachShadow({ mode: 'open' });
  editor = new EditorView({ root, parent: root });
  load();
});
watch(() => props.extensions, load);
watch(
  () => props.text,
  (text) =>
    text !== editor?.state.doc.toString() &&
    !editor?.state.readOnly &&
    editor?.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: text } }),
);
onBeforeUnmount(() => editor?.destroy());
defineExpose({ showLine });
</script>

<template>
  <div ref="host" class="editor" />
</template>

<style scoped>
.editor {
  overflow: hidden;
}
</style>
