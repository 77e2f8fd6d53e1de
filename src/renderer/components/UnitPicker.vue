<script setup lang="ts">
import { FileCode } from '@lucide/vue';
import { ref } from 'vue';
import { formatDuration, plural } from '../../shared/quantities';
import type { UnitDetails } from '../../shared/results';
import { useNavigation } from '../stores/navigation';
import { useRequest } from '../use-request';
import DropDown from './DropDown.vue';

const FILES_LISTED = 100;

const props = defineProps<{ session: string; chosen: UnitDetails | null }>();

const navigation = useNavigation();
const filter = ref('');
const { data: files } = useRequest('table', () => ({
  session: props.session,
  table: 'files' as const,
  filter: filter.value,
  offset: 0,
  limit: FILES_LISTED,
}));

function choose(unit: number | null, close: () => void): void {
  navigation.unit = unit;
  close();
}
</script>

<template>
  <DropDown label="Choose a file">
    <template #face>
      <FileCode /> <span class="clip">{{ chosen?.file ?? 'Whole project' }}</span>
    </template>
    <template #default="{ close }">
      <div class="picker">
        <input v-model="filter" type="search" placeholder="Find a file" aria-label="Find a file" autofocus />
        <div class="list">
          <button class="option" @click="choose(null, close)"><strong>Whole project</strong></button>
          <button
            v-for="row in files?.rows"
            :key="row.unit!"
            class="option"
            @click="choose(Number(row.unit), close)"
          >
            <span class="mono clip grow">{{ row.file }}</span>
            <span class="muted number">{{
              row.status === 'ok' ? formatDuration(Number(row.wall_us)) : row.status
            }}</span>
          </button>
          <p v-if="files && files.rowCount > FILES_LISTED" class="option muted">
            Type to find {{ plural(files.rowCount - FILES_LISTED, 'more file') }}.
          </p>
        </div>
      </div>
    </template>
  </DropDown>
</template>

<style scoped>
.picker {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 5px;
  width: 460px;
}
.list {
  max-height: 50vh;
  overflow: auto;
}
</style>
