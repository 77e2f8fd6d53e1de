<script setup lang="ts">
import { computed } from 'vue';
import { improvementHeadline } from '../../../../shared/improvement';
import { canRunAgain } from '../../../../shared/manifest';
import EmptyState from '../../../components/EmptyState.vue';
import InvestigationProgress from '../../../components/InvestigationProgress.vue';
import TitledCard from '../../../components/TitledCard.vue';
import { useInvestigation } from '../../../stores/investigation';
import { useNavigation } from '../../../stores/navigation';
import { useRequest } from '../../../use-request';
import type { ViewProps } from '../view-props';
import CostChart from './CostChart.vue';
import ExperimentList from './ExperimentList.vue';
import ImproveDialog from './ImproveDialog.vue';
import PatchCard from './PatchCard.vue';

const props = defineProps<ViewProps>();

const investigation = useInvestigation();
const navigation = useNavigation();
const { data: stored, isStale } = useRequest('storedImprovement', () => ({ session: props.session }));

const improvement = computed(() => {
  const { status } = investigation;
  const { root, sourceFolder } = props.summary.manifest.projects[0] ?? {};
  return status?.kind === 'improve' && [root, sourceFolder].includes(status.root) ? status : stored.value;
});
const hasGain = computed(() => improvement.value?.experiments.some(({ status }) => status === 'kept'));
const ask = (): void => navigation.show({ tab: 'all' }, { inPlace: true });
</script>

<template>
  <div class="improve">
    <div v-if="!improvement" class="card grow" :aria-busy="isStale">
      <EmptyState
        v-if="canRunAgain(summary.manifest)"
        title="Make this build faster"
        text="Passlight tries precompiled headers, unity builds and more on a copy of the project. It measures each with real builds, and gives you those that help as a patch."
      >
        <button class="button primary" :disabled="investigation.isBlocked" @click="ask">
          Find improvements…
        </button>
      </EmptyState>
      <EmptyState
        v-else
        title="This needs a project to build"
        text="Record one project's folder, and open that session."
      />
    </div>
    <template v-else>
      <section class="card stack result" aria-label="Result">
        <InvestigationProgress :status="improvement" />
        <div v-if="improvement.outcome || hasGain" class="row">
          <div class="grow">
            <h2 v-if="!improvement.error">{{ improvementHeadline(improvement) }}</h2>
            <p class="muted">Built with {{ improvement.build }}</p>
          </div>
          <button v-if="improvement.outcome" class="button" :disabled="investigation.isBlocked" @click="ask">
            Try again…
          </button>
        </div>
        <CostChart v-if="hasGain" :improvement="improvement" />
      </section>
      <ExperimentList :experiments="improvement.experiments" />
      <PatchCard v-if="improvement.patch" :patch="improvement.patch" />
      <TitledCard
        v-if="improvement.instructions.length > 0"
        title="To add by hand"
        :hint="`The files are in ${improvement.folder}`"
      >
        <p v-for="text in improvement.instructions" :key="text">{{ text }}</p>
      </TitledCard>
      <div v-if="hasGain" class="checks">
        <TitledCard
          v-for="(lines, title) in { Verified: improvement.verified, 'Not verified': improvement.unverified }"
          :key="title"
          :title="title"
        >
          <ul>
            <li v-for="line in lines" :key="line">{{ line }}</li>
          </ul>
        </TitledCard>
      </div>
    </template>
    <ImproveDialog
      v-if="navigation.place.tab"
      :session="session"
      :kind="navigation.place.tab"
      @close="navigation.show({ tab: '' }, { inPlace: true })"
    />
  </div>
</template>

<style scoped>
.improve > :not(.grow) {
  flex: none;
}
.result {
  padding: 14px 16px;
}
.result h2 {
  font-size: 16px;
}
.checks {
  display: grid;
  grid-template-columns: 1fr 1fr;
  gap: 14px;
}
ul {
  padding-left: 16px;
  list-style: disc;
  overflow-wrap: anywhere;
}
</style>
