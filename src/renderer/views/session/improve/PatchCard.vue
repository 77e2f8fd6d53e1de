<script setup lang="ts">
import { Copy, Download } from '@lucide/vue';
import TitledCard from '../../../components/TitledCard.vue';
import { useNotices } from '../../../stores/notices';

const props = defineProps<{ patch: { file: string; text: string } }>();

const notices = useNotices();

const kindOf = (line: string): string =>
  /^(\+\+\+|---|@@) /.test(line) ? 'muted' : ({ '+': 'added', '-': 'removed' }[line[0] ?? ''] ?? '');

async function copy(): Promise<void> {
  await navigator.clipboard.writeText(props.patch.text);
  notices.show('success', 'Copied the patch');
}

function save(): void {
  const href = URL.createObjectURL(new Blob([props.patch.text]));
  Object.assign(document.createElement('a'), { href, download: 'improve.patch' }).click();
}
</script>

<template>
  <TitledCard title="Patch" hint="Apply it in the project's source folder, with git apply or patch -p1">
    <template #actions>
      <button class="button small" @click="copy"><Copy /> Copy</button>
      <button class="button small" :title="`It is also in ${patch.file}`" @click="save">
        <Download /> Save…
      </button>
    </template>
    <pre
      tabindex="0"
    ><span v-for="(line, at) in patch.text.trimEnd().split('\n')" :key="at" :class="kindOf(line)">{{ line }}</span></pre>
  </TitledCard>
</template>

<style scoped>
pre {
  display: grid;
  max-height: 420px;
  overflow: auto;
}
pre span {
  padding: 0 8px;
}
.added {
  background: var(--success-soft);
}
.removed {
  background: var(--danger-soft);
}
</style>
