import { UserError } from '../../shared/errors';
import { isWrappedBuild } from '../../shared/manifest';
import { PLAIN_MEASURING, type RecordSettings } from '../../shared/settings';
import { commandsToRun } from '../compile/stored-commands';
import { improvedFolder } from '../investigate/from-sources';
import { storedImprovement } from '../investigate/improve/results';
import { inShell } from '../platform/programs';
import { readManifest } from '../session/manifest-file';
import type { Api } from './dispatch';
import { relatedSessions } from './related-sessions';
import type { Workbench } from './workbench';

type Actions = Pick<
  Api,
  | 'resume'
  | 'startImprove'
  | 'storedImprovement'
  | 'startBisect'
  | 'startReduce'
  | 'investigation'
  | 'cancelInvestigation'
>;

/** The calls that run something for a session's project, with the settings that it was recorded with. */
export function sessionActions(workbench: Workbench): Actions {
  const { sessions, investigations } = workbench;
  const projectOf = (session: string, trust = false): Promise<{ root: string; settings: RecordSettings }> =>
    sessions.use(session, async (reader) => {
      const [{ options }, [project, other]] = [await commandsToRun(reader, trust), reader.manifest.projects];
      if (!project || other) throw new UserError('That needs a session of one project.');
      return { root: project.root, settings: { ...options, shard: undefined, focus: '' } };
    });

  return {
    async resume({ session, trust }) {
      const manifest = await readManifest(session);
      const related = manifest.side ? await relatedSessions(session) : [];
      const other = related.find(
        (one) => one.manifest.side && one.manifest.startedAt === manifest.startedAt,
      )?.path;
      const sides = !other ? [session] : manifest.side === 'base' ? [session, other] : [other, session];
      const words = isWrappedBuild(manifest)
        ? inShell((await projectOf(session, trust)).settings.buildCommand)
        : undefined;
      return (await workbench.resume(sides, { trust, words, hasTerminal: false })).status();
    },
    async startImprove({ session, trust, options }) {
      const { root, settings } = await projectOf(session, trust);
      const { projects, compilers } = await readManifest(session);
      // Where Passlight chose the compiler, the finding is that compiler's.
      const wasConfigured = projects[0]!.kind === 'cmake' || projects[0]!.kind === 'meson';
      const compiler = settings.compiler ?? (wasConfigured ? (compilers[0]?.path ?? null) : null);
      return (
        await investigations.improve(
          root,
          { ...settings, compiler, flags: '', only: [], excluded: [] },
          options,
        )
      ).status();
    },
    storedImprovement: async ({ session }) =>
      storedImprovement(improvedFolder((await readManifest(session)).projects[0]?.root ?? '/')),
    async startBisect({ session, trust, good, bad, metric, percent }) {
      const { root, settings } = await projectOf(session, trust);
      const request = {
        good,
        bad,
        settings: { ...settings, ...PLAIN_MEASURING, prepare: settings.prepare, level: 'time' as const },
      };
      return (await investigations.bisect(root, { metric, percent }, request)).status();
    },
    startReduce: async ({ session, hotspot: { symbol, ...hotspot }, ...rest }) =>
      (await investigations.reduce(session, { ...rest, ...hotspot, function: symbol })).status(),
    investigation: () => Promise.resolve(investigations.latest?.status() ?? null),
    cancelInvestigation: async () => (await investigations.latest?.cancel(), null),
  };
}
