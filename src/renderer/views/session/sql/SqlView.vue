<script setup lang="ts">
import { autocompletion } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { PostgreSQL, sql as sqlLanguage } from '@codemirror/lang-sql';
import { keymap, lineNumbers } from '@codemirror/view';
import { Download, Play, Square } from '@lucide/vue';
import { computed, onScopeDispose, ref, shallowRef } from 'vue';
import { messageOf } from '../../../../shared/errors';
import { formatDuration, plural } from '../../../../shared/quantities';
import type { SqlAnswer } from '../../../../shared/results';
import DropDown from '../../../components/DropDown.vue';
import EmptyState from '../../../components/EmptyState.vue';
import KeyCaps from '../../../components/KeyCaps.vue';
import PanelSplitter from '../../../components/PanelSplitter.vue';
import CodeEditor from '../../../editor/CodeEditor.vue';
import { useCommands } from '../../../stores/commands';
import { IN_PLACE, useNavigation } from '../../../stores/navigation';
import { usePanels } from '../../../stores/panels';
import { useKeys } from '../../../use-keys';
import { useRequest } from '../../../use-request';
import { call } from '../../../workbench';
import type { ViewProps } from '../view-props';
import { SQL_EXAMPLES } from './examples';
import SqlResult from './SqlResult.vue';

const props = defineProps<ViewProps>();

const commands = useCommands();
const navigation = useNavigation();
const panels = usePanels();
const { data: views } = useRequest('sqlViews', () => ({ session: props.session }));
const text = ref(navigation.place.sql || SQL_EXAMPLES[0]!.sql);
const outcome = shallowRef<{ sql: string; answer: SqlAnswer } | { error: string } | null>(null);
const result = computed(() => (outcome.value && 'answer' in outcome.value ? outcome.value : null));
const running = ref<string | null>(null);

const schema = computed(() => JSON.stringify(views.value ?? {}));
const extensions = computed(() => [
  sqlLanguage({ dialect: PostgreSQL, schema: JSON.parse(schema.value) as Record<string, string[]> }),
  lineNumbers(),
  history(),
  autocompletion({ icons: false }),
  keymap.of([...defaultKeymap.filter(({ key }) => key !== 'Mod-Enter'), ...historyKeymap]),
]);

function edit(sql: string): void {
  text.value = sql;
  navigation.show({ sql }, IN_PLACE);
}

const cancel = (): unknown => running.value && call('cancelSql', { id: running.value });
onScopeDispose(cancel);

async function run(): Promise<void> {
  cancel();
  const [id, sql] = [(running.value = crypto.randomUUID()), text.value];
  const ended = await call('runSql', { session: props.session, sql, id }).then(
    (answer) => ({ sql, answer }),
    (error: unknown) => ({ error: messageOf(error) }),
  );
  if (running.value === id) [running.value, outcome.value] = [null, ended];
}
useKeys([[['CmdOrCtrl+Enter'], run]]);

function runExample(sql: string, closeMenu: () => void): Promise<void> {
  closeMenu();
  edit(sql);
  return run();
}
</script>

<template>
  <div class="console">
    <div class="row">
      <button v-if="running" class="button" @click="cancel"><Square /> Cancel</button>
      <button v-else class="button primary" @click="run"><Play /> Run</button>
      <DropDown label="Examples">
        <template #face>Examples</template>
        <template #default="{ close }">
          <button
            v-for="{ title, sql } in SQL_EXAMPLES"
            :key="title"
            class="option"
            @click="runExample(sql, close)"
          >
            {{ title }}
          </button>
        </template>
      </DropDown>
      <span class="muted grow clip"
        ><KeyCaps keys="CmdOrCtrl+Enter" /> runs one DuckDB SELECT. Times are microseconds.</span
      >
      <button
        v-for="format in ['csv', 'json'] as const"
        :key="format"
        class="button"
        :disabled="!result"
        @click="commands.save({ format, sql: result?.sql })"
      >
        <Download /> {{ format.toUpperCase() }}
      </button>
    </div>
    <div class="grow columns">
      <div class="panes">
        <CodeEditor
          class="card query"
          :style="{ height: `${panels.shareOf('sql') * 100}%` }"
          label="Query"
          :text="text"
          :extensions="extensions"
          @edit="edit"
        />
        <PanelSplitter panel="sql" side="top" label="Height of the query" />
        <div class="card grow panes">
          <EmptyState v-if="running" title="Running…" aria-busy="true" />
          <EmptyState
            v-else-if="!outcome"
            title="No result yet"
            text="Run the query, or choose an example."
          />
          <pre v-else-if="'error' in outcome" class="problem" role="alert" tabindex="0">{{
            outcome.error
          }}</pre>
          <template v-else>
            <SqlResult class="grow" :answer="outcome.answer" />
            <p class="muted account">
              {{ outcome.answer.isWhole ? '' : 'The first' }}
              {{ plural(outcome.answer.rows.length, 'row') }} in
              {{ formatDuration(outcome.answer.elapsedUs) }}.
              {{ outcome.answer.isWhole ? '' : 'An export has them all.' }}
            </p>
          </template>
        </div>
      </div>
      <section class="card views" aria-label="Views" tabindex="0">
        <h2>Views</h2>
        <details v-for="(columns, name) in views" :key="name">
          <summary class="mono">{{ name }}</summary>
          <p class="mono muted">{{ columns.join(', ') }}</p>
        </details>
      </section>
    </div>
  </div>
</template>

<style scoped>
.console {
  gap: 10px;
}
.columns {
  display: grid;
  grid-template: minmax(0, 1fr) / minmax(0, 1fr) 210px;
  gap: 10px;
}
.panes {
  display: flex;
  flex-direction: column;
  overflow: hidden;
}
.query {
  flex: none;
}
.query:focus-within {
  border-color: var(--accent);
}
.problem {
  margin: 10px;
  overflow: auto;
}
.account {
  padding: 6px 12px;
  border-top: 1px solid var(--border);
  font-size: 12px;
}
.views {
  padding: 10px 12px;
  overflow: auto;
}
summary {
  padding: 3px 0;
  cursor: pointer;
}
h2,
details p {
  margin-bottom: 6px;
}
details p {
  margin-left: 13px;
}
</style>
