<script setup lang="ts">
import { computed } from 'vue';
import { knowsEdges } from '../../../../shared/manifest';
import { plural } from '../../../../shared/quantities';
import type { LaneBar } from '../../../../shared/recording-status';
import type { Fact } from '../../../../shared/results';
import { scenarioSchema } from '../../../../shared/simulation';
import EChart from '../../../charts/EChart.vue';
import { jobsChart } from '../../../charts/jobs-chart';
import { lanesChart, lanesChartHeight } from '../../../charts/lanes-chart';
import DataTable from '../../../components/DataTable.vue';
import FactList from '../../../components/FactList.vue';
import LoadingState from '../../../components/LoadingState.vue';
import SegmentedChoice from '../../../components/SegmentedChoice.vue';
import TitledCard from '../../../components/TitledCard.vue';
import { useAppearance } from '../../../stores/appearance';
import { useNavigation } from '../../../stores/navigation';
import { usePlaced } from '../../../use-placed';
import { useRequest } from '../../../use-request';
import { useTab, type ViewProps } from '../view-props';
import ScenarioForm from './ScenarioForm.vue';

const TABS = [
  { value: 'critical', label: 'Critical path' },
  { value: 'slack', label: 'Every step' },
] as const;
const MOST_NEEDS_DRAWN = 200;

const props = defineProps<ViewProps>();

const appearance = useAppearance();
const navigation = useNavigation();
/** A session that does not say which step needs which has no critical path. */
const tabs = knowsEdges(props.summary.manifest) ? TABS : ([TABS[1]] as const);
const table = useTab<(typeof TABS)[number]['value']>(tabs);
const scenario = usePlaced('scenario', scenarioSchema, { touched: [] });
const {
  last: simulation,
  isStale,
  error,
} = useRequest('simulate', () => ({ session: props.session, ...scenario.value }));
const { data: needs } = useRequest('table', () =>
  navigation.unit === null
    ? null
    : {
        session: props.session,
        table: 'needs' as const,
        unit: navigation.unit,
        offset: 0,
        limit: MOST_NEEDS_DRAWN,
      },
);

const bars = computed((): LaneBar[] => {
  const { steps = [], threads = [] } = simulation.value ?? {};
  return [
    ...steps.map((step): LaneBar => ({ ...step, file: step.name, status: 'ok' })),
    ...threads.map((thread): LaneBar => ({ ...thread, file: thread.name, status: 'thread' })),
  ];
});
const lanes = computed(() => bars.value.reduce((count, { lane }) => Math.max(count, lane + 1), 1));
const timeline = computed(() =>
  lanesChart(bars.value, lanes.value, appearance.palette, {
    selected: navigation.unit ?? undefined,
    critical: new Set(simulation.value?.criticalPath.map(({ unit }) => unit)),
    needs: needs.value?.rows.map(({ unit }) => Number(unit)),
  }),
);

const title = computed(() => {
  const subject = scenario.value.touched.length > 0 ? 'Predicted rebuild' : 'Predicted build';
  return simulation.value?.isLowerBound ? `${subject}, at the least` : subject;
});

const hint = computed(() => {
  if (scenario.value.touched.length === 0)
    return `The critical path is orange. Pick a step to see what it needs.${simulation.value?.threads.length ? " Thin bars are a crate's other threads." : ''}`;
  return simulation.value?.unchangedUs === null
    ? "The critical path is orange. The build tool's own work comes on top of these steps."
    : "The critical path is orange. The gaps are the build tool's own checks and messages.";
});

const facts = computed((): Fact[] => {
  if (!simulation.value) return [];
  const { wallUs, unchangedUs, jobs, criticalUs, stepCount, peakBytes, enoughJobs } = simulation.value;
  return [
    { label: `Elapsed with ${plural(jobs, 'job')}`, value: wallUs, quantity: 'us' },
    ...(unchangedUs === null
      ? []
      : [{ label: 'With no change', value: unchangedUs, quantity: 'us' as const }]),
    { label: 'Critical path', value: criticalUs, quantity: 'us' },
    {
      label: scenario.value.touched.length > 0 ? 'Steps that run again' : 'Steps',
      value: stepCount,
      quantity: 'count',
    },
    ...(peakBytes === null ? [] : [{ label: 'Peak memory', value: peakBytes, quantity: 'bytes' as const }]),
    { label: 'Enough jobs', value: enoughJobs, quantity: 'count' },
  ];
});
</script>

<template>
  <div>
    <ScenarioForm v-model="scenario" :session="session" :jobs="simulation?.jobs" />
    <p v-if="error" class="problem" role="alert">{{ error }}</p>
    <LoadingState v-else-if="!simulation" />
    <template v-else>
      <p v-if="!simulation.fits" class="problem" role="alert">One step alone needs more memory than that.</p>
      <TitledCard :title="title" :hint="simulation.caveat ?? hint" :aria-busy="isStale">
        <FactList :facts="facts" />
        <EChart
          v-if="bars.length > 0"
          :option="timeline"
          label="The predicted steps on each job slot"
          :style="{ height: `${lanesChartHeight(lanes)}px` }"
          @pick="navigation.unit = bars[$event]?.unit ?? null"
        />
        <p v-else class="muted">No recorded step would run again.</p>
      </TitledCard>
      <div class="lower grow">
        <TitledCard title="Elapsed time by jobs" :aria-busy="isStale">
          <EChart
            class="grow"
            :option="jobsChart(simulation, appearance.palette)"
            label="Elapsed time by jobs"
            @pick="scenario = { ...scenario, jobs: simulation.curve[$event]?.jobs }"
          />
        </TitledCard>
        <div class="stack">
          <div class="row">
            <SegmentedChoice v-model="table" label="Steps" :options="tabs" />
            <span class="muted clip">Of a build from clean</span>
          </div>
          <DataTable
            :key="table"
            class="grow"
            label="Steps"
            :query="{ session, table }"
            empty-title="No step is known to need another"
            is-compact
          />
        </div>
      </div>
    </template>
  </div>
</template>

<style scoped>
.lower {
  display: grid;
  grid-template-columns: minmax(0, 2fr) minmax(min(490px, 68%), 3fr);
  grid-template-rows: minmax(0, 1fr);
  gap: 14px;
  min-height: 240px;
}
</style>
