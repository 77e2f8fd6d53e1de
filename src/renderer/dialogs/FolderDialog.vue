<script setup lang="ts">
import { CornerLeftUp, Folder } from '@lucide/vue';
import { ref, watch } from 'vue';
import { useRequest } from '../use-request';
import ModalDialog from '../components/ModalDialog.vue';

defineProps<{ title: string; action: string; choose: (path: string) => Promise<void> }>();
const emit = defineEmits<{ close: [] }>();

const typed = ref('');
const { data: listing } = useRequest('listFolders', () => ({ path: typed.value || null }));
watch(listing, (first) => (typed.value ||= first?.path ?? ''), { once: true });
</script>

<template>
  <ModalDialog :title="title" :confirm-label="action" :confirm="() => choose(typed)" @close="emit('close')">
    <input v-model="typed" class="mono" aria-label="Folder" required autofocus />
    <div class="card folders">
      <button v-if="listing?.parent" type="button" class="option muted" @click="typed = listing.parent">
        <CornerLeftUp /> Up one folder
      </button>
      <button
        v-for="folder in listing?.folders"
        :key="folder.path"
        type="button"
        class="option"
        @click="typed = folder.path"
      >
        <Folder /> <span class="clip">{{ folder.name }}</span>
      </button>
    </div>
  </ModalDialog>
</template>

<style scoped>
.folders {
  height: 280px;
  padding: 4px;
  overflow: auto;
}
</style>
