<script setup lang="ts">
import { ArrowLeft, ArrowRight, Disc, Download, Pencil } from '@lucide/vue';
import { type Component, defineAsyncComponent, ref, useTemplateRef, watchEffect } from 'vue';
import type { SessionView } from '../../../shared/commands';
import { isImported } from '../../../shared/manifest';
import EmptyState from '../../components/EmptyState.vue';
import PanelSplitter from '../../components/PanelSplitter.vue';
import SessionBadges from '../../components/SessionBadges.vue';
import SessionEditor from '../../components/SessionEditor.vue';
import { formatDate } from '../../names';
import { useCommands } from '../../stores/commands';
import { useNavigation } from '../../stores/navigation';
import { usePanels } from '../../stores/panels';
import { useKeys } from '../../use-keys';
import { useRequest } from '../../use-request';
import BuildView from './build/BuildView.vue';
import CompareView from './compare/CompareView.vue';
import HistoryView from './compare/HistoryView.vue';
import CompilerView from './CompilerView.vue';
import DetailsPanel from './details/DetailsPanel.vue';
import FlameView from './flames/FlameView.vue';
import FocusView from './FocusView.vue';
import FunctionMenu from './FunctionMenu.vue';
import HotspotsView from './hotspots/HotspotsView.vue';
import ImproveView from './improve/ImproveView.vue';
import MemoryView from './memory/MemoryView.vue';
import OverviewView from './OverviewView.vue';
import ResumeButton from './ResumeButton.vue';
import StatisticsView from './statistics/StatisticsView.vue';
import TimeView from './time/TimeView.vue';

const VIEWS: Record<SessionView, Component> = {
  overview: OverviewView,
  build: BuildView,
  improve: ImproveView,
  focus: FocusView,
  flame: FlameView,
  time: TimeView,
  statistics: StatisticsView,
  hotspots: HotspotsView,
  memory: MemoryView,
  compiler: CompilerView,
  compare: CompareView,
  history: HistoryView,
  sql: defineAsyncComponent(() => import('./sql/SqlView.vue')),
};

const props = defineProps<{ session: string }>();

const commands = useCommands();
const navigation = useNavigation();
const panels = usePanels();
const workspace = useTemplateRef('workspace');
const { data: summary, error, reload } = useRequest('summary', () => ({ session: props.session }));
const isEditing = ref(false);
watchEffect(() => (navigation.hasFocus = Boolean(summary.value?.manifest.options.focus)));

function startSearch(): boolean {
  const field = [...(workspace.value?.querySelectorAll<HTMLInputElement>('input[type=search]') ?? [])].find(
    (one) => one.checkVisibility(),
  );
  field?.select();
  return field !== undefined;
}

useKeys([
  [['/', 'CmdOrCtrl+F'], startSearch],
  // It declines the key, so that a flame lets go of its frame too.
  [['Escape'], () => (navigation.select(null), false)],
]);
</script>

<template>
  <EmptyState v-if="error" title="This session cannot be opened" :text="error" />
  <EmptyState v-else-if="!summary" title="Opening the session…" />
  <div v-else class="session">
    <header class="row">
      <div class="history">
        <button class="icon-button" aria-label="Back" title="Back" @click="commands.run('back')">
          <ArrowLeft />
        </button>
        <button class="icon-button" aria-label="Forward" title="Forward" @click="commands.run('forward')">
          <ArrowRight />
        </button>
      </div>
      <h1 class="clip">{{ summary.manifest.name }}</h1>
      <button
        class="icon-button rename"
        aria-label="Name and notes"
        title="Name and notes"
        :disabled="summary.manifest.state === 'recording'"
        @click="isEditing = true"
      >
        <Pencil />
      </button>
      <SessionBadges :manifest="summary.manifest" />
      <span class="muted clip grow">{{ formatDate(summary.manifest.startedAt) }}</span>
      <ResumeButton :session="session" :manifest="summary.manifest" />
      <button
        v-if="summary.manifest.projects.length === 1 && !isImported(summary.manifest)"
        class="button"
        @click="navigation.go({ page: 'project', path: summary.manifest.projects[0]!.root, base: session })"
      >
        <Disc /> Record again…
      </button>
      <button class="button primary" @click="commands.run('export')"><Download /> Export</button>
    </header>
    <div ref="workspace" class="workspace">
      <component
        :is="VIEWS[navigation.place.view]"
        class="page stack grow view"
        :session="session"
        :summary="summary"
      />
      <template v-if="navigation.selected">
        <PanelSplitter
          v-if="!panels.areDetailsFolded"
          class="handle"
          panel="details"
          side="bottom"
          label="Height of the details"
        />
        <DetailsPanel :session="session" :selection="navigation.selected" :manifest="summary.manifest" />
      </template>
    </div>
    <FunctionMenu :session="session" />
    <SessionEditor
      v-if="isEditing"
      :session="session"
      :manifest="summary.manifest"
      @saved="reload"
      @close="isEditing = false"
    />
  </div>
</template>

<style scoped>
.session {
  display: grid;
  grid-template: auto minmax(0, 1fr) / minmax(0, 1fr);
  height: 100%;
}
header {
  padding: 11px 22px 8px;
}
.history {
  display: flex;
  margin: 0 -4px 0 -7px;
}
.rename {
  margin-left: -6px;
}
.workspace {
  display: flex;
  flex-direction: column;
}
.view {
  padding-block: 2px 12px;
  container: view / size;
}
.handle {
  z-index: 2;
  margin-top: -10px;
}
</style>
