<script setup lang="ts">
import { ChevronDown, ChevronUp, Flame, X } from '@lucide/vue';
import { computed, defineAsyncComponent } from 'vue';
import * as z from 'zod';
import { exactly } from '../../../../shared/flames';
import type { Manifest } from '../../../../shared/manifest';
import { type Selection, unitOf } from '../../../../shared/selection';
import { isFamily } from '../../../../shared/template-names';
import CategorySwatch from '../../../components/CategorySwatch.vue';
import DataTable from '../../../components/DataTable.vue';
import FactList from '../../../components/FactList.vue';
import FunctionName from '../../../components/FunctionName.vue';
import PanelSplitter from '../../../components/PanelSplitter.vue';
import { useFunctionMenu } from '../../../stores/function-menu';
import { useNavigation } from '../../../stores/navigation';
import { usePanels } from '../../../stores/panels';
import { usePlaced } from '../../../use-placed';
import { useRequest } from '../../../use-request';
import { detailTables } from './detail-tables';

const SourcePane = defineAsyncComponent(() => import('./SourcePane.vue'));

const props = defineProps<{ session: string; selection: Selection; manifest: Manifest }>();

const functionMenu = useFunctionMenu();
const navigation = useNavigation();
const panels = usePanels();
const { data: about, error } = useRequest('describe', () => ({
  session: props.session,
  selection: props.selection,
}));

const contents = computed(() => detailTables(props.selection, props.manifest));
const leading = computed(() => (contents.value.hasSource ? null : contents.value.tables[0]));
const tabs = computed(() => contents.value.tables.slice(contents.value.hasSource ? 0 : 1));
const chosenTab = usePlaced(() => `details of ${props.selection.kind}`, z.string(), '');
const tab = computed(() => tabs.value.find(({ label }) => label === chosenTab.value) ?? tabs.value[0]!);

function showInFlame(): void {
  const { selection } = props;
  const unit = unitOf(selection);
  if (unit !== null)
    navigation.showFlame(
      { units: [unit], search: selection.kind === 'function' ? exactly(selection.symbol) : '' },
      { tab: '' },
    );
  else if (selection.kind === 'pass')
    navigation.showFlame({ units: [], search: '', hidesManagers: false }, { tab: 'sandwich' });
  else if (selection.kind === 'range') navigation.showFlame({ units: selection.units }, { tab: 'timeline' });
  else if (selection.kind === 'header')
    navigation.showFlame(
      { units: [], search: exactly(selection.header.replace(/^[^/]*: /, '')) },
      { tab: 'timeline' },
    );
  else if (selection.kind === 'template') {
    const search = isFamily(selection.template)
      ? selection.template.replace(/….*/s, '')
      : exactly(selection.template);
    navigation.showFlame({ units: [], search }, { tab: 'timeline' });
  }
}
</script>

<template>
  <section
    class="details"
    aria-label="Details"
    :style="panels.areDetailsFolded ? undefined : { height: `${panels.shareOf('details') * 100}%` }"
  >
    <header class="row">
      <CategorySwatch v-if="about?.category" :category="about.category" />
      <h2
        class="mono clip"
        :title="about?.title"
        @contextmenu="functionMenu.open($event, { ...selection, function: about?.title })"
      >
        <FunctionName v-if="about?.category === 'function'" :name="about.title" />
        <template v-else>{{ about?.title ?? error ?? 'Loading…' }}</template>
      </h2>
      <button
        v-if="about?.owner"
        class="link clip path owner"
        :title="about.owner.name"
        @click="navigation.select(about.owner.selection)"
      >
        <bdi>{{ about.owner.name }}</bdi>
      </button>
      <span class="grow" />
      <FactList v-if="about" :facts="about.facts" />
      <div class="actions">
        <button
          class="icon-button"
          aria-label="Show in the flame"
          title="Show in the flame"
          @click="showInFlame"
        >
          <Flame />
        </button>
        <button
          class="icon-button"
          aria-label="Details"
          title="Fold or unfold"
          :aria-expanded="!panels.areDetailsFolded"
          @click="panels.foldDetails"
        >
          <component :is="panels.areDetailsFolded ? ChevronUp : ChevronDown" />
        </button>
        <button
          class="icon-button"
          aria-label="Clear the selection"
          title="Clear the selection"
          @click="navigation.select(null)"
        >
          <X />
        </button>
      </div>
    </header>
    <div v-if="!panels.areDetailsFolded" class="panes grow">
      <div class="first" :style="{ width: `${panels.shareOf('source') * 100}%` }">
        <DataTable
          v-if="leading"
          :key="JSON.stringify(leading.query)"
          :label="leading.label"
          :query="{ session, ...leading.query }"
          :hidden="leading.hidden"
          :empty-title="leading.emptyTitle"
          is-compact
        />
        <SourcePane v-else :session="session" :selection="selection" />
      </div>
      <PanelSplitter panel="source" side="left" label="Width of the source" />
      <div class="card second grow">
        <div v-if="tabs.length > 1" class="tabs" role="group" aria-label="Details to show">
          <button
            v-for="{ label } in tabs"
            :key="label"
            :aria-pressed="label === tab.label"
            @click="chosenTab = label"
          >
            {{ label }}
          </button>
        </div>
        <DataTable
          :key="JSON.stringify(tab.query)"
          class="grow"
          :label="tab.label"
          :query="{ session, ...tab.query }"
          :hidden="tab.hidden"
          :empty-title="tab.emptyTitle"
          is-compact
        />
      </div>
    </div>
  </section>
</template>

<style scoped>
.details {
  display: flex;
  flex: none;
  flex-direction: column;
  padding: 0 22px;
  border-top: 1px solid var(--border-strong);
}
header {
  flex: none;
  gap: 8px;
  min-height: 36px;
}
h2 {
  min-width: 60px;
  font-size: 12.5px;
}
.owner {
  flex-shrink: 0;
  max-width: 22%;
  margin-left: 4px;
  font-size: 12px;
}
.actions {
  display: flex;
  margin: 0 -7px 0 4px;
}
.panes {
  display: flex;
  padding-bottom: 12px;
}
.first {
  display: grid;
  grid-template: minmax(0, 1fr) / minmax(0, 1fr);
}
.second {
  display: flex;
  flex-direction: column;
  overflow: hidden;
}
.second > .grow {
  border: 0;
  border-radius: 0;
}
.tabs {
  display: flex;
  flex: none;
  height: 31px;
  padding: 0 2px;
  border-bottom: 1px solid var(--border);
}
.tabs button {
  padding: 0 10px;
  color: var(--muted);
  font-size: 12px;
  font-weight: 600;
  white-space: nowrap;
}
.tabs [aria-pressed='true'] {
  color: var(--accent);
  box-shadow: inset 0 -2px var(--accent);
}
header > dl {
  flex: 0 1 auto;
  flex-wrap: wrap;
  justify-content: flex-end;
  row-gap: 0;
}
.actions {
  flex: none;
}
.tabs {
  overflow-x: auto;
}
</style>
