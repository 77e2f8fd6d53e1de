<script setup lang="ts">
import { shallowRef } from 'vue';
import type { HotspotId } from '../../../../shared/api';
import { formatCount } from '../../../../shared/quantities';
import type { Reproducer } from '../../../../shared/results';
import ModalDialog from '../../../components/ModalDialog.vue';
import StepList from '../../../components/StepList.vue';
import { useRequest } from '../../../use-request';
import { call } from '../../../workbench';

const props = defineProps<{ session: string; hotspot: HotspotId }>();
const emit = defineEmits<{ close: [] }>();

const { data: steps } = useRequest('previewRevisit', () => ({ session: props.session }));
const made = shallowRef<Reproducer | null>(null);

async function make(): Promise<void> {
  made.value = await call('exportReproducer', { ...props, trust: Boolean(steps.value) });
}

const copyPath = (): Promise<void> => navigator.clipboard.writeText(made.value?.folder ?? '');
</script>

<template>
  <ModalDialog
    v-if="!made"
    title="Export reproducer"
    confirm-label="Export"
    :confirm="make"
    @close="made || emit('close')"
  >
    <p>
      Writes the file's preprocessed source or IR, with a script that runs the exact command and prints the
      count. It holds your code, so read it before you share it.
    </p>
    <StepList :steps="steps ?? []" />
  </ModalDialog>
  <ModalDialog
    v-else
    title="The reproducer is ready"
    confirm-label="Copy its path"
    close-label="Close"
    :confirm="copyPath"
    @close="emit('close')"
  >
    <p v-if="made.count === made.recordedCount">
      Its script was run, and gave the same count: {{ formatCount(made.count) }}.
    </p>
    <p v-else class="problem">
      Its script gave {{ formatCount(made.count) }}, and the session has
      {{ formatCount(made.recordedCount) }}.
    </p>
    <p v-if="made.hasStandIns">It has stand-ins for the values of secrets.</p>
    <pre>{{ made.folder }}</pre>
    <p class="muted">{{ made.files.join(', ') }}</p>
  </ModalDialog>
</template>
