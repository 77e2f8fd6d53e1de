<script setup lang="ts">
import { Play } from '@lucide/vue';
import { computed, ref } from 'vue';
import { type Manifest, mustBuildAgain } from '../../../shared/manifest';
import ModalDialog from '../../components/ModalDialog.vue';
import StepList from '../../components/StepList.vue';
import { useRecording } from '../../stores/recording';
import { useRequest } from '../../use-request';

const props = defineProps<{ session: string; manifest: Manifest }>();

const recording = useRecording();
const isAsking = ref(false);
const { data: steps } = useRequest('previewRevisit', () =>
  isAsking.value ? { session: props.session } : null,
);

const isOffered = computed(() => {
  const { state, imported, options } = props.manifest;
  const isStopped = state === 'cancelled' || state === 'interrupted';
  return isStopped && !imported && !options.focus && !mustBuildAgain(props.manifest);
});
</script>

<template>
  <button v-if="isOffered" class="button" :disabled="recording.isRunning" @click="isAsking = true">
    <Play /> Resume…
  </button>
  <ModalDialog
    v-if="isAsking"
    title="Resume this recording"
    confirm-label="Resume"
    :confirm="() => recording.resume(session, Boolean(steps))"
    @close="isAsking = false"
  >
    <p>Records the files that it lacks, if those that it has are unchanged.</p>
    <StepList :steps="steps ?? []" />
  </ModalDialog>
</template>
