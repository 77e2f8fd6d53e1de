<script setup lang="ts">
import { computed, ref } from 'vue';
import { EXPORT_FORMATS, type ExportFormat, type ExportScope, factsOf } from '../../shared/reports';
import ModalDialog from '../components/ModalDialog.vue';
import SegmentedChoice from '../components/SegmentedChoice.vue';
import { shownInView } from '../on-screen';
import { useCommands } from '../stores/commands';
import { useNavigation } from '../stores/navigation';
import { useRequest } from '../use-request';
import { desktop } from '../workbench';

const commands = useCommands();
const { path, view, base, geomeanBy } = useNavigation().place;
const shown = view === 'overview' ? null : shownInView();
const { data: counters } = useRequest('counters', () => ({ session: path }));

const scopes: { value: ExportScope; label: string; unavailable?: string }[] = [
  ...(view === 'compare' && base ? [{ value: 'comparison' as const, label: 'The comparison' }] : []),
  { value: 'session', label: 'The whole session' },
  {
    value: shown?.query.flame ? 'flame' : 'table',
    label: 'This view, as filtered',
    unavailable: shown ? undefined : 'This view has no table or flame of its own',
  },
];
const scope = ref(scopes[0]!.value);
const formats = computed(() =>
  EXPORT_FORMATS.filter((format) => factsOf(format).scopes.includes(scope.value)),
);

function obstacle(format: ExportFormat): string | undefined {
  if (format === 'pdf' && !desktop) return 'Export HTML, and print it from the browser';
  const prefixes = factsOf(format).counters;
  const isThere = counters.value?.some(
    ({ name, origins }) => origins.length > 0 && prefixes?.some((prefix) => name.startsWith(prefix)),
  );
  return prefixes && isThere === false ? 'The session has none of these counters' : undefined;
}

function save(format: ExportFormat): Promise<void> {
  commands.dialog = null;
  if (scope.value === 'session') return commands.save({ format });
  if (scope.value === 'comparison') return commands.save({ format, base, geomeanBy: geomeanBy ?? undefined });
  return commands.save({ format, view: shown!, base: shown!.query.base });
}
</script>

<template>
  <ModalDialog title="Export" class="export" @close="commands.dialog = null">
    <SegmentedChoice v-model="scope" label="What to export" :options="scopes" />
    <div class="formats">
      <button
        v-for="format in formats"
        :key="format"
        type="button"
        class="option"
        :disabled="obstacle(format) !== undefined"
        @click="commands.attempt(() => save(format))"
      >
        <strong>{{ factsOf(format).label }}</strong>
        <span class="muted">{{ obstacle(format) ?? factsOf(format).use }}</span>
      </button>
    </div>
  </ModalDialog>
</template>

<style scoped>
dialog.export {
  width: 600px;
  /* The choice of scope stays under the pointer as the list changes. */
  margin-top: 9vh;
}
.formats {
  display: grid;
  grid-auto-rows: 52px;
  grid-template-columns: 1fr 1fr;
  gap: 0 8px;
}
.option {
  display: grid;
  gap: 0;
  align-content: center;
}
strong {
  font-weight: 600;
}
</style>
