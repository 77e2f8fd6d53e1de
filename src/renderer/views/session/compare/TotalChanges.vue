<script setup lang="ts">
import { computed } from 'vue';
import {
  CHANGE_PART_LABELS,
  changeFigure,
  type Comparison,
  describeCompared,
  geomeanText,
  marginText,
  partText,
  shownParts,
} from '../../../../shared/comparison';
import { formatChange, formatQuantity, plural } from '../../../../shared/quantities';
import { ABSENT } from '../../../../shared/tables';
import VerdictBadge from './VerdictBadge.vue';

const props = defineProps<{ comparison: Comparison }>();

const parts = computed(() => shownParts(props.comparison.totals));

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
        <strong>{{ changeFigure(total) }}</strong>
        <span class="muted" title="A change within this is noise">{{ marginText(total) }}</span>
      </p>
      <p class="muted clip">
        {{ amount(total.metric, total.base) }} → {{ amount(total.metric, total.new) }}
        <template v-if="total.gaps.length > 0">in {{ plural(total.units, 'unit') }}</template>
      </p>
      <p
        v-if="geomeanText(total, comparison.geomeanBy)"
        class="muted clip"
        :title="geomeanText(total, comparison.geomeanBy)!"
      >
        Geomean {{ parts.length > 0 ? 'of matched' : '' }} {{ formatChange(total.geomean!) }}
      </p>
      <dl v-if="parts.length > 0">
        <template v-for="part in parts" :key="part">
          <dt class="muted">{{ CHANGE_PART_LABELS[part] }}</dt>
          <dd class="number clip" :title="plural(total.parts[part].units, 'unit')">
            {{ partText(total, part) ?? ABSENT }}
          </dd>
        </template>
      </dl>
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
dl {
  display: grid;
  grid-template-columns: max-content minmax(0, 1fr);
  gap: 1px 8px;
  margin: 6px 0 0;
  padding-top: 6px;
  border-top: 1px solid var(--border);
}
dd {
  margin: 0;
  text-align: right;
}
</style>
