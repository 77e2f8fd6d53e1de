import { hostname } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { join as joinWords } from 'shlex';
import { shorten } from '../../../shared/quantities';
import type { Execution } from '../../platform/execution';
import { displayPath, pathWithin } from '../../platform/files';
import { asBytes, rawPath } from '../../platform/linux/file-watch';
import { type Call, readFileList } from '../../platform/linux/interception';
import { namingInCargo, type UnitNaming } from '../../project/cargo-package';
import { isProbe } from '../../project/driver-call';
import { RowBatch } from '../../session/row-batch';
import type { StoredRow } from '../../session/schema';
import { measuredRow } from '../collectors/unit-store';
import type { Side } from '../schedule';
import type { Placement } from './build-clock';
import { usedFiles } from './file-flow';
import { type Scope, spanOf, uncovered } from './scopes';
import { scriptResult, type UnitFiles } from './unit-files';

/** A command that compiles is a unit itself only for work of its own beyond this, such as libtool's. */
const BESIDE_COMPILES = { wallUs: 500_000, cpuUs: 100_000, shortestUs: 25_000 };
/** A script that is the build's command has a unit for each command that makes something, or that takes this long. */
const NOTABLE_US = 500_000;
const HOUSEKEEPING = /^(mv|cp|rm|ln|mkdir|touch|chmod|cat|tee|dash|sh|bash)$/;
const SIDE_FILE = /\.(d|T?Pl?o|log|pyc|tmp)$/;
const LONGEST_NAME = 80;

/** What a build tool's command did besides compiling and linking. */
export interface OtherStep extends UnitFiles {
  /** Absolute, or for a command that wrote nothing its words. */
  name: string;
  output: string | null;
  naming: UnitNaming;
  /** One, unless compiles ran in between. */
  stretches: Execution[];
}

/** What the recipe says, without the shell that the build tool runs it with. */
export const commandOf = ({ words }: Call): string =>
  /^(da|ba)?sh$/.test(basename(words[0] ?? '')) && /^-\w*c$/.test(words[1] ?? '') && words.length === 3
    ? words[2]!
    : joinWords(words);

const isBuildScript = ({ env, realPath }: Call): boolean =>
  Boolean(env.CARGO_MANIFEST_DIR && env.NUM_JOBS) && /^build.script/.test(basename(realPath));

/** A step that `isNeeded` is a unit however little it does, since others wait for its end. */
function stretchesOf(
  execution: Execution,
  { compilers }: Scope,
  innerCpuUs: number,
  isNeeded: boolean,
): Execution[] {
  if (compilers.length === 0 || (isNeeded && innerCpuUs === 0)) return [execution];
  const covered = compilers.map(({ span }) => span);
  const gaps = uncovered(spanOf(execution), covered).filter(
    ([from, to], at, all) => to - from >= BESIDE_COMPILES.shortestUs || (isNeeded && at === all.length - 1),
  );
  const [ownUs, cpuUs] = [
    gaps.reduce((sum, [from, to]) => sum + to - from, 0),
    Math.max(0, (execution.cpuUs ?? 0) - innerCpuUs),
  ];
  if (!isNeeded && ownUs < BESIDE_COMPILES.wallUs && cpuUs < BESIDE_COMPILES.cpuUs) return [];
  // The kernel's peak is of the largest process, which may be one of the compilers.
  return gaps.map(([from, to]) => ({
    ...execution,
    startEpochUs: from,
    wallUs: to - from,
    cpuUs: Math.round((cpuUs * (to - from)) / ownUs),
    peakBytes: null,
    samples: [],
  }));
}

/** The calls of a program without a PLT, as Rust's and conda's are, cannot be watched. Its command mostly names its files. */
function withNamedFiles(seen: UnitFiles, call: Call, { startEpochUs }: Execution): UnitFiles {
  const command = commandOf(call);
  const folder = resolve(call.directory, /^cd (\S+) && /.exec(command)?.[1] ?? '');
  const paths = [...new Set(command.match(/[^\s='";&|<>]+/g))].map((word) => asBytes(resolve(folder, word)));
  const written = usedFiles(paths, 'written').filter(
    ({ path, modifiedUs = 0 }) => modifiedUs >= startEpochUs && !path.startsWith('/dev/'),
  );
  return written.length > 0 ? { read: [...seen.read, ...usedFiles(paths, 'read')], written } : seen;
}

/** `innerCpuUs` is that of the compiles and links that the command ran. Null where it is to be no unit. */
export function describeStep(
  call: Call,
  execution: Execution,
  { scope, innerCpuUs, fileList, root }: { scope: Scope; innerCpuUs: number; fileList: string; root: string },
): OtherStep | null {
  const stretches =
    scope.holdsTool || isProbe(call.directory)
      ? []
      : stretchesOf(execution, scope, innerCpuUs, isBuildScript(call));
  if (stretches.length === 0) return null;
  const listed = readFileList(fileList);
  const seen = { read: usedFiles(listed.read, 'read'), written: usedFiles(listed.written, 'written') };
  // A script's own commands are kept in order without their files.
  const isKnown = seen.written.length > 0 || innerCpuUs > 0 || call.parent.role === 'root';
  const files = isKnown ? seen : withNamedFiles(seen, call, execution);
  const outputs = files.written.map(({ path }) => rawPath(path).toString());
  const program = basename(call.realPath);
  const makesSomething = outputs.length > 0 && !HOUSEKEEPING.test(program);
  if (call.parent.role === 'root' && !makesSomething && execution.wallUs < NOTABLE_US) return null;

  const rank = (path: string): number =>
    2 * Number([root, call.directory].some((folder) => pathWithin(folder, path) !== null)) +
    Number(!SIDE_FILE.test(path));
  const output = outputs.toSorted((a, b) => rank(a) - rank(b)).at(-1) ?? null;
  if (isBuildScript(call)) {
    const folder = call.env.CARGO_MANIFEST_DIR!;
    const naming = namingInCargo(call.env, pathWithin(root, folder) === null, 'build script run');
    const written = [...files.written, ...scriptResult(call.env)];
    return {
      ...files,
      written,
      name: join(folder, 'build.rs'),
      output: call.env.OUT_DIR ?? output,
      naming,
      stretches,
    };
  }
  const words = commandOf(call)
    .replaceAll(`${root}/`, '')
    .replace(/^\S*\//, '');
  const [, first = program] = /^(?:cd \S+ && )?(?:\S*\/)?([\w.+-]+)/.exec(commandOf(call)) ?? [];
  const naming = { label: output && `${displayPath(root, output)} (${first})` };
  return { ...files, name: output ?? shorten(words, LONGEST_NAME), output, naming, stretches };
}

export type StepRow = StoredRow<'units'> & { unit: number };

export function storeStep(
  { writer, progress }: Side,
  row: StepRow,
  execution: Execution,
  { lane, wallUs, ...placement }: Placement,
  hasBuildFailed: boolean,
): Promise<void> {
  const startUs = placement.startUs - progress.epochUs;
  const message = hasBuildFailed ? execution.failure?.replace('The compiler', 'The command') : undefined;
  const status = message ? 'failed' : 'ok';
  const batch = new RowBatch(row.unit);
  batch.add('units', {
    ...row,
    kind: 'other',
    host: hostname(),
    status,
    message,
    lane,
    ...measuredRow({ ...execution, wallUs }, startUs),
  });
  for (const [afterUs, rss_bytes] of execution.samples)
    batch.add('memory', { at_us: startUs + Math.round((afterUs * wallUs) / execution.wallUs), rss_bytes });
  return writer.commit(batch.pack(), (units) => {
    if (row.run !== 0) return;
    units.planned++;
    units[status]++;
    if (!message) units.wallUs += wallUs;
  });
}
