<script setup lang="ts">
import { Pencil, Trash2 } from '@lucide/vue';
import { shallowRef } from 'vue';
import type { Manifest } from '../../shared/manifest';
import { formatDuration, plural } from '../../shared/quantities';
import type { LibraryEntry } from '../../shared/results';
import ModalDialog from '../components/ModalDialog.vue';
import SessionBadges from '../components/SessionBadges.vue';
import SessionEditor from '../components/SessionEditor.vue';
import { folderName, formatDate } from '../names';
import { useNavigation } from '../stores/navigation';
import { call } from '../workbench';

defineProps<{ entries: readonly LibraryEntry[] }>();
const emit = defineEmits<{ changed: [] }>();

const navigation = useNavigation();
const editing = shallowRef<{ path: string; manifest: Manifest } | null>(null);
const deleting = shallowRef<LibraryEntry | null>(null);

const nameOf = (entry: LibraryEntry): string =>
  'manifest' in entry ? entry.manifest.name : folderName(entry.path);

const describe = ({ startedAt, units, options }: Manifest): string =>
  `${formatDate(startedAt)} · ${plural(units.ok, options.buildCommand ? 'step' : 'file')}${units.wallUs > 0 ? ` · ${formatDuration(units.wallUs)} of wall time` : ''}`;

async function remove(session: string): Promise<void> {
  await call('deleteSession', { session });
  emit('changed');
}
</script>

<template>
  <ul>
    <li v-for="entry in entries" :key="entry.path">
      <button class="option summary" @click="navigation.open(entry.path)">
        <span class="row">
          <strong class="clip">{{ nameOf(entry) }}</strong>
          <SessionBadges v-if="'manifest' in entry" :manifest="entry.manifest" />
          <span v-else class="badge danger">Cannot be opened</span>
        </span>
        <span class="muted clip">{{ 'manifest' in entry ? describe(entry.manifest) : entry.problem }}</span>
        <span v-if="'manifest' in entry && entry.manifest.userNotes" class="clip">{{
          entry.manifest.userNotes
        }}</span>
      </button>
      <button
        v-if="'manifest' in entry"
        class="icon-button"
        :aria-label="`Rename ${nameOf(entry)}`"
        title="Name and notes"
        @click="editing = entry"
      >
        <Pencil />
      </button>
      <button
        class="icon-button"
        :aria-label="`Delete ${nameOf(entry)}`"
        title="Delete"
        @click="deleting = entry"
      >
        <Trash2 />
      </button>
    </li>
  </ul>
  <SessionEditor
    v-if="editing"
    :session="editing.path"
    :manifest="editing.manifest"
    @saved="emit('changed')"
    @close="editing = null"
  />
  <ModalDialog
    v-if="deleting"
    title="Delete this session?"
    confirm-label="Delete"
    is-dangerous
    :confirm="() => remove(deleting!.path)"
    @close="deleting = null"
  >
    <p>
      <strong>{{ nameOf(deleting) }}</strong> will be removed from the disk for good. The project is not
      touched.
    </p>
  </ModalDialog>
</template>

<style scoped>
ul {
  margin: 0 -8px;
}
li {
  display: flex;
  align-items: center;
}
li + li {
  border-top: 1px solid var(--border);
}
.summary {
  display: grid;
  flex: 1;
  grid-template-columns: minmax(0, 1fr);
  gap: 3px;
  min-width: 0;
  padding: 10px 8px;
  font-size: 12.5px;
}
strong {
  font-size: 13.5px;
  font-weight: 600;
}
</style>
