// Before version 19, clang keeps its includes and its parser's events on one stack, and an end closes whichever is on top.
// The parser reads one token past a declaration, so files are left and entered while that declaration's event is open:
//
//     happened   [ a.h  [ template ]a  [ b.h  ]template        ]b
//     written    [ a.h  [ template ]template  [ b.h  ]b        ]a
//
// Every start and every time is right. Only what each end belongs to is not, and the trace alone cannot tell:
// the second line is also what an a.h that includes a small b.h gives. The files' own text can.
import type { Outline } from './header-outline';

export type Step =
  | { kind: 'file'; event: number; name: string; outline: Outline | null }
  /** `isOutermost` where no template or function can be around it. `file` is where it begins, if the trace says. */
  | { kind: 'declaration'; event: number; isOutermost: boolean; mayHoldOthers: boolean; file: string | null }
  /** The parser is at work in the current file. */
  | { kind: 'code' }
  | { kind: 'end'; atUs: number };

interface OpenFile {
  event: number;
  name: string | null;
  outline: Outline | null;
  /** All of the outline before this has been passed. */
  place: number;
  /** The declaration whose body includes this file, and which therefore cannot end in it. */
  inBodyOf: OpenDeclaration | null;
  outer: OpenFile | null;
}

interface OpenDeclaration {
  event: number;
  fileEvent: number;
  mayHoldOthers: boolean;
  outer: OpenDeclaration | null;
}

/** An event's includer, or else its end. */
type Choice = { event: number; before: Choice | null } & ({ includer: number } | { endUs: number });

/** One account of the steps so far. */
interface Reading {
  file: OpenFile;
  declaration: OpenDeclaration | null;
  /** A declaration whose own file has ended. It has no token left, so nothing is parsed until it ends. */
  spent: OpenDeclaration | null;
  last: Choice | null;
}

const MAIN_FILE = -1;
const MOST_READINGS = 32;

/** Null where the rest of the file has no code. */
function atCode(file: OpenFile): OpenFile | null {
  const place = file.outline?.indexOf('code', file.place) ?? file.place;
  if (place < 0) return null;
  return place === file.place || file.event === MAIN_FILE ? file : { ...file, place };
}

function enterFile(reading: Reading, { event, name, outline }: Extract<Step, { kind: 'file' }>): Reading[] {
  const { file, declaration, last } = reading;
  // The command line's includes come first, and no file names them. So the main file's are taken in any order.
  const isMain = file.event === MAIN_FILE;
  const from = isMain ? 0 : file.place;
  const candidates = (file.outline ?? []).flatMap((part, at) =>
    at >= from && part !== 'code' && (part.name ?? name) === name ? { ...part, at } : [],
  );
  const [first] = candidates;
  if (!first && file.outline && !(isMain && file.place === 0)) return [];
  const outer = first ? { ...file, place: isMain ? 1 : first.at + 1 } : file;
  const isInBody = first && candidates.every((one) => one.isInBody) && declaration?.fileEvent === file.event;
  const inBodyOf = isInBody ? declaration : file.inBodyOf;
  return [
    {
      ...reading,
      file: { event, name, outline, place: 0, inBodyOf, outer },
      last: { event, includer: file.event, before: last },
    },
  ];
}

function parse(reading: Reading, step: Extract<Step, { kind: 'code' | 'declaration' }>): Reading[] {
  const file = atCode(reading.file);
  if (!file || reading.spent) return [];
  if (step.kind === 'code') return [{ ...reading, file }];
  const { event, isOutermost, mayHoldOthers } = step;
  const outer = reading.declaration;
  if (isOutermost && outer && !outer.mayHoldOthers) return [];
  if (step.file !== null && file.name !== null && step.file !== file.name) return [];
  return [{ ...reading, file, declaration: { event, fileEvent: file.event, mayHoldOthers, outer } }];
}

/** The declaration's end comes first, since a file that ends too late by that reading gains only the rest of one declaration. */
function end(reading: Reading, endUs: number): Reading[] {
  const { file, declaration, spent, last: before } = reading;
  const readings: Reading[] = [];
  if (declaration && declaration !== file.inBodyOf)
    readings.push({
      file,
      declaration: declaration.outer,
      spent: spent === declaration ? null : spent,
      last: { event: declaration.event, endUs, before },
    });
  if (file.outer) {
    let outermost = spent;
    for (let open = declaration; open; open = open.outer) if (open.fileEvent === file.event) outermost = open;
    readings.push({
      file: file.outer,
      declaration,
      spent: outermost,
      last: { event: file.event, endUs, before },
    });
  }
  return readings;
}

function areAtOnePlace(a: Reading, b: Reading): boolean {
  if (a.declaration?.event !== b.declaration?.event || a.spent?.event !== b.spent?.event) return false;
  let [one, other]: (OpenFile | null)[] = [a.file, b.file];
  for (; one && other && one !== other; [one, other] = [one.outer, other.outer])
    if (one.event !== other.event || one.place !== other.place) return false;
  return one === other;
}

/** The events on which two readings differ, unless they agree on who included what. */
function disputed(a: Reading, b: Reading): number[] {
  const events: number[] = [];
  let differInIncluders = false;
  for (let [one, other] = [a.last!, b.last!]; one !== other; [one, other] = [one.before!, other.before!]) {
    const isOtherIncluder = 'includer' in one && 'includer' in other && one.includer !== other.includer;
    differInIncluders ||= isOtherIncluder;
    if (isOtherIncluder || one.event !== other.event) events.push(one.event, other.event);
  }
  return differInIncluders ? events : [];
}

/**
 * Follows every reading that the files allow. Gives each event's end, and the events that more than one reading fits.
 * Null where none fits, or too many.
 */
export function findEnds(
  steps: Iterable<Step>,
  main: Pick<OpenFile, 'name' | 'outline'>,
): { endsUs: Map<number, number>; doubtful: Set<number> } | null {
  const file = { ...main, event: MAIN_FILE, place: 0, inBodyOf: null, outer: null };
  let readings: Reading[] = [{ file, declaration: null, spent: null, last: null }];
  const doubtful = new Set<number>();
  for (const step of steps) {
    const next = readings.flatMap((reading) => {
      if (step.kind === 'end') return end(reading, step.atUs);
      return step.kind === 'file' ? enterFile(reading, step) : parse(reading, step);
    });
    readings = [];
    for (const reading of next) {
      const same = readings.find((kept) => areAtOnePlace(kept, reading));
      if (same) for (const event of disputed(same, reading)) doubtful.add(event);
      else readings.push(reading);
    }
    if (readings.length === 0 || readings.length > MOST_READINGS) return null;
  }
  for (const other of readings.slice(1))
    for (const event of disputed(readings[0]!, other)) doubtful.add(event);
  const endsUs = new Map<number, number>();
  for (let choice = readings[0]!.last; choice; choice = choice.before)
    if ('endUs' in choice) endsUs.set(choice.event, choice.endUs);
  return { endsUs, doubtful };
}
