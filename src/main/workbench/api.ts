import { resolve } from 'node:path';
import type { Destination } from '../../shared/results';
import { filesRead } from '../analysis/build/touching';
import { busyLanes } from '../analysis/build/concurrency';
import { memoryBudget } from '../analysis/build/memory-budget';
import { simulate } from '../analysis/build/simulate';
import { compare } from '../analysis/compare/comparison';
import { compilerProfile } from '../analysis/compiler/profile-tables';
import { findings } from '../analysis/findings/findings';
import { mergedFlame, mergedHits } from '../analysis/flames/merged';
import { timelineFlame, timelineHits } from '../analysis/flames/timeline';
import { distribution } from '../analysis/summaries/distribution';
import { growthPlot } from '../analysis/summaries/growth-plot';
import { memorySeries } from '../analysis/summaries/memory';
import { laneBars, summarise, unitDetails } from '../analysis/summaries/overview';
import { describeSelection } from '../analysis/summaries/selection-facts';
import { treemapFiles } from '../analysis/summaries/treemap';
import { focusedFunctions } from '../analysis/tables/focus';
import { sessionCounters } from '../analysis/tables/session-counters';
import { locateRow, prepareTables, tablePage } from '../analysis/tables/tables';
import { isNative } from '../compile/compiler-choice';
import { resourcePath } from '../platform/installation';
import { suggestBuilds } from '../project/build-commands';
import type { Project } from '../project/project';
import { previewRecording, previewRevisit } from '../record/preview';
import { copyTable } from '../report/clipboard';
import { deleteSession, editSession, listLibrary, setMergeRules } from '../session/library';
import { readManifest } from '../session/manifest-file';
import type { SessionReader } from '../session/session-reader';
import { findEditor, openInEditor } from '../source/editor';
import { sourceOf } from '../source/source';
import { holdsNoProject } from './dropped';
import { expandHome, identifyPath, listFolders } from './folders';
import { defaultSettings, shownSettings } from './preferences';
import { projectHistory, relatedSessions } from './related-sessions';
import type { Api } from './dispatch';
import { sessionActions } from './session-actions';
import { refuseRedacted } from './sides';
import { sqlViews } from './sql-console';
import type { Workbench } from './workbench';

const CHARTED_STEPS = 2000;

const done = (): null => null;

/** The calls of a window or page. `startPath` is the folder that it was started on. */
export function createApi(workbench: Workbench, startPath: string | null): Api {
  const { sessions, preferences } = workbench;
  // A preview follows every keystroke, too often to scan the project again.
  let opened: Project | null = null;

  const reading =
    <Request extends { session: string; base?: string }, T>(
      work: (reader: SessionReader, request: Request) => Promise<T>,
    ) =>
    (request: Request): Promise<T> =>
      sessions.use(request.session, (reader) => work(reader, request), { base: request.base });

  async function identify(typed: string): Promise<Destination> {
    const found = await identifyPath(typed);
    if (found.kind === 'trace')
      return { kind: 'session', path: await workbench.imports.start({ paths: [found.path] }) };
    await preferences.flush();
    return {
      ...found,
      place: (await preferences.read()).sessions.find(({ path }) => path === found.path)?.place,
    };
  }

  return {
    async startup() {
      const { theme, panels } = await preferences.read();
      const destination = startPath === null ? null : await identify(startPath).catch(done);
      return { destination, theme, panels, warning: preferences.warning };
    },
    home: async () => ({
      samplePath: resourcePath('sample'),
      ...(await preferences.recent()),
      library: await listLibrary(),
    }),
    setTheme: ({ theme }) => preferences.update(() => ({ theme })).then(done),
    setPanels: ({ panels }) => preferences.update(() => ({ panels })).then(done),
    editor: async () => ({ chosen: (await preferences.read()).editor, found: await findEditor() }),
    setEditor: ({ command }) => preferences.update(() => ({ editor: command })).then(done),
    listFolders: ({ path }) => listFolders(path),
    identify: ({ path }) => identify(path),
    async import({ paths, isDropped }) {
      const one = isDropped && paths.length === 1 ? await identify(paths[0]!) : null;
      if (one && !(one.kind === 'project' && (await holdsNoProject(one.path)))) return one;
      // Made absolute, so that no path stands for standard input.
      return {
        kind: 'session',
        path: await workbench.imports.start({ paths: paths.map((path) => resolve(expandHome(path))) }),
      };
    },
    importStatus: () => Promise.resolve(workbench.imports.steps()),
    cancelImport: () => Promise.resolve(void workbench.imports.cancelInner()).then(done),

    async openProject({ path }) {
      const compilers = await workbench.compilers(true);
      const { root, name, kind, finding, notes, files } = (opened = await workbench.inspect(path));
      await preferences.rememberProject(root);
      const defaults = defaultSettings();
      const buildCommands = suggestBuilds(root, defaults.jobs);
      // Without a build, the flags of such a folder could only be guessed.
      const buildCommand = kind === 'loose' || kind === 'build' ? (buildCommands[0] ?? '') : '';
      const remembered = (await preferences.read()).projects.find((one) => one.root === root)?.settings;
      const settings = remembered ? shownSettings(remembered) : { ...defaults, buildCommand };
      const usesOwn = kind === 'database' && compilers.some(isNative);
      const defaultCompiler = usesOwn ? "the project's own" : (compilers[0]?.label ?? '');
      return { root, name, kind, finding, notes, files, compilers, buildCommands, defaultCompiler, settings };
    },
    forgetProject: ({ path }) =>
      preferences
        .update(({ projects }) => ({ projects: projects.filter(({ root }) => root !== path) }))
        .then(done),
    async previewRecording({ path, settings }) {
      const project = opened?.root === path ? opened : await workbench.inspect(path);
      const real = await preferences.withSecrets(project.root, settings);
      refuseRedacted(real);
      return previewRecording(project, real, await workbench.compilers());
    },
    async startRecording({ path, settings: given }) {
      const settings = await preferences.withSecrets(path, given);
      const isBuild = settings.buildCommand.trim() !== '';
      const status = (
        await (isBuild ? workbench.recordBuild(path, settings) : workbench.record([path], settings))
      ).status();
      await preferences.rememberProject(status.projectRoot, settings);
      return status;
    },
    recordingStatus: () => Promise.resolve(workbench.recording?.status() ?? null),
    cancelRecording: async () => (await workbench.recording?.cancel(), null),

    editSession: ({ session, ...edits }) => editSession(session, edits).then(done),
    deleteSession: ({ session }) => deleteSession(session).then(done),
    summary: reading(summarise),
    rememberPlace: async ({ session, place }) =>
      preferences
        .rememberSession({ path: session, name: (await readManifest(session)).name, place })
        .then(done),
    findings: reading(findings),
    describe: reading((reader, { selection }) => describeSelection(reader, selection)),
    source: reading((reader, { selection }) => sourceOf(reader, selection)),
    async openInEditor({ session, selection }) {
      const { editor } = await preferences.read();
      return sessions.use(session, (reader) => openInEditor(reader, selection, editor)).then(done);
    },
    treemap: reading((reader, { weight }) => treemapFiles(reader, weight)),
    runSql: ({ session, sql, id }, abandoned) => workbench.sql.run(id, session, sql, abandoned),
    cancelSql: ({ id }) => Promise.resolve(workbench.sql.cancel(id)).then(done),
    sqlViews: reading(sqlViews),
    lanes: reading(laneBars),
    busyLanes: reading(busyLanes),
    simulate: reading((reader, scenario) =>
      simulate(reader, scenario, { mostSteps: CHARTED_STEPS, hasCurve: true }),
    ),
    sourceFiles: reading((reader, { typed }) => filesRead(reader, typed)),
    memoryBudget: reading(memoryBudget),
    focusedFunctions: reading((reader) => focusedFunctions(reader, reader.manifest.options.focus)),
    focus: async ({ session, ...rest }) =>
      (await workbench.focus(session, { ...rest, level: 'stats' })).status(),
    unit: reading((reader, { unit }) => unitDetails(reader, unit)),
    table: reading((reader, request) => tablePage(reader, request)),
    prepareTables: reading((reader, { tables }) => prepareTables(reader, tables)),
    locateRow: reading((reader, query) => locateRow(reader, query, query.subject)),
    distribution: reading((reader, query) => distribution(reader, query, query.key)),
    copyTable: reading((reader, query) => copyTable(reader, query, query.hidden)),
    counters: reading(sessionCounters),
    setMergeRule: ({ session, counter, rule }) => setMergeRules(session, { [counter]: rule }).then(done),
    growthPlot: reading((reader, { metric }) => growthPlot(reader, metric)),
    previewRevisit: reading(previewRevisit),
    ...sessionActions(workbench),
    checkExport: (request, abandoned) =>
      workbench.exportReport(request, () => Promise.resolve(null), abandoned),
    deepen: async ({ session, ...options }) => (await workbench.deepen(session, options)).status(),
    exportReproducer: ({ session, ...request }) => workbench.exportReproducer(session, request),
    flame: reading((reader, request) =>
      (request.layout === 'timeline' ? timelineFlame : mergedFlame)(reader, request),
    ),
    flameHits: reading((reader, source) =>
      (source.layout === 'timeline' ? timelineHits : mergedHits)(reader, source, source.index),
    ),
    compilerProfile: reading((reader, { units }) => compilerProfile(reader, units)),
    relatedSessions: ({ session }) => relatedSessions(session),
    comparison: reading((reader, request) => compare(reader, request.geomeanBy)),
    history: async ({ session, metric }) => ({ metric, points: await projectHistory(session, metric) }),
    memory: reading((reader, { unit }) => memorySeries(reader, unit)),
  };
}
