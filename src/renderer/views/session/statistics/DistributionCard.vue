<script setup lang="ts">
import { computed } from 'vue';
import { formatShare, plural } from '../../../../shared/quantities';
import { type Column, formatCell } from '../../../../shared/tables';
import { ORIGIN_MEANINGS } from '../../../../shared/vocabulary';
import EChart from '../../../charts/EChart.vue';
import { histogramChart } from '../../../charts/histogram-chart';
import type { SessionQuery } from '../../../components/use-table-pages';
import { useAppearance } from '../../../stores/appearance';
import { useRequest } from '../../../use-request';

/** `noun` names a row of the table. */
const props = defineProps<{ query: SessionQuery; column: Column; noun: string }>();

const appearance = useAppearance();
const { data: spread } = useRequest('distribution', () => ({ ...props.query, key: props.column.key }));
const chart = computed(
  () => spread.value && histogramChart(spread.value, props.noun, 20, appearance.palette),
);
const figures = computed(() => {
  if (!spread.value) return {};
  const { median, p90, p99, max, zeros, count } = spread.value;
  const show = (value: number): string => formatCell(value, props.column);
  return {
    Median: show(median),
    '90%': show(p90),
    '99%': show(p99),
    Largest: show(max),
    Zero: formatShare(zeros / count),
  };
});
</script>

<template>
  <section class="card spread" aria-label="Distribution">
    <div class="about">
      <div class="row">
        <h2 class="clip">{{ column.label }}</h2>
        <span v-if="column.origin" class="badge" :title="ORIGIN_MEANINGS[column.origin]">{{
          column.origin
        }}</span>
        <span v-if="spread" class="muted number">over {{ plural(spread.count, noun) }}</span>
      </div>
      <p class="muted grow">{{ column.description }}</p>
      <dl class="row">
        <div v-for="(value, name) in figures" :key="name">
          <dt class="muted">{{ name }}</dt>
          <dd class="number">{{ value }}</dd>
        </div>
      </dl>
    </div>
    <EChart v-if="chart" :option="chart" :label="`The distribution of ${column.label}`" />
    <p v-else class="muted absence">{{ column.absence }}</p>
  </section>
</template>

<style scoped>
.spread {
  display: grid;
  flex: none;
  grid-template: 128px / minmax(0, 1fr) minmax(0, 1fr);
  gap: 24px;
  padding: 12px 16px;
}
.about {
  display: flex;
  flex-direction: column;
  gap: 5px;
}
p {
  overflow: auto;
  font-size: 12px;
}
.absence {
  align-self: center;
}
dl {
  gap: 26px;
}
dt {
  font-size: 11px;
}
dd {
  font-weight: 600;
}
</style>
