import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream, statSync } from 'node:fs';
import { rm, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { messageOf } from '../../../shared/errors';
import { IMPORT_FORMAT_IDS, type ImportFormat } from '../../../shared/import-formats';
import { logLines } from '../../formats/lines';
import { NINJA_HEADING, type NinjaLog, readNinjaLog } from '../../formats/ninja-log';
import { headOf } from '../../formats/trace-start';
import { MAX_FILE_BYTES, readChunks } from '../../platform/files';
import type { PackedTable } from '../../session/row-batch';
import { readContent } from './read-content';
import type { UnitDraft, UnitFacts } from './unit-draft';

export interface FileOutcome {
  damage: string[];
  skips: string[];
  formats: ImportFormat[];
}

/** What has to be known of every file before any is stored. */
export interface Survey extends Omit<FileOutcome, 'formats'> {
  ninja: NinjaLog | null;
  /** The Unix time at which a trace begins, so that the earliest can be the session's zero. */
  epochUs: number | null;
}

export interface ReadUnit {
  /** Its place among the files that were asked for. */
  file: number;
  facts: UnitFacts;
  tables: PackedTable[];
}

const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);
const NOT_TEXT = 'not UTF-8 text, but a binary file or UTF-16 (save a log as UTF-8)';
const START_BYTES = 1024;
const TAIL_BYTES = 512;

/** Runs `work` on the file or, if it is gzipped, on as much of it as can be unpacked into scratch. */
async function unpacked<T>(
  file: string,
  scratch: string,
  damage: string[],
  work: (plain: string) => T,
): Promise<T> {
  if (!headOf(readChunks(file)).subarray(0, 2).equals(GZIP_MAGIC)) return work(file);
  const plain = join(scratch, randomUUID());
  let wholeLinesBytes = 0;
  let isCut = false;
  async function* whileValid(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let bytes = 0;
    try {
      for await (const chunk of source) {
        yield chunk;
        if (chunk.includes('\n')) wholeLinesBytes = bytes + chunk.lastIndexOf('\n') + 1;
        if ((bytes += chunk.length) > MAX_FILE_BYTES) return;
      }
    } catch (error) {
      isCut = true;
      damage.push(`it cannot be unpacked past byte ${bytes} (${messageOf(error)})`);
    }
  }
  const gunzip = createGunzip();
  const source = createReadStream(file).on('error', (error) => gunzip.destroy(error));
  try {
    await pipeline(whileValid(source.pipe(gunzip)), createWriteStream(plain));
    if (statSync(plain).size > MAX_FILE_BYTES) throw new Error('unpacked, it is over the limit of 8 GiB');
    // Half a line could end in half a number.
    if (isCut) await truncate(plain, wholeLinesBytes);
    return work(plain);
  } finally {
    source.destroy();
    await rm(plain, { force: true });
  }
}

export async function surveyFile({ file, scratch }: { file: string; scratch: string }): Promise<Survey> {
  const survey: Survey = { damage: [], skips: [], ninja: null, epochUs: null };
  const unpacking: string[] = [];
  const look = (plain: string): void => {
    const bytes = headOf(readChunks(plain));
    const head = bytes.toString();
    if (bytes.subarray(0, START_BYTES).includes(0)) survey.skips.push(NOT_TEXT);
    else if ([...logLines([bytes.subarray(0, START_BYTES)])].some((line) => NINJA_HEADING.test(line))) {
      survey.ninja = readNinjaLog(logLines(readChunks(plain)), (line, problem) =>
        survey.damage.push(`line ${line}: ${problem}`),
      );
      survey.damage.push(...unpacking);
    } else {
      const tail = headOf(readChunks(plain, Math.max(0, statSync(plain).size - TAIL_BYTES))).toString();
      const [, epoch] = /"beginningOfTime"\s*:\s*(\d{1,16})\b/.exec(tail + head.slice(0, TAIL_BYTES)) ?? [];
      survey.epochUs = epoch === undefined ? null : Number(epoch);
    }
  };
  await unpacked(file, scratch, unpacking, look).catch((error: unknown) =>
    survey.damage.push(messageOf(error)),
  );
  return survey;
}

/** Where two reports give one figure, the earlier of these is the more detailed. */
const PREFERRED: ImportFormat[] = [
  'llvm-trace',
  'chrome-trace',
  'llvm-remarks',
  'stack-usage',
  ...IMPORT_FORMAT_IDS,
];

interface Found {
  file: number;
  unit: UnitDraft;
}

/** The reports of one compile become one unit. They are that if one compiler printed them, and none of them twice. */
function joinReports(found: Found[]): Found[] {
  const formats = found.flatMap(({ unit }) => unit.facts.formats);
  const families = new Set(found.map(({ unit }) => unit.facts.compiler.family));
  const names = new Set(found.flatMap(({ unit }) => unit.facts.name ?? []));
  if (found.length < 2 || families.size > 1 || names.size > 1 || new Set(formats).size < formats.length)
    return found;
  const rank = ({ unit }: Found): number => PREFERRED.indexOf(unit.facts.formats[0]!);
  const [first, ...others] = found.toSorted((a, b) => rank(a) - rank(b));
  for (const { unit } of others) first!.unit.absorb(unit);
  return [first!];
}

/** Reads files that share a name but for their endings, as those that a compiler writes beside one object do. */
export async function readFiles(request: {
  files: string[];
  scratch: string;
}): Promise<{ outcomes: FileOutcome[]; units: ReadUnit[] }> {
  const outcomes = request.files.map((): FileOutcome => ({ damage: [], skips: [], formats: [] }));
  const found: Found[] = [];
  for (const [file, outcome] of outcomes.entries()) {
    try {
      const { units, damage, skips } = await unpacked(
        request.files[file]!,
        request.scratch,
        outcome.damage,
        (plain) => readContent((firstByte) => readChunks(plain, firstByte)),
      );
      outcome.damage = outcome.damage.concat(damage);
      outcome.skips = [...new Set(skips)];
      outcome.formats = [...new Set(units.flatMap(({ facts }) => facts.formats))];
      for (const unit of units) found.push({ file, unit });
    } catch (error) {
      outcome.damage.push(messageOf(error));
    }
  }

  const units: ReadUnit[] = [];
  for (const { file, unit } of joinReports(found)) {
    try {
      units.push({ file, facts: unit.facts, tables: await unit.pack() });
    } catch (error) {
      outcomes[file]!.damage.push(messageOf(error));
    }
  }
  return { outcomes, units };
}
