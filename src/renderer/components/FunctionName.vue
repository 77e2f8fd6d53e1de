<script setup lang="ts">
import { computed } from 'vue';
import { shorten } from '../../shared/quantities';
import { ownName } from '../../shared/function-names';

const props = defineProps<{ name: string }>();

/** A cell cuts a name's end, and in C++ that is the part that tells functions apart. */
const own = computed(() => (props.name.includes('::') ? ownName(props.name) : props.name));
const leads = computed(() => !props.name.startsWith(own.value));
</script>

<template>
  <bdi>
    <span v-if="leads" class="own">{{ shorten(own, 80) }}</span>
    <span :class="{ muted: leads }">{{ shorten(name, 300) }}</span>
  </bdi>
</template>

<style scoped>
.own {
  margin-right: 1.5ch;
}
.muted {
  font-weight: 400;
}
</style>
