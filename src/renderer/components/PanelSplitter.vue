<script setup lang="ts">
import { type PanelName, usePanels } from '../stores/panels';
import { handleKey } from '../use-keys';

const KEY_STEP = 0.05;

/** `side` is where the named panel lies. Its share is of the splitter's parent. */
const props = defineProps<{ panel: PanelName; side: 'left' | 'top' | 'bottom'; label: string }>();

const panels = usePanels();

function drag({ currentTarget, pointerId, clientX, clientY }: PointerEvent): void {
  const handle = currentTarget as HTMLElement;
  if (!handle.hasPointerCapture(pointerId)) return;
  const { left, top, bottom, width, height } = handle.parentElement!.getBoundingClientRect();
  const shares = {
    left: (clientX - left) / width,
    top: (clientY - top) / height,
    bottom: (bottom - clientY) / height,
  };
  panels.resize(props.panel, shares[props.side]);
}

function nudge(steps: number): Promise<null> {
  panels.resize(
    props.panel,
    panels.shareOf(props.panel) + steps * KEY_STEP * (props.side === 'bottom' ? -1 : 1),
  );
  return panels.save();
}

const onKey = (event: KeyboardEvent): void =>
  handleKey(event, [
    [['Left', 'Up'], () => nudge(-1)],
    [['Right', 'Down'], () => nudge(1)],
  ]);
</script>

<template>
  <div
    class="splitter"
    :class="{ upright: side === 'left' }"
    role="separator"
    tabindex="0"
    :aria-label="label"
    :aria-orientation="side === 'left' ? 'vertical' : 'horizontal'"
    :aria-valuenow="Math.round(panels.shareOf(panel) * 100)"
    @pointerdown.prevent="($event.currentTarget as HTMLElement).setPointerCapture($event.pointerId)"
    @pointermove="drag"
    @lostpointercapture="panels.save"
    @keydown="onKey"
  />
</template>

<style scoped>
.splitter {
  display: grid;
  flex: 0 0 10px;
  place-content: center;
  cursor: row-resize;
  touch-action: none;
}
.splitter::after {
  width: 32px;
  height: 3px;
  border-radius: 2px;
  background: var(--border-strong);
  content: '';
}
.upright {
  cursor: col-resize;
}
.upright::after {
  width: 3px;
  height: 32px;
}
.splitter:hover::after {
  background: var(--accent);
}
</style>
