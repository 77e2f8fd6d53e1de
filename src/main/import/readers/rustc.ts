import { rustcPassIn, type RustcPassLine } from '../../formats/rustc-time-passes';
import type { Label } from '../../session/timeline';
import { addTimers, overlappingTimer } from '../../session/timer-totals';
import { RUSTC_DIALECT } from '../../toolchains/rustc/phases';
import { type LogSource, TOTALS_ONLY } from './log-source';
import { nestByIndent, nestByName } from './rustc-nesting';
import { UnitDraft } from './unit-draft';

export const RUSTC = { family: 'rustc', label: 'rustc' } as const;

type Line = RustcPassLine & { line: number };

const isFirst = ({ name }: Line): boolean => name === 'parse_crate' || name === 'parsing';
const isLast = ({ name }: Line): boolean => name === 'total';

/** Crates that were compiled at the same time stay together, since nothing tells their lines apart. */
function divide(passes: readonly Line[]): Line[][] {
  const hasTotals = passes.some(isLast);
  const groups: Line[][] = [[]];
  let running = 0;
  for (const pass of passes) {
    if (isFirst(pass) && running++ > 0 && !hasTotals) groups.push([]);
    groups.at(-1)!.push(pass);
    if (isLast(pass) && (running = Math.max(0, running - 1)) === 0) groups.push([]);
  }
  return groups.filter((group) => group.length > 0);
}

/** rustc's own work is its front end. Most of what is neither that nor the link is a wait for LLVM. */
function labelOf(name: string): Label {
  const phase = RUSTC_DIALECT.phaseOf(name, null);
  return { name, phase, category: phase === 'frontend' ? 'frontend' : name === 'total' ? 'other' : 'pass' };
}

const oldLabelOf = (name: string): Label => ({ name, phase: null, category: 'pass' });

function unitOf(passes: readonly Line[]): UnitDraft {
  const unit = new UnitDraft('rustc-timers', RUSTC, passes[0]!.line);
  const totals = passes.filter(isLast);
  const crates = Math.max(totals.length, passes.filter(isFirst).length);
  const isOld = passes.filter(({ name }) => /^[\w-]+ /.test(name)).length * 2 > passes.length;
  const label = isOld ? oldLabelOf : labelOf;
  const nested = crates > 1 ? null : (isOld ? nestByIndent : nestByName)(passes, label);
  const overlapping =
    nested?.overlapping ?? passes.map(({ name, durUs }) => overlappingTimer(label(name), durUs));
  unit.timers = (rows) => addTimers(rows, nested?.roots ?? [], overlapping);
  unit.otherRows.push((rows) => {
    for (const { name, netBytes: bytes } of crates > 1 ? [] : passes)
      if (bytes !== null && name !== 'total')
        rows.add('pass_memory', { name, measure: 'net_resident', bytes });
  });

  if (totals.length > 0 && totals.length === crates)
    unit.facts.wallUs = totals.reduce((us, { durUs }) => us + durUs, 0);
  else unit.note('project', 'A crate without its line "total" has no wall time, and may be incomplete.');
  const highest = passes.reduce((most, pass) => Math.max(most, pass.startBytes ?? 0, pass.endBytes ?? 0), 0);
  if (highest > 0) {
    unit.facts.peakBytes = highest;
    unit.note(
      'memory',
      'rustc reads its memory only as a pass begins or ends, so its true peak can be higher.',
    );
  }

  unit.note('timers', TOTALS_ONLY);
  if (crates > 1)
    unit.note(
      'timers',
      'The lines of crates that were compiled at the same time cannot be told apart, so they are one unit with total times only. Build with -j 1 for each crate.',
    );
  else if (!nested)
    unit.note('timers', "It is not clear how rustc's passes nest here, so they have total times only.");
  else if (overlapping.length > 0)
    unit.note(
      'timers',
      'A pass of rustc that runs beside others, or whose place among them is not known, has a total time and no self time.',
    );
  return unit;
}

export const rustcSource: LogSource = ({ onDamage }) => {
  const passes: Line[] = [];
  return {
    read(text, line) {
      const pass = rustcPassIn(text);
      if (pass) passes.push({ ...pass, line });
      else if (/^\s*time:\s*(\{\s*"pass"|\d+\.\d{3}\W+rss\b)/.test(text))
        onDamage(line, "a line of rustc's timers cannot be read, and is left out");
    },
    // Other programs print a lone "time:" too.
    finish: () =>
      passes.length > 1 || passes.some(isFirst) || passes.some(isLast) ? divide(passes).map(unitOf) : [],
  };
};
