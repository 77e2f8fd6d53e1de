<script setup lang="ts">
import { X } from '@lucide/vue';
import { onMounted, ref } from 'vue';
import { messageOf } from '../shared/errors';
import FolderDialog from './components/FolderDialog.vue';
import SideBar from './components/SideBar.vue';
import { useAppearance } from './stores/appearance';
import { useNavigation } from './stores/navigation';
import { useNotices } from './stores/notices';
import { useRecording } from './stores/recording';
import HomePage from './views/HomePage.vue';
import ProjectPage from './views/project/ProjectPage.vue';
import RecordingPage from './views/RecordingPage.vue';
import SessionPage from './views/session/SessionPage.vue';
import { call, desktop } from './workbench';

const appearance = useAppearance();
const navigation = useNavigation();
const notices = useNotices();
const recording = useRecording();
const isReady = ref(false);

desktop?.onMenuCommand((command) => {
  if (command === 'home') navigation.go({ page: 'home' });
  else navigation.chooseFolder().catch((error: unknown) => notices.show('error', messageOf(error)));
});

onMounted(async () => {
  const [{ theme, destination, warning }] = await Promise.all([call('startup', {}), recording.resume()]);
  appearance.theme = theme;
  if (warning) notices.show('error', warning);
  if (destination && location.hash === '') navigation.go({ page: destination.kind, path: destination.path });
  isReady.value = true;
});
</script>

<template>
  <div class="shell">
    <SideBar />
    <main v-if="isReady" :key="navigation.place.path">
      <ProjectPage v-if="navigation.place.page === 'project'" :path="navigation.place.path" />
      <SessionPage v-else-if="navigation.place.page === 'session'" :session="navigation.place.path" />
      <RecordingPage
        v-else-if="navigation.place.page === 'recording' && recording.status"
        :status="recording.status"
      />
      <HomePage v-else />
    </main>
    <FolderDialog v-if="navigation.isBrowsingFolders" />
    <div
      v-if="notices.current"
      class="notice popover row"
      :class="notices.current.kind"
      :role="notices.current.kind === 'error' ? 'alert' : 'status'"
    >
      <p class="grow">{{ notices.current.text }}</p>
      <button class="icon-button" aria-label="Dismiss" @click="notices.dismiss"><X /></button>
    </div>
  </div>
</template>

<style scoped>
.shell {
  display: grid;
  grid-template: minmax(0, 1fr) / 176px minmax(0, 1fr);
  height: 100%;
}
.notice {
  position: fixed;
  right: 20px;
  bottom: 20px;
  z-index: 5;
  max-width: 560px;
  padding: 8px 8px 8px 16px;
}
.notice p {
  max-height: 50vh;
  overflow: auto;
  white-space: pre-wrap;
  overflow-wrap: anywhere;
}
.notice.error {
  color: var(--danger);
  background: var(--danger-soft);
}
.notice.success {
  color: var(--success);
  background: var(--success-soft);
}
</style>
