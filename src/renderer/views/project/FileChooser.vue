<script setup lang="ts">
import { computed, ref, useTemplateRef, watch } from 'vue';
import { formatCount } from '../../../shared/quantities';
import TitledCard from '../../components/TitledCard.vue';
import { useVisibleRows } from '../../components/use-visible-rows';
import { splitGlobs } from '../../typed-text';

const ROW_HEIGHT = 26;

const props = defineProps<{ files: readonly string[] }>();
const only = defineModel<string[]>('only', { required: true });
const excluded = defineModel<string[]>('excluded', { required: true });

const globs = ref(only.value.join(', '));
watch(globs, (text) => (only.value = splitGlobs(text)));

const left = computed(() => new Set(excluded.value));
const chosenCount = computed(() => props.files.filter((file) => !left.value.has(file)).length);

function toggle(file: string): void {
  excluded.value = left.value.has(file)
    ? excluded.value.filter((other) => other !== file)
    : [...excluded.value, file];
}

const { height, rows } = useVisibleRows(useTemplateRef('scroller'), () => props.files.length, ROW_HEIGHT);
const visible = computed(() => rows.value.map(({ index, start }) => ({ file: props.files[index]!, start })));
</script>

<template>
  <TitledCard title="Files" :hint="`${formatCount(chosenCount)} of ${formatCount(files.length)} chosen`">
    <template #actions>
      <button class="link" @click="excluded = []">All</button>
      <button class="link" @click="excluded = [...new Set([...excluded, ...files])]">None</button>
    </template>
    <input
      v-model="globs"
      class="mono"
      aria-label="Only files that match"
      placeholder="Only files that match, such as src/**, *.cc"
    />
    <div ref="scroller" class="scroller grow">
      <div class="list" :style="{ height: `${height}px` }">
        <label
          v-for="{ file, start } in visible"
          :key="file"
          class="option"
          :style="{ top: `${start}px` }"
          :title="file"
        >
          <input type="checkbox" :checked="!left.has(file)" @change="toggle(file)" />
          <span class="mono clip">{{ file }}</span>
        </label>
      </div>
    </div>
  </TitledCard>
</template>

<style scoped>
.scroller {
  margin: 0 -8px;
  overflow: auto;
}
.list {
  position: relative;
}
label {
  position: absolute;
  height: 26px;
  cursor: pointer;
}
label:hover {
  background: var(--sunken);
}
</style>
