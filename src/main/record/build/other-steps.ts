import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { commandOf, nameOf, programOf } from '../../../shared/step-names';
import type { Execution } from '../../platform/execution';
import { displayPath, pathWithin } from '../../platform/files';
import { rawPath } from '../../platform/linux/file-watch';
import type { Call } from '../../platform/linux/interception';
import { isFetched, namingInCargo, type UnitNaming } from '../../project/cargo-package';
import { isProbe } from '../../project/driver-call';
import { RowBatch } from '../../session/row-batch';
import type { StoredRow } from '../../session/schema';
import { measuredRow } from '../collectors/unit-store';
import type { Side } from '../schedule';
import type { Placement } from './build-clock';
import { isBuildScript } from './cargo-rules';
import { describeCrateStep } from './crate-steps';
import type { FileFlow } from './file-flow';
import { holdsUnits, MINOR_WORK, ownWork } from './own-work';
import { runsAsOne, type Scope } from './scopes';
import { readsInOwnLists, toolStateOf, watchedFiles, withNamedFiles } from './step-files';
import { scriptResult, type UnitFiles } from './unit-files';

/** A script that is the build's command has a unit for each command that makes something, or that takes this long. */
const NOTABLE_US = 500_000;
const HOUSEKEEPING = /^(mv|cp|rm|ln|mkdir|touch|chmod|cat|tee|dash|sh|bash)$/;
/** make starts a shell for such a line of a recipe too. */
const COMMENT = /^\s*#.*$/;
const SIDE_FILE = /\.(d|T?Pl?o|log|tmp)$/;
/** Such as Kbuild's `.lib.a.cmd`, and libtool's `.libs`. */
const HIDDEN = /(^|\/)\./;

/** What a build tool's command did besides compiling and linking. */
export interface OtherStep extends UnitFiles {
  command: string;
  /** Absolute, or for a command that wrote nothing its words. */
  name: string;
  output: string | null;
  naming: UnitNaming;
  /** One, unless other units ran in between. */
  stretches: Execution[];
  /** True for work beside a command's compiles that is too little to be a step by itself. */
  isMinor?: boolean;
}

/** Each command of make, Ninja and Cargo is a step. A program may keep a helper waiting for as long as it runs, so there only CPU time counts. */
function isNotable(
  { parent, realPath }: Call,
  { wallUs, cpuUs }: Execution,
  outputs: readonly string[],
): boolean {
  if (parent.role === 'program') return outputs.some((path) => !isProbe(path)) || (cpuUs ?? 0) >= NOTABLE_US;
  const makesSomething = outputs.length > 0 && !HOUSEKEEPING.test(basename(realPath));
  return parent.role === 'tool' || makesSomething || wallUs >= NOTABLE_US;
}

/** Null where the command is to be no unit. */
export function describeStep(
  call: Call,
  execution: Execution,
  { scope, fileList, root, flow }: { scope: Scope; fileList: string; root: string; flow: FileFlow },
): OtherStep | null {
  const ofCrate = describeCrateStep(call);
  if (isProbe(call.directory)) return null;
  const major = ownWork(execution, scope, isBuildScript(call) || ofCrate !== null);
  const isMinor = major.length === 0;
  const stretches = isMinor ? ownWork(execution, scope, false, MINOR_WORK) : major;
  if (stretches.length === 0) return null;
  const command = commandOf(call.words);
  if (COMMENT.test(command)) return null;
  if (ofCrate) return { ...ofCrate, command, stretches };

  const [watched, isToolState] = [watchedFiles(fileList, flow), toolStateOf(call, root)];
  // A build tool such as SCons reads every source, to see which have changed.
  const read = scope.isProgram ? [] : watched.read.filter(({ path }) => !isToolState(path));
  const seen = { ...watched, read };
  const products = ({ written }: UnitFiles): string[] =>
    written.flatMap(({ path }) => (isToolState(path) ? [] : rawPath(path).toString()));
  // A script's own commands are kept in order without their files.
  const isKnown = products(seen).length > 0 || holdsUnits(scope) || call.parent.role === 'root';
  const files = isKnown ? seen : withNamedFiles(seen, call, execution.startEpochUs, flow);
  const outputs = products(files);
  if (!isNotable(call, execution, outputs) && !holdsUnits(scope)) return null;

  const rank = (path: string): number => {
    const within = pathWithin(call.directory, path) ?? pathWithin(root, path);
    return (
      4 * Number(within !== null) + 2 * Number(!SIDE_FILE.test(path)) + Number(!HIDDEN.test(within ?? ''))
    );
  };
  const first = programOf(command) ?? basename(call.realPath);
  // No one file stands for all that these make.
  const output =
    !runsAsOne(scope) || /^configure$/i.test(first)
      ? null
      : (outputs.toSorted((a, b) => rank(a) - rank(b)).at(-1) ?? null);
  if (isBuildScript(call)) {
    const folder = call.env.CARGO_MANIFEST_DIR!;
    const naming = namingInCargo(call.env, isFetched(folder), 'build script run');
    const written = [...files.written, ...scriptResult(call.env)];
    return {
      ...files,
      written,
      command,
      name: join(folder, 'build.rs'),
      output: call.env.OUT_DIR ?? output,
      naming,
      stretches,
    };
  }
  const naming = { label: output && `${displayPath(root, output)} (${first})` };
  return {
    ...files,
    listed: readsInOwnLists(files),
    command,
    name: output ?? nameOf(command, root),
    output,
    naming,
    stretches,
    isMinor,
  };
}

/** What the build's own command did outside its steps, such as reading its build files. */
export function describeWhole(words: string[], scope: Scope, root: string): OtherStep {
  const {
    span: [fromUs, toUs],
    cpuUs,
  } = scope.command;

  const run = {
    failure: null,
    startEpochUs: fromUs,
    wallUs: toUs - fromUs,
    cpuUs,
    peakBytes: null,
    samples: [],
  };
  const [command, stretches] = [commandOf(words), holdsUnits(scope) ? ownWork(run, scope, false) : []];
  return {
    read: [],
    written: [],
    command,
    name: nameOf(command, root),
    output: null,
    naming: { label: null },
    stretches,
  };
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
