<script setup lang="ts">
import { SlidersHorizontal } from '@lucide/vue';
import { computed } from 'vue';
import type { FlameOptions } from '../../../../shared/flames';
import DropDown from '../../../components/DropDown.vue';
import SegmentedChoice from '../../../components/SegmentedChoice.vue';

const GROUPINGS = [
  { value: 'pass', label: 'Pass' },
  { value: 'function', label: 'Function' },
  { value: 'file', label: 'File' },
] as const;

const WEIGHTS = [
  { value: 'time', label: 'Time' },
  { value: 'memory', label: 'Memory' },
] as const;

const props = defineProps<{ options: FlameOptions; isTimeline: boolean }>();
const emit = defineEmits<{ change: [options: Partial<FlameOptions>] }>();

const face = computed(() => {
  const { grouping, weight, hidesManagers, foldsRecursion } = props.options;
  const simplified = hidesManagers || (foldsRecursion && !props.isTimeline) ? ', simplified' : '';
  return props.isTimeline
    ? `Spans${simplified}`
    : `${weight === 'time' ? 'Time' : 'Memory'} by ${grouping}${simplified}`;
});
</script>

<template>
  <DropDown label="Flame options">
    <template #face
      ><SlidersHorizontal /> <span class="clip">{{ face }}</span></template
    >
    <div class="stack menu">
      <template v-if="!isTimeline">
        <div class="field">
          <span>Group by</span>
          <SegmentedChoice
            label="Group by"
            :options="GROUPINGS"
            :model-value="options.grouping"
            @update:model-value="emit('change', { grouping: $event })"
          />
        </div>
        <div class="field">
          <span>Weigh by</span>
          <SegmentedChoice
            label="Weigh by"
            :options="WEIGHTS"
            :model-value="options.weight"
            @update:model-value="emit('change', { weight: $event })"
          />
        </div>
      </template>
      <label class="row">
        <input
          type="checkbox"
          :checked="options.hidesManagers"
          @change="emit('change', { hidesManagers: !options.hidesManagers })"
        />
        <span class="grow">Hide pass managers</span> <kbd>H</kbd>
      </label>
      <label v-if="!isTimeline" class="row">
        <input
          type="checkbox"
          :checked="options.foldsRecursion"
          @change="emit('change', { foldsRecursion: !options.foldsRecursion })"
        />
        <span class="grow">Fold recursion</span> <kbd>R</kbd>
      </label>
      <p v-else class="muted">The other layouts can also group, weigh and fold.</p>
    </div>
  </DropDown>
</template>

<style scoped>
.menu {
  gap: 12px;
  width: 270px;
  padding: 9px 10px;
}
</style>
