<script setup lang="ts">
import { computed } from 'vue';
import { describeCompared } from '../../../../shared/comparison';
import { useNavigation } from '../../../stores/navigation';

const props = defineProps<{ metric: string; ofUnits: readonly string[]; counters: readonly string[] }>();

const navigation = useNavigation();
const chosen = computed({ get: () => props.metric, set: (metric) => navigation.show({ metric }) });
</script>

<template>
  <select v-model="chosen" aria-label="Metric">
    <option v-for="one in ofUnits" :key="one" :value="one">{{ describeCompared(one).label }}</option>
    <optgroup v-if="counters.length > 0" label="Counters">
      <option v-for="one in counters" :key="one">{{ one }}</option>
    </optgroup>
  </select>
</template>

<style scoped>
select {
  width: 170px;
}
</style>
