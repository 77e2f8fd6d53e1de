<script setup lang="ts">
import { Disc, Download, Pencil } from '@lucide/vue';
import { type Component, ref, watchEffect } from 'vue';
import { REPORT_FORMATS, type ReportFormat } from '../../../shared/vocabulary';
import DropDown from '../../components/DropDown.vue';
import EmptyState from '../../components/EmptyState.vue';
import SessionBadges from '../../components/SessionBadges.vue';
import SessionEditor from '../../components/SessionEditor.vue';
import { formatDate } from '../../names';
import { type SessionView, useNavigation } from '../../stores/navigation';
import { useNotices } from '../../stores/notices';
import { useRequest } from '../../use-request';
import { exportReport } from '../../workbench';
import FlameView from './FlameView.vue';
import FocusView from './FocusView.vue';
import FunctionMenu from './FunctionMenu.vue';
import HotspotsView from './hotspots/HotspotsView.vue';
import MemoryView from './memory/MemoryView.vue';
import OverviewView from './OverviewView.vue';
import StatisticsView from './statistics/StatisticsView.vue';
import TimeView from './TimeView.vue';

const VIEWS: Record<SessionView, Component> = {
  overview: OverviewView,
  focus: FocusView,
  flame: FlameView,
  time: TimeView,
  statistics: StatisticsView,
  hotspots: HotspotsView,
  memory: MemoryView,
};

const FORMATS: Record<ReportFormat, [name: string, use: string]> = {
  text: ['Text', 'The top of each table, to read'],
  json: ['JSON', 'Every row, for scripts'],
  csv: ['CSV', 'Every number, for spreadsheets'],
};

const props = defineProps<{ session: string }>();

const navigation = useNavigation();
const notices = useNotices();
const { data: summary, error, reload } = useRequest('summary', () => ({ session: props.session }));
const isEditing = ref(false);
watchEffect(() => (navigation.hasFocus = Boolean(summary.value?.manifest.options.focus)));

async function save(format: ReportFormat, closeMenu: () => void): Promise<void> {
  closeMenu();
  const file = await exportReport({ session: props.session, format });
  if (file !== null) notices.show('success', `Saved ${file}`);
}
</script>

<template>
  <EmptyState v-if="error" title="This session cannot be opened" :text="error" />
  <EmptyState v-else-if="!summary" title="Opening the session…" />
  <div v-else class="session">
    <header class="row">
      <h1 class="clip">{{ summary.manifest.name }}</h1>
      <button
        class="icon-button"
        aria-label="Name and notes"
        title="Name and notes"
        :disabled="summary.manifest.state === 'recording'"
        @click="isEditing = true"
      >
        <Pencil />
      </button>
      <SessionBadges :manifest="summary.manifest" />
      <span class="muted clip grow">{{ formatDate(summary.manifest.startedAt) }}</span>
      <button
        v-if="summary.manifest.projects.length === 1"
        class="button"
        @click="navigation.openFolder(summary.manifest.projects[0]!.root)"
      >
        <Disc /> Record again…
      </button>
      <DropDown label="Export" is-primary align-right>
        <template #face><Download /> Export</template>
        <template #default="{ close }">
          <button v-for="format in REPORT_FORMATS" :key="format" class="option" @click="save(format, close)">
            <strong class="format">{{ FORMATS[format][0] }}</strong>
            <span class="muted">{{ FORMATS[format][1] }}</span>
          </button>
        </template>
      </DropDown>
    </header>
    <component
      :is="VIEWS[navigation.place.view]"
      class="page stack view"
      :session="session"
      :summary="summary"
    />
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
  padding: 16px 22px 12px;
}
header .icon-button {
  margin-left: -6px;
}
.view {
  padding-top: 2px;
}
.format {
  width: 40px;
  font-weight: 600;
}
</style>
