<script setup lang="ts">
import { Layers } from '@lucide/vue';
import { computed, ref } from 'vue';
import { formatCount } from '../../../shared/quantities';
import { STAGE_LABELS } from '../../../shared/recording-status';
import ModalDialog from '../../components/ModalDialog.vue';
import StepList from '../../components/StepList.vue';
import { useRecording } from '../../stores/recording';
import { splitGlobs } from '../../typed-text';
import { useRequest } from '../../use-request';

/** `action` is the button's label. Without one, nothing is left to deepen. */
const props = defineProps<{ session: string; action: string | null }>();

const recording = useRecording();
const isAsking = ref(false);
const globs = ref('');
const { data: steps } = useRequest('previewRevisit', () =>
  isAsking.value ? { session: props.session } : null,
);
const running = computed(() =>
  recording.isRunning && recording.status?.session === props.session ? recording.status : null,
);

const start = (): Promise<void> =>
  recording.deepen(props.session, splitGlobs(globs.value), Boolean(steps.value));
</script>

<template>
  <div class="bar row" role="region" aria-label="Coverage">
    <Layers />
    <p class="grow"><slot /></p>
    <template v-if="running">
      <span class="number">{{ STAGE_LABELS[running.stage] }}</span>
      <progress :value="running.stepsDone" :max="Math.max(1, running.stepsTotal)" />
      <span class="number">{{ formatCount(running.stepsDone) }}/{{ formatCount(running.stepsTotal) }}</span>
      <button class="link" @click="recording.cancel">Cancel</button>
    </template>
    <button v-else-if="action" class="button" :disabled="recording.isRunning" @click="isAsking = true">
      {{ action }}
    </button>
    <ModalDialog
      v-if="isAsking"
      title="Deepen this session"
      confirm-label="Start"
      :confirm="start"
      @close="isAsking = false"
    >
      <p>
        Adds what the deep level collects. Times stay as they were recorded, and a file that has changed since
        is left out.
      </p>
      <label class="field">
        <span>Files</span>
        <input v-model="globs" class="mono" placeholder="All, or globs such as src/*.c, lib" />
      </label>
      <StepList :steps="steps ?? []" />
    </ModalDialog>
  </div>
</template>

<style scoped>
.bar {
  flex: none;
  min-height: 42px;
  padding: 5px 5px 5px 12px;
  border-radius: 8px;
  background: var(--accent-soft);
  font-size: 12.5px;
}
.bar > svg {
  color: var(--accent);
}
.bar > .link {
  margin-right: 8px;
}
progress {
  width: 110px;
  accent-color: var(--accent);
}
dialog {
  font-size: 13px;
}
</style>
