<script setup lang="ts">
import { Disc } from '@lucide/vue';
import { computed, ref, watch } from 'vue';
import type { RecordSettings } from '../../../shared/settings';
import { BUILD_FINDING, PROJECT_KIND_LABELS } from '../../../shared/vocabulary';
import EmptyState from '../../components/EmptyState.vue';
import NoteList from '../../components/NoteList.vue';
import StepList from '../../components/StepList.vue';
import TitledCard from '../../components/TitledCard.vue';
import { useNavigation } from '../../stores/navigation';
import { useRecording } from '../../stores/recording';
import { useRequest } from '../../use-request';
import FileChooser from './FileChooser.vue';
import MeasuringForm from './MeasuringForm.vue';
import SettingsForm from './SettingsForm.vue';

const props = defineProps<{ path: string }>();

const navigation = useNavigation();
const recording = useRecording();
const { data: project, error } = useRequest('openProject', () => ({ path: props.path }));
const settings = ref<RecordSettings | null>(null);
const runsBuild = ref(false);
watch(project, (opened) => {
  settings.value = opened && structuredClone(opened.settings);
  runsBuild.value = opened?.kind === 'build' || Boolean(opened?.settings.buildCommand);
});
const lacksCommand = computed(() => runsBuild.value && !settings.value?.buildCommand.trim());

const { data: preview, error: previewError } = useRequest(
  'previewRecording',
  () => project.value && settings.value && { path: project.value.root, settings: settings.value },
);
const notes = computed(() => project.value?.notes.map((text) => ({ topic: 'project' as const, text })) ?? []);
</script>

<template>
  <EmptyState v-if="error" title="This folder cannot be recorded" :text="error">
    <button class="button" @click="navigation.chooseFolder()">Open another folder…</button>
  </EmptyState>
  <EmptyState v-else-if="!project || !settings" title="Looking through the folder…" />
  <div v-else class="page stack">
    <header class="row">
      <div class="grow">
        <div class="row">
          <h1 class="clip" :title="project.root">{{ project.name }}</h1>
          <span class="badge accent">{{ PROJECT_KIND_LABELS[runsBuild ? 'build' : project.kind] }}</span>
        </div>
        <p class="muted">{{ runsBuild ? BUILD_FINDING : project.finding }}</p>
      </div>
      <button
        class="button primary record"
        :disabled="recording.isRunning || previewError !== null || lacksCommand"
        :title="recording.isRunning ? 'Another recording is running' : undefined"
        @click="recording.start(project.root, settings)"
      >
        <Disc /> Record
      </button>
    </header>
    <NoteList v-if="!runsBuild" :notes="notes" />
    <div class="columns grow">
      <div class="stack left">
        <SettingsForm v-model="settings" v-model:runs-build="runsBuild" :project="project" />
        <MeasuringForm v-model="settings" :compilers="project.compilers" :runs-build="runsBuild" />
        <TitledCard title="What Record will run">
          <p v-if="lacksCommand" class="muted">Type the command that builds this project.</p>
          <p v-else-if="previewError" class="problem" role="alert">{{ previewError }}</p>
          <StepList v-else :steps="preview?.steps ?? []" />
        </TitledCard>
      </div>
      <FileChooser
        v-if="project.files.length > 0"
        v-model:only="settings.only"
        v-model:excluded="settings.excluded"
        :files="preview?.matchingFiles ?? project.files"
      />
    </div>
  </div>
</template>

<style scoped>
.record {
  height: 38px;
  padding: 0 22px;
  font-size: 14px;
}
.columns {
  display: grid;
  grid-template: minmax(0, 1fr) / minmax(0, 5fr) minmax(0, 4fr);
  gap: 14px;
}
.left {
  overflow: auto;
}
</style>
