<script setup lang="ts">
import { reactive, ref } from 'vue';
import {
  DEFAULT_IMPROVE,
  EXPERIMENT_KINDS,
  type ExperimentKind,
  type Trade,
} from '../../../../shared/improvement';
import ModalDialog from '../../../components/ModalDialog.vue';
import { useInvestigation } from '../../../stores/investigation';
import { call } from '../../../workbench';
import RerunWarning from '../RerunWarning.vue';

const KINDS: Record<ExperimentKind, string> = {
  pch: 'Precompiled headers',
  unity: 'Unity build',
  includes: 'Unused includes',
  'extern-templates': 'Extern templates',
  link: 'Linker',
  cargo: "Cargo's profile",
};
const TRADES: Record<Trade, string> = {
  debugging: 'May make debugging harder',
  speed: 'May make the program slower',
};

const props = defineProps<{ session: string; kind: string }>();

const investigation = useInvestigation();
const asked = EXPERIMENT_KINDS.filter((kind) => kind === props.kind);
const options = reactive({ ...DEFAULT_IMPROVE, kinds: asked.length > 0 ? asked : [...EXPERIMENT_KINDS] });
const isTrusted = ref(false);

async function start(): Promise<void> {
  if (options.kinds.length === 0) throw new Error('Choose something to try.');
  const kinds = options.kinds.length === EXPERIMENT_KINDS.length ? [] : options.kinds;
  investigation.follow(
    await call('startImprove', {
      session: props.session,
      trust: isTrusted.value,
      options: { ...options, kinds },
    }),
  );
}
</script>

<template>
  <ModalDialog title="Try changes on a copy" confirm-label="Start" :confirm="start">
    <p>This runs the project's build several times, on a copy. Your folder is not written to.</p>
    <div class="choices" role="group" aria-label="What to try">
      <label v-for="(label, one) in KINDS" :key="one" class="row"
        ><input v-model="options.kinds" type="checkbox" :value="one" /> {{ label }}</label
      >
    </div>
    <div class="choices" role="group" aria-label="What a change may cost">
      <label v-for="(label, one) in TRADES" :key="one" class="row"
        ><input v-model="options.trades" type="checkbox" :value="one" /> {{ label }}</label
      >
    </div>
    <div class="row">
      <label class="field grow"
        ><span>Command that must pass</span
        ><input v-model="options.check" class="mono" placeholder="Such as ctest --test-dir build"
      /></label>
      <label class="field"
        ><span>Minutes</span
        ><input
          v-model.number="options.budgetMinutes"
          type="number"
          min="0.1"
          max="10000"
          step="any"
          required
      /></label>
    </div>
    <RerunWarning v-model="isTrusted" :session="session" />
  </ModalDialog>
</template>

<style scoped>
.choices {
  display: grid;
  grid-template-columns: 1fr 1fr;
  gap: 6px 14px;
}
</style>
