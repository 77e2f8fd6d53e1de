<script setup lang="ts">
import { ChevronDown } from '@lucide/vue';
import { ref, useId, useTemplateRef } from 'vue';

defineProps<{ label: string; isPrimary?: boolean; alignRight?: boolean }>();

const id = useId();
const button = useTemplateRef('button');
const panel = useTemplateRef('panel');
const place = ref<Record<string, string>>({});

function placeUnderButton(alignRight: boolean): void {
  const { left = 0, right = 0, bottom = 0 } = button.value?.getBoundingClientRect() ?? {};
  place.value = {
    top: `${bottom + 5}px`,
    ...(alignRight ? { right: `${innerWidth - right}px` } : { left: `${left}px` }),
  };
}
</script>

<template>
  <div class="drop-down">
    <button ref="button" class="button" :class="{ primary: isPrimary }" :popovertarget="id" :title="label">
      <slot name="face" /> <ChevronDown />
    </button>
    <div
      :id="id"
      ref="panel"
      popover
      class="popover"
      :style="place"
      @beforetoggle="placeUnderButton(alignRight)"
    >
      <slot :close="() => panel?.hidePopover()" />
    </div>
  </div>
</template>

<style scoped>
.drop-down,
.button {
  min-width: 0;
  max-width: 100%;
}
[popover] {
  inset: auto;
  margin: 0;
}
</style>
