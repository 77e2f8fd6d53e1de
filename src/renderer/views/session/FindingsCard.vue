<script setup lang="ts">
import { ArrowRight } from '@lucide/vue';
import type { Finding } from '../../../shared/results';
import type { FrameCategory } from '../../../shared/vocabulary';
import CategorySwatch from '../../components/CategorySwatch.vue';
import LoadingState from '../../components/LoadingState.vue';
import TitledCard from '../../components/TitledCard.vue';
import { useNavigation } from '../../stores/navigation';
import { useRequest } from '../../use-request';

const KINDS: Record<Finding['kind'], [category: FrameCategory, link: string]> = {
  header: ['include', 'Headers'],
  unity: ['file', 'Headers'],
  template: ['template', 'Templates'],
  generic: ['template', 'Generics'],
  macro: ['frontend', 'Macros'],
  versions: ['file', 'Files'],
  dependency: ['file', 'Files'],
  lto: ['file', 'Files'],
  sources: ['file', 'Files'],
  function: ['function', 'Functions'],
  copies: ['function', 'Copies'],
  iterations: ['function', 'Hotspots'],
  file: ['file', 'Files'],
  chain: ['file', 'Build'],
  program: ['file', 'Files'],
  links: ['file', 'Files'],
  tail: ['file', 'Timeline'],
  memory: ['file', 'Memory'],
};

const props = defineProps<{ session: string; canTry: boolean }>();

const navigation = useNavigation();
const { data: findings, error } = useRequest('findings', () => ({ session: props.session }));

function follow({ link }: Finding): void {
  if (link.view === 'flame') navigation.showFlame({ units: [], search: '' }, link);
  else navigation.show(link);
}
</script>

<template>
  <TitledCard title="Findings" :hint="findings && findings.length > 1 ? 'Most at stake first' : undefined">
    <p v-if="error" class="problem">{{ error }}</p>
    <LoadingState v-else-if="!findings" />
    <p v-else-if="findings.length === 0" class="muted">
      No one header, template, function or file stands out in what was measured. The lists below show how the
      time divides.
    </p>
    <ol v-else>
      <li v-for="finding in findings" :key="finding.kind" class="row">
        <button class="option" @click="follow(finding)">
          <CategorySwatch :category="KINDS[finding.kind][0]" />
          <span class="grow words">
            <strong>{{ finding.title }}</strong>
            <span class="muted">{{ finding.evidence }}</span>
            <span>{{ finding.advice }}</span>
          </span>
          <span class="link row">{{ KINDS[finding.kind][1] }} <ArrowRight /></span>
        </button>
        <button
          v-if="canTry && finding.experiment"
          class="button small try"
          @click="navigation.show({ view: 'improve', tab: finding.experiment })"
        >
          Try it
        </button>
        <span v-else-if="canTry && findings.some((one) => one.experiment)" class="try" />
      </li>
    </ol>
  </TitledCard>
</template>

<style scoped>
ol {
  margin: -5px -10px -5px;
}
.option {
  padding-block: 5px;
}
.swatch {
  align-self: flex-start;
  margin-top: 5px;
}
.words {
  display: grid;
  overflow-wrap: anywhere;
}
strong {
  font-weight: 600;
}
.words .muted {
  font-size: 12.5px;
}
.link {
  flex: none;
  gap: 4px;
}
.try {
  flex: none;
  justify-content: center;
  width: 54px;
  margin-right: 10px;
}
</style>
