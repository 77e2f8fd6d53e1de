<script setup lang="ts">
import { Columns3 } from '@lucide/vue';
import { computed, ref } from 'vue';
import { explainCounter } from '../../../../shared/counter-help';
import { describeCounter } from '../../../../shared/counters';
import type { Manifest } from '../../../../shared/manifest';
import type { SessionCounter } from '../../../../shared/results';
import DropDown from '../../../components/DropDown.vue';

const GROUPS = {
  code: 'Code',
  frame: 'Frames',
  opt: 'Optimisations',
  memory: 'Memory',
  llvm: "LLVM's own",
  gcc: "gcc's own",
  art: "ART's own",
  dex2oat: "dex2oat's run",
  subzero: "Subzero's own",
};

const groupOf = (name: string): string =>
  Object.keys(GROUPS).find((prefix) => name.startsWith(`${prefix}.`)) ?? '';

const props = defineProps<{ counters: readonly SessionCounter[]; manifest: Manifest }>();
const emit = defineEmits<{ reset: [] }>();
const chosen = defineModel<string[]>({ required: true });

const search = ref('');
const groups = computed(() => {
  const matching = props.counters
    .map(({ name, origins }) => ({
      name,
      isAbsent: origins.length === 0,
      label: describeCounter(name).label,
    }))
    .filter(({ name, label }) =>
      `${name} ${label}`.toLowerCase().includes(search.value.trim().toLowerCase()),
    );
  return Object.entries({ ...GROUPS, '': 'Others' })
    .map(([prefix, title]) => ({
      title,
      members: matching.filter(({ name }) => groupOf(name) === prefix),
    }))
    .filter(({ members }) => members.length > 0);
});

function hintFor(name: string, isAbsent: boolean): string {
  const { description, absence } = explainCounter(props.manifest, name);
  return [name, description, isAbsent && absence].filter(Boolean).join('\n');
}
</script>

<template>
  <DropDown label="Columns" align-right>
    <template #face><Columns3 /> Columns</template>
    <div class="picker">
      <div class="row">
        <input
          v-model="search"
          class="grow"
          type="search"
          placeholder="Find a counter"
          aria-label="Find a counter"
          autofocus
        />
        <button class="link" @click="chosen = []">None</button>
        <button class="link" @click="emit('reset')">Reset</button>
      </div>
      <div class="list">
        <section v-for="{ title, members } in groups" :key="title" :aria-label="title">
          <h3 class="muted">{{ title }}</h3>
          <label
            v-for="{ name, label, isAbsent } in members"
            :key="name"
            class="option"
            :title="hintFor(name, isAbsent)"
          >
            <input v-model="chosen" type="checkbox" :value="name" />
            <span class="clip grow" :class="{ mono: label === name }">{{ label }}</span>
            <span v-if="isAbsent" class="muted">not collected</span>
          </label>
        </section>
        <p v-if="groups.length === 0" class="option muted">No counter matches.</p>
      </div>
    </div>
  </DropDown>
</template>

<style scoped>
.picker {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 5px;
  width: 400px;
}
.picker > .row {
  padding-right: 8px;
}
.list {
  max-height: 62vh;
  overflow: auto;
}
h3 {
  padding: 9px 10px 3px;
  font-size: 11.5px;
  font-weight: 600;
}
.option {
  padding-block: 4px;
  cursor: pointer;
}
label:hover {
  background: var(--sunken);
}
</style>
