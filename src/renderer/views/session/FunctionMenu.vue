<script setup lang="ts">
import { Copy, Crosshair } from '@lucide/vue';
import { computed, shallowRef, useTemplateRef, watchPostEffect } from 'vue';
import { ownName } from '../../../shared/function-names';
import { shorten } from '../../../shared/quantities';
import ModalDialog from '../../components/ModalDialog.vue';
import StepList from '../../components/StepList.vue';
import { type MenuTarget, useFunctionMenu } from '../../stores/function-menu';
import { useRecording } from '../../stores/recording';
import { useRequest } from '../../use-request';

const MENU = { width: 300, height: 84 };

const props = defineProps<{ session: string }>();

const menu = useFunctionMenu();
const recording = useRecording();
const chosen = shallowRef<MenuTarget | null>(null);
const { data: steps } = useRequest('previewRevisit', () => chosen.value && { session: props.session });

const element = useTemplateRef('element');
watchPostEffect(() => element.value?.querySelector<HTMLElement>('button:enabled')?.focus());
const place = computed(() => ({
  width: `${MENU.width}px`,
  left: `${Math.min(menu.target?.x ?? 0, innerWidth - MENU.width - 8)}px`,
  top: `${Math.min(menu.target?.y ?? 0, innerHeight - MENU.height - 8)}px`,
}));

const close = (): void => void (menu.target = null);
const copy = (text: string): Promise<void> => navigator.clipboard.writeText(text);
</script>

<template>
  <div v-if="menu.target" class="veil" @click="close" @contextmenu.prevent="close" @keydown.esc="close">
    <div ref="element" class="popover menu" role="menu" :style="place">
      <button class="option" role="menuitem" :disabled="recording.isRunning" @click="chosen = menu.target">
        <Crosshair /> <span class="clip">Focus on {{ ownName(menu.target.name) }}…</span>
      </button>
      <button class="option" role="menuitem" @click="copy(menu.target.symbol)"><Copy /> Copy symbol</button>
    </div>
  </div>
  <ModalDialog
    v-if="chosen"
    title="Focus on a function"
    confirm-label="Record"
    :confirm="() => recording.focus(session, chosen!.symbol, Boolean(steps))"
    @close="chosen = null"
  >
    <p class="mono name">{{ shorten(chosen.name, 400) }}</p>
    <p>Records a new session of only the files that hold it, with every event kept.</p>
    <StepList :steps="steps ?? []" />
  </ModalDialog>
</template>

<style scoped>
.veil {
  position: fixed;
  inset: 0;
  z-index: 4;
}
.menu {
  position: absolute;
}
.name {
  overflow-wrap: anywhere;
}
</style>
