import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Trade } from '../../../../shared/improvement';
import { foldersUpFrom } from '../../../platform/files';
import type { Edit } from '../changes';
import { appended, bytesOf } from '../patch';
import type { Candidate, Experiment, Project } from './experiment';
import { fastLinkers } from './link';

/** Sets a key in a table of a TOML file, and leaves the rest as it is written. */
function setting(file: string, table: string, key: string, value: string, reason: string): Edit {
  const entry = `# ${reason}\n${key} = ${value}`;
  const apply = (text: string): string => {
    const lines = text.split('\n');
    const start = lines.findIndex((line) => line.replace(/\s|#.*/g, '') === `[${table.replaceAll(' ', '')}]`);
    if (start < 0) return appended(text, `[${table}]\n${entry}\n`);
    const next = lines.findIndex((line, at) => at > start && /^\s*\[/.test(line));
    const own = lines.findIndex(
      (line, at) => at > start && (next < 0 || at < next) && line.split('=')[0]!.trim() === key,
    );
    return (own < 0 ? lines.toSpliced(start + 1, 0, entry) : lines.with(own, entry)).join('\n');
  };
  return { file, apply };
}

/** Cargo reads the configuration of the project's folder, of each one above it, and of the user. */
function setsRustflags(root: string): boolean {
  const { CARGO_HOME = join(homedir(), '.cargo'), CARGO_BUILD_RUSTFLAGS } = process.env;
  const files = [...foldersUpFrom(root).map((folder) => join(folder, '.cargo')), CARGO_HOME].flatMap(
    (folder) => ['config', 'config.toml'].map((name) => join(folder, name)),
  );
  return Boolean(CARGO_BUILD_RUSTFLAGS) || files.some((file) => bytesOf(file)?.includes('rustflags'));
}

type Crate = Project['crates'][number];

interface ProfileChange {
  title: string;
  /** It is tried if this holds for a crate. */
  suits(crate: Crate): boolean;
  /** A table inside the profile's. */
  table?: string;
  key: string;
  value: string;
  reason: string;
  trade?: Trade;
}

const isTool = ({ command }: Crate): boolean => /crate-type proc-macro|crate-name build_script/.test(command);
const isOptimised = ({ command }: Crate): boolean => /opt-level=[1-3sz]/.test(command);

/** Nothing recorded tells their gain, so they are tried in this order, the likeliest first. */
const PROFILE_CHANGES: ProfileChange[] = [
  {
    title: 'Leave build scripts and macros unoptimised',
    suits: (crate) => isTool(crate) && isOptimised(crate),
    ...{ table: 'build-override', key: 'opt-level', value: '0' },
    reason: 'Optimising them takes longer than they run.',
  },
  {
    title: 'Use thin LTO',
    suits: ({ command }) => /-C lto(=fat)?( |$)/.test(command),
    ...{ key: 'lto', value: '"thin"', trade: 'speed' },
    reason: 'It links much faster than fat LTO, and optimises nearly as well.',
  },
  {
    title: 'Give dependencies no debug information',
    suits: (crate) => !crate.isOwn && !isTool(crate) && crate.command.includes('debuginfo=2'),
    ...{ table: 'package."*"', key: 'debug', value: 'false', trade: 'debugging' },
    reason: 'Dependencies are seldom debugged, and compile faster without it.',
  },
  {
    title: 'Keep only line tables as debug information',
    suits: ({ command }) => command.includes('debuginfo=2'),
    ...{ key: 'debug', value: '"line-tables-only"', trade: 'debugging' },
    reason: 'Backtraces need no more, and the rest is slow to write.',
  },
  {
    title: 'Split crates into 16 codegen units',
    suits: ({ command }) => /codegen-units=[1-4]\b/.test(command),
    ...{ key: 'codegen-units', value: '16', trade: 'speed' },
    reason: 'More units compile side by side.',
  },
];

/** It can double a clean build's time, and pays only where macros run for long. So it comes after all else. */
const OPTIMISED_MACROS: ProfileChange = {
  title: 'Optimise build scripts and macros',
  suits: (crate) => crate.command.includes('crate-type proc-macro') && !isOptimised(crate),
  ...{ table: 'build-override', key: 'opt-level', value: '1' },
  reason: 'They run for longer than it takes to optimise them.',
};

async function linkerChanges({ crates, sandbox: { root } }: Project): Promise<Candidate[]> {
  const hasLinker = crates.some(({ command }) => /fuse-ld|-C linker/.test(command));
  // Flags for a target would replace those for the whole build, and Cargo prefers the file's older name.
  if (hasLinker || setsRustflags(root) || existsSync(join(root, '.cargo/config'))) return [];
  const [linker] = await fastLinkers('cc');
  if (!linker) return [];
  const edit = setting(
    '.cargo/config.toml',
    `target.'cfg(target_os = "linux")'`,
    'rustflags',
    `["-C", "link-arg=-fuse-ld=${linker}"]`,
    `${linker} links faster. It must be installed.`,
  );
  return [{ title: `Link with ${linker}`, estimatedUs: null, changes: { edits: [edit] } }];
}

export const cargo: Experiment = {
  kind: 'cargo',
  title: "Change Cargo's profile",
  async propose(project) {
    const { crates, sandbox, build } = project;
    if (crates.length === 0 || !existsSync(join(sandbox.root, 'Cargo.toml')))
      return 'It is no Cargo project.';
    const profile =
      /--profile[= ]([\w-]+)/.exec(build)?.[1] ?? (/ (--release|-r)\b/.test(build) ? 'release' : 'dev');
    const offered = (changes: readonly ProfileChange[]): Candidate[] =>
      changes
        .filter((change) => crates.some((crate) => change.suits(crate)))
        .map(({ title, table = [], key, value, reason, trade }) => ({
          ...{ title, trade, estimatedUs: null },
          changes: {
            edits: [setting('Cargo.toml', ['profile', profile, table].flat().join('.'), key, value, reason)],
          },
        }));
    const candidates = [
      ...offered(PROFILE_CHANGES),
      ...(await linkerChanges(project)),
      ...offered([OPTIMISED_MACROS]),
    ];
    return candidates.length > 0 ? candidates : 'Its profile has no slow setting.';
  },
};
