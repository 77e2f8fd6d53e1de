<script setup lang="ts">
import { computed, onScopeDispose, ref, useTemplateRef, watchEffect, watchPostEffect } from 'vue';

/** `paint` draws in CSS pixels, and runs again when anything that it reads changes. */
const props = defineProps<{
  width: number;
  height: number;
  paint: (context: CanvasRenderingContext2D, ratio: number) => void;
}>();

const canvas = useTemplateRef('canvas');
const ratio = ref(devicePixelRatio);

// The ratio changes with the page's zoom, and when the window moves to another screen.
const listening = new AbortController();
onScopeDispose(() => listening.abort());
watchEffect(() =>
  matchMedia(`(resolution: ${ratio.value}dppx)`).addEventListener(
    'change',
    () => (ratio.value = devicePixelRatio),
    { once: true, signal: listening.signal },
  ),
);

/** A whole number of the screen's pixels, or the browser would stretch the picture and blur it. */
const pixels = computed(() => ({
  width: Math.floor(props.width * ratio.value),
  height: Math.floor(props.height * ratio.value),
}));

watchPostEffect(() => {
  const context = canvas.value?.getContext('2d');
  if (!context || props.width === 0) return;
  const { width, height } = pixels.value;
  // Setting a size, even the same one, makes a new bitmap.
  if (context.canvas.width === width && context.canvas.height === height) context.reset();
  else Object.assign(context.canvas, pixels.value);
  context.scale(ratio.value, ratio.value);
  props.paint(context, ratio.value);
});
</script>

<template>
  <canvas
    ref="canvas"
    :style="{ width: `${pixels.width / ratio}px`, height: `${pixels.height / ratio}px` }"
  />
</template>

<style scoped>
canvas {
  position: absolute;
  top: 0;
  left: 0;
  touch-action: none;
}
</style>
