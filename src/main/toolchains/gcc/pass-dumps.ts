import { existsSync } from 'node:fs';
import { functionsInDump, searchPassDump } from '../../formats/gcc-pass-dump';
import { readChunks } from '../../platform/open-file';
import { besideOutput } from '../compiler-files';
import type { Tally } from '../tally';
import type { Rounds } from './rounds';

/** `slim` prints RTL in a fraction of the time. The runs of a pass append to its one file. */
const DUMPS = {
  lim: 'tree-lim-details',
  expand: 'rtl-expand-slim',
  ce1: 'rtl-ce1-slim',
  ce2: 'rtl-ce2-slim',
  ira: 'rtl-ira-slim',
  reload: 'rtl-reload-slim',
  prologue: 'rtl-pro_and_epilogue-slim',
};

const PROBE_DUMPS = ['expand', 'prologue'];

/** Only the full form of RTL names the stack slots, which `readsSpills` needs. */
export const passDumpFlags = (output: string, readsSpills: boolean, mayProbe: boolean): string[] => [
  '-fira-verbose=0',
  ...Object.entries({ ...DUMPS, ...(readsSpills && { reload: 'rtl-reload' }) })
    .filter(([name]) => mayProbe || !PROBE_DUMPS.includes(name))
    .map(([name, dump]) => `-fdump-${dump}=${besideOutput(output, `.${name}`)}`),
];

/** A pass that does not run at this level writes no dump. */
function chunksOf(output: string, dump: keyof typeof DUMPS): Iterable<Uint8Array> {
  const file = besideOutput(output, `.${dump}`);
  return existsSync(file) ? readChunks(file) : [];
}

/** The functions with code, in the order in which they got their registers. */
export const symbolsAllocated = (output: string): string[] => functionsInDump(chunksOf(output, 'ira'));

export function readPassDumps(output: string, readsSpills: boolean, tally: Tally, rounds: Rounds): void {
  const search = (dump: keyof typeof DUMPS, pattern: RegExp): ReturnType<typeof searchPassDump> =>
    searchPassDump(chunksOf(output, dump), pattern);

  for (const { symbol } of search('lim', /Moving statement/)) tally.add('opt.invariants_moved', symbol);
  for (const { symbol } of search('expand', /Stack clash dynamic allocation and probing in (rotated )?loop/))
    tally.add('frame.probed_runtime', symbol);
  const probed = /Stack clash (inline probes in|probe loop in|(SVE)) prologue/;
  for (const { symbol, match } of search('prologue', probed))
    tally.add(match[2] ? 'frame.probed_dynamic' : 'frame.probed_fixed', symbol);

  // gcc's own total of converted blocks includes the IF-CASE rewrites, which only move a branch.
  for (const dump of ['ce1', 'ce2'] as const) {
    let candidate = '';
    for (const { symbol, match } of search(dump, /(IF-THEN|IF-CASE|Conversion succeeded)/)) {
      if (match[1] === 'Conversion succeeded' && candidate === 'IF-THEN') tally.add('opt.selects', symbol);
      candidate = match[1]!;
    }
  }

  for (const { symbol, match } of search('ira', /df_worklist_dataflow_doublequeue:.*\( *([\d.e+]+)\)/))
    rounds.add('dataflow visits per block', symbol, 'ira', Number(match[1]));
  for (const { symbol, match } of search('reload', /\*+ Local #(\d+):/))
    rounds.add('LRA rounds', symbol, 'reload', Number(match[1]));
  if (!readsSpills) return;

  // An instruction starts at the margin, and ends with notes that may name a slot which it does not touch.
  let access: string | null = null;
  for (const { symbol, match } of search('reload', /(\(| +\(\w+_list)|.*%sfp/)) {
    const line = match.input;
    if (line.startsWith('(insn')) access = line.includes('(set (mem') ? 'code.spills' : 'code.fills';
    else if (match[1]) access = null;
    if (access === null || !line.includes('%sfp')) continue;
    tally.add(access, symbol);
    access = null;
  }
}
