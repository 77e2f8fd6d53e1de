<script setup lang="ts">
import { type Command, COMMANDS } from '../../shared/commands';
import KeyCaps from '../components/KeyCaps.vue';
import ModalDialog from '../components/ModalDialog.vue';
import { useCommands } from '../stores/commands';

type Entry = [label: string, keys: string[]];

const SECTIONS: Record<string, Entry[]> = {
  Flames: [
    ['Zoom', ['W', 'S', 'CmdOrCtrl+wheel']],
    ['Pan', ['A', 'D', 'drag', 'wheel']],
    ['Show all', ['0']],
    ['Fit a frame', ['F', 'double-click']],
    ['Move among frames', ['Enter', 'arrows']],
    ['Focus on a subtree', ['Shift+F']],
    ['Summarise a range', ['Shift+drag']],
    ['Summarise what is in view', ['M']],
    ['Time order, left heavy, sandwich', ['1', '2', '3']],
    ['Invert', ['I']],
    ['Hide pass managers', ['H']],
    ['Fold recursion', ['R']],
    ['Next and previous hit', ['Enter', 'Shift+Enter']],
  ],
  Everywhere: [
    ...Object.values<Command>(COMMANDS).flatMap(({ label, keys }): Entry[] =>
      keys && !/\d/.test(keys) ? [[label.replace('…', ''), [keys]]] : [],
    ),
    ['Go to a view', ['Alt+1 to 9']],
    ['Search or filter', ['/', 'CmdOrCtrl+F']],
    ['Move in a table, and select', ['arrows', 'Enter']],
    ["A function's menu", ['Shift+F10']],
    ['Clear the selection', ['Esc']],
    ['Run a query', ['CmdOrCtrl+Enter']],
  ],
};

const commands = useCommands();
</script>

<template>
  <ModalDialog class="sheet" title="Keys and gestures" close-label="Close" @close="commands.dialog = null">
    <div class="sections">
      <section v-for="(entries, title) in SECTIONS" :key="title">
        <h2>{{ title }}</h2>
        <dl>
          <div v-for="[label, keys] in entries" :key="label" class="row">
            <dt class="grow">{{ label }}</dt>
            <dd class="row"><KeyCaps v-for="one in keys" :key="one" :keys="one" /></dd>
          </div>
        </dl>
      </section>
    </div>
  </ModalDialog>
</template>

<style scoped>
dialog.sheet {
  width: 820px;
}
.sections {
  display: grid;
  grid-template-columns: 1fr 1fr;
  gap: 40px;
}
dl div {
  height: 30px;
  border-top: 1px solid var(--border);
}
h2 {
  margin-bottom: 6px;
}
</style>
