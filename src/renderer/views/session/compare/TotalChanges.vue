<script setup lang="ts">
import { type Comparison, describeCompared } from '../../../../shared/comparison';
import { formatChange, formatCount, formatQuantity, plural } from '../../../../shared/quantities';
import { ABSENT } from '../../../../shared/tables';
import VerdictBadge from './VerdictBadge.vue';

defineProps<{ comparison: Comparison }>();

const amount = (metric: string, value: number): string =>
  formatQuantity(value, describeCompared(metric).quantity);
</script>

<template>
  <section class="card totals" aria-label="Changes in total">
    <div
      v-for="total in comparison.totals"
      :key="total.metric"
      role="group"
      :aria-label="describeCompared(total.metric).label"
    >
      <p class="row heading">
        <span class="muted clip">{{ describeCompared(total.metric).label }}</span>
        <VerdictBadge :verdict="total.verdict" :reason="total.reason" />
      </p>
      <p class="number">
        <strong>{{ total.relative === null ? ABSENT : formatChange(total.relative) }}</strong>
        <span v-if="total.relative_margin" class="muted" title="A change within this is noise">{{
          formatQuantity(total.relative_margin, 'margin')
        }}</span>
      </p>
      <p class="muted clip">{{ amount(total.metric, total.base) }} → {{ amount(total.metric, total.new) }}</p>
      <p
        v-if="total.geomean !== null"
        class="muted clip"
        :title="`Over ${plural(total.geomean_parts, comparison.geomeanBy)}`"
      >
        Geomean {{ formatChange(total.geomean) }}
      </p>
      <p v-if="total.units < comparison.units.matched" class="partial">
        {{ formatCount(total.units) }} of {{ plural(comparison.units.matched, 'unit') }}
      </p>
    </div>
  </section>
</template>

<style scoped>
.totals {
  display: grid;
  flex: none;
  grid-auto-columns: minmax(0, 1fr);
  grid-auto-flow: column;
  padding: 10px 0;
  font-size: 12px;
}
.totals > div {
  padding: 0 14px;
}
.totals > div + div {
  border-left: 1px solid var(--border);
}
.heading {
  gap: 4px;
  justify-content: space-between;
  font-weight: 550;
}
strong {
  margin-right: 6px;
  font-size: 22px;
  font-weight: 650;
  letter-spacing: -0.02em;
  line-height: 1.3;
}
.partial {
  color: var(--warning);
}
</style>
