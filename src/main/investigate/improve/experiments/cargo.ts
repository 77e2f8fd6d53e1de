import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Trade } from '../../../../shared/improvement';
import type { Edit } from '../changes';
import { appended, bytesOf } from '../patch';
import type { Candidate, Experiment } from './experiment';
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

const upFrom = (folder: string): string[] => [
  folder,
  ...(dirname(folder) === folder ? [] : upFrom(dirname(folder))),
];

/** Cargo reads the configuration of the project's folder, of each one above it, and of the user. */
function setsRustflags(root: string): boolean {
  const { CARGO_HOME = join(homedir(), '.cargo'), CARGO_BUILD_RUSTFLAGS } = process.env;
  const files = [...upFrom(root).map((folder) => join(folder, '.cargo')), CARGO_HOME].flatMap((folder) =>
    ['config', 'config.toml'].map((name) => join(folder, name)),
  );
  return Boolean(CARGO_BUILD_RUSTFLAGS) || files.some((file) => bytesOf(file)?.includes('rustflags'));
}

export const cargo: Experiment = {
  kind: 'cargo',
  title: "Change Cargo's profile",
  async propose({ crates, sandbox, build }) {
    const exists = (file: string): boolean => existsSync(join(sandbox.root, file));
    if (crates.length === 0 || !exists('Cargo.toml')) return 'It is no Cargo project.';
    const profile = `profile.${/--profile[= ]([\w-]+)/.exec(build)?.[1] ?? (/ (--release|-r)\b/.test(build) ? 'release' : 'dev')}`;
    const any = (flag: RegExp, among = crates): boolean => among.some(({ command }) => flag.test(command));
    const candidates: Candidate[] = [];
    const offer = (
      title: string,
      table: string,
      key: string,
      value: string,
      reason: string,
      trade?: Trade,
    ): number =>
      candidates.push({
        title,
        estimatedUs: null,
        trade,
        changes: { edits: [setting('Cargo.toml', table, key, value, reason)] },
      });

    const tools = crates.filter(({ command }) =>
      /crate-type proc-macro|crate-name build_script/.test(command),
    );
    const override = `${profile}.build-override`;
    if (any(/opt-level=[1-3sz]/, tools))
      offer(
        'Leave build scripts and macros unoptimised',
        override,
        'opt-level',
        '0',
        'Optimising them takes longer than they run.',
      );
    else if (any(/crate-type proc-macro/, tools))
      offer(
        'Optimise build scripts and macros',
        override,
        'opt-level',
        '1',
        'They run for longer than it takes to optimise them.',
      );
    if (
      any(
        /debuginfo=2/,
        crates.filter((crate) => !crate.isOwn && !tools.includes(crate)),
      )
    )
      offer(
        'Give dependencies no debug information',
        `${profile}.package."*"`,
        'debug',
        'false',
        'Dependencies are seldom debugged, and compile faster without it.',
        'debugging',
      );
    if (any(/debuginfo=2/))
      offer(
        'Keep only line tables as debug information',
        profile,
        'debug',
        '"line-tables-only"',
        'Backtraces need no more, and the rest is slow to write.',
        'debugging',
      );
    if (any(/codegen-units=[1-4]\b/))
      offer(
        'Split crates into 16 codegen units',
        profile,
        'codegen-units',
        '16',
        'More units compile side by side.',
        'speed',
      );
    if (any(/-C lto(=fat)?( |$)/))
      offer(
        'Use thin LTO',
        profile,
        'lto',
        '"thin"',
        'It links much faster than fat LTO, and optimises nearly as well.',
        'speed',
      );

    // Flags for a target would replace those for the whole build.
    const linker =
      !any(/fuse-ld|-C linker/) &&
      !exists('.cargo/config') &&
      !setsRustflags(sandbox.root) &&
      (await fastLinkers('cc'))[0];
    if (linker) {
      const flags = `["-C", "link-arg=-fuse-ld=${linker}"]`;
      const edit = setting(
        '.cargo/config.toml',
        `target.'cfg(target_os = "linux")'`,
        'rustflags',
        flags,
        `${linker} links faster. It must be installed.`,
      );
      candidates.push({ title: `Link with ${linker}`, estimatedUs: null, changes: { edits: [edit] } });
    }
    return candidates.length > 0 ? candidates : 'Its profile has no slow setting.';
  },
};
