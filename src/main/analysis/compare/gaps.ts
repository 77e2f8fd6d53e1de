import { keysOf, STR } from '../../../shared/columns';
import { nameSome } from '../../../shared/comparison';
import { plural } from '../../../shared/quantities';
import { SIDES } from '../../../shared/vocabulary';
import type { SessionReader } from '../../session/session-reader';
import { coverageTables } from './coverage';
import { type Matching, matchingOf } from './matching';
import type { Measure } from './measures';

/** Each follows "The new side". */
const CAUSES = {
  failed: (units) => `has ${units} that failed`,
  cancelled: (units) => `has ${units} cut short`,
  skipped: (units) => `lacks ${units} in some of its runs`,
  upToDate: (units) => `lacks ${units} that its build found up to date`,
  unseen: (units) => `has no record of ${units} of the other side`,
  stepFailed: (units, noun) => `has no ${noun} for ${units}, where counting failed`,
  stepWaiting: (units, noun) => `has no ${noun} for ${units}, until it is deepened`,
  absent: (units, noun) => `has no ${noun} for ${units}`,
} satisfies Record<string, (units: string, noun: string) => string>;

async function gapsIn(
  reader: SessionReader,
  { sides }: Matching,
  lacks: string,
  noun: string,
): Promise<string[]> {
  const sql = `
    SELECT side, cause, list(file ORDER BY file) AS files
    FROM (SELECT DISTINCT pair, side, cause FROM (${lacks})) JOIN compare.pairs USING (pair) GROUP BY ALL ORDER BY cause`;
  const rows = await reader.select({ side: STR, cause: keysOf(CAUSES), files: STR.array() }, sql);
  return SIDES.flatMap((side) => [
    ...sides[side].shortfalls.map((text) => `The ${side} side may lack units. ${text}`),
    ...rows
      .filter((row) => row.side === side)
      .map(
        ({ cause, files }) =>
          `The ${side} side ${CAUSES[cause](plural(files.length, 'unit'), noun)}: ${nameSome(files)}.`,
      ),
  ]);
}

/** What either side lacks of its build, and of the measure if one is given, as sentences. */
export async function gapsOf(reader: SessionReader, measure?: Measure): Promise<string[]> {
  const matching = await matchingOf(reader);
  return measure
    ? gapsIn(reader, matching, `WITH ${coverageTables(matching, measure)} FROM lacks`, measure.noun)
    : gapsIn(reader, matching, 'FROM compare.lost', '');
}
