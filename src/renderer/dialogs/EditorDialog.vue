<script setup lang="ts">
import { ref, watch } from 'vue';
import ModalDialog from '../components/ModalDialog.vue';
import { useCommands } from '../stores/commands';
import { useRequest } from '../use-request';
import { call } from '../workbench';

const commands = useCommands();
const { data: editor } = useRequest('editor', () => ({}));
const command = ref('');
watch(editor, (known) => (command.value ||= known?.chosen ?? ''));
</script>

<template>
  <ModalDialog
    title="Choose an editor"
    confirm-label="Save"
    :confirm="() => call('setEditor', { command })"
    @close="commands.dialog = null"
  >
    <label class="field">
      <span>Command</span>
      <input
        v-model="command"
        class="mono"
        :placeholder="editor?.found ?? 'xterm -e vim +{line} {file}'"
        autofocus
      />
      <small>
        {file} and {line} are filled in.
        {{
          editor?.found
            ? 'Leave it empty for the editor that was found.'
            : 'No editor with a window of its own was found.'
        }}
      </small>
    </label>
  </ModalDialog>
</template>
