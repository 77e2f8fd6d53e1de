<script setup lang="ts">
import { computed, ref } from 'vue';
import * as z from 'zod';
import {
  changeInHistory,
  defaultHistoryMetric,
  describeCompared,
  ITERATIONS_PREFIX,
  UNIT_METRICS,
} from '../../../../shared/comparison';
import { formatChange, formatCount, formatQuantity } from '../../../../shared/quantities';
import { ABSENT } from '../../../../shared/tables';
import EChart from '../../../charts/EChart.vue';
import { historyChart, historySeries, runsText } from '../../../charts/history-chart';
import EmptyState from '../../../components/EmptyState.vue';
import LoadingState from '../../../components/LoadingState.vue';
import { formatDate } from '../../../names';
import { useAppearance } from '../../../stores/appearance';
import { useInvestigation } from '../../../stores/investigation';
import { useNavigation } from '../../../stores/navigation';
import { usePlaced } from '../../../use-placed';
import { useRequest } from '../../../use-request';
import type { ViewProps } from '../view-props';
import BisectCard from './BisectCard.vue';
import BisectDialog from './BisectDialog.vue';
import MetricPicker from './MetricPicker.vue';

const props = defineProps<ViewProps>();

const appearance = useAppearance();
const navigation = useNavigation();
const metric = computed(() => navigation.place.metric || defaultHistoryMetric(props.summary.manifest));
const { data: history, error } = useRequest('history', () => ({
  session: props.session,
  metric: metric.value,
}));
const points = computed(() => history.value?.points);
const quantity = computed(() => describeCompared(metric.value).quantity);
const { data: stored } = useRequest('counters', () => ({ session: props.session }));
const counters = computed(() => [
  ...(stored.value ?? [])
    .filter(({ origins, rule }) => origins.length > 0 && rule !== 'none')
    .map(({ name }) => name),
  ...props.summary.iterationMetrics.map((one) => ITERATIONS_PREFIX + one.metric),
]);
const whole = computed(() => points.value?.filter(({ gaps }) => gaps.length === 0) ?? []);
const chart = computed(() => historyChart(whole.value, quantity.value, props.session, appearance.palette));

/** Newest first, each with the whole session before it that was measured alike. */
const rows = computed(() =>
  (points.value ?? [])
    .map((point, at, all) => {
      const before = all
        .slice(0, at)
        .findLast(({ series, gaps }) => series === point.series && gaps.length === 0);
      const change = changeInHistory(all, point);
      return { point, before, change: change === null ? ABSENT : formatChange(change) };
    })
    .reverse(),
);

const investigation = useInvestigation();
const bisection = computed(() => {
  const { status } = investigation;
  return status?.kind === 'bisect' && status.root === props.summary.manifest.projects[0]?.root
    ? status
    : null;
});
const picked = usePlaced('ends', z.array(z.string()), []);
/** A rise goes from the lower to the higher, whichever was recorded first. */
const ends = computed(() =>
  whole.value.filter(({ path }) => picked.value.includes(path)).sort((a, b) => a.mean - b.mean),
);
const isAsking = ref(false);
</script>

<template>
  <div class="sessions">
    <div class="row">
      <MetricPicker :metric="metric" :of-units="Object.keys(UNIT_METRICS)" :counters="counters" />
      <p class="muted clip grow">This project's sessions, in the library and beside this one.</p>
      <ul class="legend" aria-label="Legend">
        <li v-for="[name, colour] in historySeries(whole, appearance.palette)" :key="name">
          <span class="swatch" :style="{ background: colour }" /> {{ name }}
        </li>
      </ul>
      <button
        v-if="whole.some(({ gitCommit }) => gitCommit)"
        class="button"
        :disabled="ends.length !== 2 || investigation.isBlocked"
        @click="isAsking = true"
      >
        {{ ends.length === 2 ? 'Bisect…' : 'Tick two to bisect' }}
      </button>
    </div>
    <BisectDialog
      v-if="isAsking && ends.length === 2"
      :metric="metric"
      :good="ends[0]!"
      :bad="ends[1]!"
      @close="isAsking = false"
    />
    <BisectCard v-if="bisection" :bisection="bisection" />
    <div v-if="!points || points.length < 2" class="card grow">
      <EmptyState v-if="error" title="The history cannot be shown" :text="error" />
      <LoadingState v-else-if="!points" />
      <EmptyState
        v-else
        :title="points.length === 0 ? 'No session has this metric' : 'One session has this metric'"
        text="Record the project again after a change, and each session becomes a point here, with its git commit."
      />
    </div>
    <template v-else>
      <div v-if="whole.length > 0" class="card plot">
        <EChart
          :option="chart"
          :label="`${describeCompared(metric).label} in each session`"
          @pick="navigation.open(whole[$event]!.path)"
        />
      </div>
      <div class="card grow list" tabindex="0" role="group" aria-label="Sessions">
        <table>
          <thead>
            <tr>
              <th>Recorded</th>
              <th>Commit</th>
              <th>Measured with</th>
              <th class="number">Units</th>
              <th class="number">{{ describeCompared(metric).label }}</th>
              <th
                class="number"
                title="Against the last whole session before it. It is not tested for noise."
              >
                Change
              </th>
              <td />
            </tr>
          </thead>
          <tbody>
            <tr v-for="{ point, before, change } in rows" :key="point.path">
              <td>
                <button class="link" @click="navigation.open(point.path)">
                  {{ formatDate(point.startedAt) }}
                </button>
              </td>
              <td class="mono">
                <label v-if="point.gitCommit && point.gaps.length === 0" class="row"
                  ><input v-model="picked" type="checkbox" :value="point.path" />
                  {{ point.gitCommit.slice(0, 10) }}</label
                >
                <template v-else>{{ point.gitCommit?.slice(0, 10) ?? ABSENT }}</template>
              </td>
              <td>{{ point.series }}</td>
              <td class="number">{{ formatCount(point.units) }}</td>
              <td class="number" :title="runsText(point, quantity)">
                {{ formatQuantity(point.mean, quantity) }}
              </td>
              <td class="number">
                <span v-if="point.gaps.length > 0" class="badge warning" :title="point.gaps.join(' ')"
                  >incomplete</span
                >
                <template v-else>{{ change }}</template>
              </td>
              <td class="number">
                <button
                  v-if="before"
                  class="link"
                  @click="
                    navigation.go({
                      page: 'session',
                      path: point.path,
                      view: 'compare',
                      base: before.path,
                      metric,
                    })
                  "
                >
                  Compare with the one before
                </button>
              </td>
            </tr>
          </tbody>
        </table>
      </div>
    </template>
  </div>
</template>

<style scoped>
.sessions {
  gap: 10px;
}
.plot {
  display: grid;
  flex: none;
  height: 48%;
  padding: 10px 14px;
}
.list {
  overflow: auto;
}
table {
  width: 100%;
  border-collapse: collapse;
}
tr > * {
  height: 30px;
  padding: 0 12px;
  border-bottom: 1px solid color-mix(in srgb, var(--border) 55%, transparent);
  text-align: left;
}
thead tr > * {
  position: sticky;
  top: 0;
  height: 36px;
  color: var(--muted);
  background: var(--surface);
  font-size: 12px;
  font-weight: 600;
}
tr > .number {
  text-align: right;
}
.list {
  min-height: 150px;
}
</style>
