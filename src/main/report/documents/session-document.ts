import { instructionsDetail, profileSentence } from '../../../shared/compiler-cost';
import { SPILLS_AND_FILLS } from '../../../shared/counters';
import { type FlameSource, flameSourceSchema } from '../../../shared/flames';
import { ownNameFirst } from '../../../shared/function-names';
import { knowsEdges, gapNotes, hasOwnOrder, noteText, sharesLanes, wasBusy } from '../../../shared/manifest';
import { jobsThatFit } from '../../../shared/memory-budget';
import {
  formatBytes,
  formatCount,
  formatDuration,
  formatSpread,
  plural,
  shorten,
} from '../../../shared/quantities';
import type { SessionSummary } from '../../../shared/results';
import type { TableId } from '../../../shared/tables';
import { holdsThreads, timeParts } from '../../../shared/time-parts';
import { memoryBudget } from '../../analysis/build/memory-budget';
import { simulate } from '../../analysis/build/simulate';
import { compilerProfile } from '../../analysis/compiler/profile-tables';
import { findings } from '../../analysis/findings/findings';
import { wholeFlame } from '../../analysis/flames/merged';
import { laneBars, summarise } from '../../analysis/summaries/overview';
import { focusedFunctions } from '../../analysis/tables/focus';
import { tablePage } from '../../analysis/tables/tables';
import { descending } from '../../analysis/tables/table-definition';
import { passMeasure } from '../../analysis/tables/time-tables';
import type { SessionReader } from '../../session/session-reader';
import { SECTIONS } from '../sections';
import { jobFacts } from '../simulation';
import { type Block, type Document, type Extent, listBlock, tableBlock, type TableBlock } from './blocks';

const TOP_ROWS = 10;
const FOCUSED_SHOWN = 3;
const FOCUSED_COUNTERS = 25;
const LONGEST_SUBJECT = 70;

/** As many as fit a terminal. The totals list them all. */
const SHOWN_COUNTERS = [
  'code.instructions',
  'code.frame_bytes',
  'code.spills',
  'code.fills',
  SPILLS_AND_FILLS,
  'code.regs_saved',
  'opt.inlined',
];

function runsText(whole: number, all: number): string {
  if (whole <= 1) return `${all}; only the first counts, since no other built the same`;
  const counted = whole < all ? `the ${whole} that built the same` : 'all';
  return `${all}; these figures are of the median one, with the range of ${counted}`;
}

export function summaryFacts(summary: SessionSummary): string[][] {
  const { manifest, elapsedUs, compileUs, cpuUs, instructions, peak, peakInUse, linkCount, spread } = summary;
  const { planned, failed } = manifest.units;
  const others = summary.otherCount > 0 ? `, ${plural(summary.otherCount, 'other step')}` : '';
  const hosts = [...new Set(manifest.imported?.hosts.map(({ name }) => name))].join(', ');
  const failures = failed > 0 ? `, ${formatCount(failed)} failed` : '';
  const duration = (
    label: string,
    us: number | null,
    range?: [number, number] | null,
    more = '',
  ): string[][] =>
    us === null ? [] : [[label, formatDuration(us) + more + (range ? ` (${formatSpread(range)})` : '')]];
  const threads = holdsThreads(compileUs, summary.wallUs) ? ' over all threads' : '';
  const cpuTime = duration('CPU time', cpuUs, spread?.cpuUs);
  return [
    ['Session', `${manifest.name} (${manifest.state})`],
    manifest.imported
      ? ['Imported', `${manifest.startedAt}${hosts ? `, from ${hosts}` : ''}`]
      : ['Recorded', `${manifest.startedAt} on ${manifest.host?.name}`],
    ...manifest.projects.map(({ root, gitCommit }) => [
      'Project',
      gitCommit ? `${root} at ${gitCommit.slice(0, 12)}` : root,
    ]),
    ...(manifest.options.buildCommand ? [['Build', manifest.options.buildCommand]] : []),
    ...(manifest.options.only.length > 0 ? [['Only', manifest.options.only.join(', ')]] : []),
    ...(manifest.options.focus ? [['Focus', manifest.options.focus]] : []),
    ...manifest.compilers.map(({ label, target }) => ['Compiler', target ? `${label} for ${target}` : label]),
    ...(manifest.imported
      ? []
      : [['Level', [manifest.options.level, manifest.options.flags].filter(Boolean).join(', with ')]]),
    ...(spread ? [['Runs', runsText(spread.runs, manifest.options.repeat)]] : []),
    manifest.imported
      ? ['Units', formatCount(planned) + failures]
      : [
          'Files',
          `${formatCount(summary.compiledCount)} of ${formatCount(summary.fileCount)} compiled${linkCount > 0 ? `, ${formatCount(linkCount)} linked` : ''}${others}${failures}`,
        ],
    ...duration('Elapsed', elapsedUs, spread?.elapsedUs),
    ...(wasBusy(manifest) ? cpuTime : duration('Compile time', compileUs, spread?.compileUs, threads)),
    ...timeParts(summary).flatMap(({ label, us }) => duration(`  ${label}`, us)),
    ...(wasBusy(manifest) ? [] : cpuTime),
    ...(instructions
      ? [
          [
            'Instructions run',
            `${formatCount(instructions.count)} ${instructionsDetail(instructions.files, summary.manifest.instructionSource)}`,
          ],
        ]
      : []),
    ...(peak ? [['Peak memory', `${formatBytes(peak.bytes)} in ${peak.file}`]] : []),
    ...(peakInUse ? [['Most in use', `${formatBytes(peakInUse.bytes)} by all job slots at once`]] : []),
  ];
}

async function predictedBlocks(reader: SessionReader): Promise<Block[]> {
  if (!knowsEdges(reader.manifest)) return [];
  const simulation = await simulate(reader, { touched: [] }, { mostSteps: 0, hasCurve: true });
  const note = simulation.caveat ? [['Note', simulation.caveat]] : [];
  return [{ kind: 'facts', title: 'Predicted', facts: [...jobFacts(simulation), ...note] }];
}

async function memoryBlocks(reader: SessionReader): Promise<Block[]> {
  if (!reader.manifest.host) return [];
  const { atPeak, peaks, arena } = await memoryBudget(reader);
  if (peaks.length === 0) return [];
  const { memoryBytes } = reader.manifest.host;
  const jobs = jobsThatFit(peaks, memoryBytes);
  const facts = [
    ...atPeak
      .slice(0, TOP_ROWS)
      .map(({ file, bytes }, index) => [
        index === 0 ? 'When most was in use' : '',
        `${formatBytes(bytes)} in ${file}`,
      ]),
    ...(arena ? [[arena.label, `${formatBytes(arena.bytes)} in ${arena.file}`]] : []),
    [
      `Jobs that fit in ${formatBytes(memoryBytes)}`,
      `${formatCount(jobs)}${jobs === peaks.length ? ' or more' : ''}`,
    ],
  ];
  return [{ kind: 'facts', title: 'Memory', facts }];
}

/** The passes and counters of the slowest functions that the session's focus names. Empty without a focus. */
export async function focusBlocks(reader: SessionReader): Promise<Block[]> {
  const { focus } = reader.manifest.options;
  const blocks: Block[] = [];
  const functions = focus ? await focusedFunctions(reader, focus) : [];
  for (const { unit, symbol, function: name, file } of functions.slice(0, FOCUSED_SHOWN)) {
    const subject = `${shorten(name, LONGEST_SUBJECT)} in ${file}`;
    blocks.push(
      ...(await tableBlock(reader, `Passes on ${subject}`, { table: 'timers', unit, symbol }, TOP_ROWS)),
      ...(await tableBlock(
        reader,
        `Counters of ${subject}`,
        { table: 'functionCounters', unit, symbol },
        FOCUSED_COUNTERS,
      )),
    );
  }
  return blocks;
}

export async function flameBlock(
  reader: SessionReader,
  title: string,
  source: Partial<FlameSource>,
): Promise<Block[]> {
  const slice = await wholeFlame(reader, flameSourceSchema.parse({ layout: 'merged', ...source }));
  return slice.extent > 0 ? [{ kind: 'flame', title, slice }] : [];
}

async function pictures(reader: SessionReader): Promise<Block[]> {
  const chart = async (
    title: string,
    table: TableId,
    name: string,
    value: string,
    colour: string,
  ): Promise<Block[]> => {
    const { rows } = await tablePage(reader, { table, offset: 0, limit: TOP_ROWS });
    const bars = rows
      .filter((row) => Number(row[value]) > 0)
      .map((row) => ({
        label: name === 'function' ? ownNameFirst(String(row[name])) : String(row[name]),
        value: Number(row[value]),
        text: formatDuration(Number(row[value])),
        colour: String(row.category ?? colour),
      }));
    return bars.length > 0 ? [{ kind: 'bars', title, bars }] : [];
  };
  const isBusy = wasBusy(reader.manifest);
  const measure = await passMeasure(reader);
  const lanes = sharesLanes(reader.manifest)
    ? []
    : (await laneBars(reader)).filter(({ startUs }) => startUs !== null);
  return [
    ...(await chart(
      `${isBusy ? 'CPU' : 'Wall'} time by file`,
      'files',
      'file',
      isBusy ? 'cpu_us' : 'wall_us',
      'file',
    )),
    ...(await chart(
      `${measure === 'self_us' ? 'Self' : 'Total'} time by pass`,
      'passes',
      'name',
      measure,
      'pass',
    )),
    ...(await chart('Time by function', 'functions', 'function', 'total_us', 'function')),
    ...(lanes.length > 1 ? [{ kind: 'lanes' as const, title: 'Job slots over time', bars: lanes }] : []),
    ...(await flameBlock(reader, 'Pass time, merged over all files', {})),
  ];
}

/** A path's first steps are mostly its shortest, so the longest are kept, in their order. */
async function criticalBlock(reader: SessionReader, title: string, limit: number): Promise<TableBlock[]> {
  const found = await tableBlock(reader, title, { table: 'critical', sort: descending('wall_us') }, limit);
  return found.map((block) => ({
    ...block,
    title: block.rowCount > block.rows.length ? `${title}: its longest steps` : title,
    rows: block.rows.toSorted((a, b) => Number(a.place) - Number(b.place)),
  }));
}

async function sectionBlocks(reader: SessionReader, { rows, totals }: Extent): Promise<Block[]> {
  const blocks: Block[] = [];
  for (const { table, title, needs, isData } of SECTIONS) {
    if (table === 'holdUps' && (knowsEdges(reader.manifest) || !hasOwnOrder(reader.manifest))) continue;
    if (isData || (needs && !reader.manifest.tables[needs])) continue;
    const limit = table === 'statTotals' ? totals : rows;
    const found = await (table === 'critical'
      ? criticalBlock(reader, title, limit)
      : tableBlock(reader, title, { table, counters: SHOWN_COUNTERS }, limit));
    blocks.push(...found.filter(({ columns }) => columns.length > 1));
  }
  return blocks;
}

export async function sessionDocument(reader: SessionReader, extent: Extent): Promise<Document> {
  // DuckDB plans a query on one thread, so the small ones run beside the large.
  const [summary, profile, found, tables] = await Promise.all([
    summarise(reader),
    compilerProfile(reader),
    findings(reader),
    sectionBlocks(reader, extent),
  ]);
  const { name, userNotes, notes } = summary.manifest;
  const blocks: Block[] = [
    { kind: 'facts', facts: summaryFacts(summary) },
    ...listBlock('Not the whole build', gapNotes(summary.manifest).map(noteText)),
    ...(userNotes ? [{ kind: 'verbatim' as const, text: userNotes }] : []),
    ...listBlock(
      'Findings',
      found.map(({ title, evidence, advice }) => `${title}. ${evidence} ${advice}`),
    ),
    ...(extent.hasPictures ? await pictures(reader) : []),
    ...(await focusBlocks(reader)),
    ...(await predictedBlocks(reader)),
    ...(await memoryBlocks(reader)),
    ...tables,
    ...summary.failures.map(({ file, message }): Block => ({
      kind: 'verbatim',
      title: `Failed: ${file}`,
      text: message,
    })),
    ...listBlock('Notes', [
      ...notes.filter(({ missesUnits }) => !missesUnits).map(noteText),
      ...(profile ? [`The compiler's profile has ${profileSentence(profile)}`] : []),
    ]),
  ];
  return { title: `${name}: where the compiler's time went`, blocks };
}
