import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Note } from '../../../shared/manifest';
import { displayPath, pathWithin } from '../../platform/files';
import { memoise } from '../../platform/memoise';
import { RowBatch } from '../../session/row-batch';
import type { SessionWriter } from '../../session/session-writer';
import { isCompiled, type Product, withoutRecorded } from './build-products';

const UNSEEN =
  'A compiler runs unseen in a container, in a build server, on another machine, or if a program other than a shell, env, Python or a build tool clears its environment. ' +
  'Let the build pass on LD_AUDIT and the PASSLIGHT_ variables, or have it write a compile_commands.json and record its folder.';

const UP_TO_DATE =
  'No compiler was seen to run, so there is no session. If the build was up to date, clean it first: make clean, ninja -t clean, cargo clean. Only clang, gcc and rustc are known as compilers.';

const NOTES = {
  unseen: {
    topic: 'project',
    missesUnits: true,
    text: `Some objects were written by compilers that were not recorded. ${UNSEEN}`,
  },
  assembled: {
    topic: 'project',
    text: 'Some objects were written by other programs, such as an assembler or a compiler in a pipe, which give no timers.',
  },
  upToDate: {
    topic: 'project',
    text: 'The build left some objects as they were, so they are not in the session. Clean first to record them all.',
  },
  lost: {
    topic: 'project',
    missesUnits: true,
    text: 'Some files were built just before the recording stopped, or before it was resumed, and are not in the session. Delete them and resume again.',
  },
} satisfies Record<string, Note>;

/** With a choice of files, a product that no unit wrote may just not have been chosen. */
export const PERHAPS_LOST: Note = {
  topic: 'project',
  missesUnits: true,
  text: 'What the build finished in the last seconds before it was stopped is missing, unless it was built again on resuming.',
};

/** The products of a build that no unit of its session wrote, by their cause. */
export type Gaps = Record<keyof typeof NOTES, Product[]>;

interface Circumstances {
  root: string;
  /** It differs from `startMs` where the recording was resumed. */
  firstStartMs: number;
  startMs: number;
  rewritten: ReadonlySet<string>;
  piped: ReadonlySet<string>;
}

export async function findGaps(
  products: readonly Product[],
  recorded: ReadonlyMap<string, string | null>,
  { root, firstStartMs, startMs, rewritten, piped }: Circumstances,
): Promise<Gaps> {
  const gaps: Gaps = { unseen: [], assembled: [], lost: [], upToDate: [] };
  const fresh: Product[] = [];
  for (const product of products.filter(({ kind, path }) => kind !== 'archive' && !recorded.has(path))) {
    if (product.modifiedMs < firstStartMs) gaps.upToDate.push(product);
    // A program that the build wrote unseen may be a stripped copy, or another language's.
    else if (product.modifiedMs < startMs || product.kind === 'object') fresh.push(product);
  }
  for (const product of await withoutRecorded(fresh, recorded)) {
    const cause = product.modifiedMs < startMs ? 'lost' : 'unseen';
    if (piped.has(product.path) || !(await isCompiled(product))) gaps.assembled.push(product);
    else if (!rewritten.has(product.path)) gaps[cause].push(product);
  }
  return { ...gaps, upToDate: ofThisBuild(gaps.upToDate, root, [...recorded.keys()]) };
}

/** Cargo marks each profile's folder. */
const BUILD_FOLDER_MARKS = ['.cargo-lock', 'CMakeCache.txt', 'build.ninja'];

/** Leaves out those in the folder of another build, such as a debug build beside a release build. */
function ofThisBuild(products: readonly Product[], root: string, outputs: readonly string[]): Product[] {
  const outermost: (folder: string) => string = memoise((folder) => {
    if (pathWithin(root, folder) === null) return '';
    const isMarked = (): boolean => BUILD_FOLDER_MARKS.some((mark) => existsSync(join(folder, mark)));
    return (folder !== root && outermost(dirname(folder))) || (isMarked() ? folder : '');
  });
  const own = new Set(['', ...outputs.map((path) => outermost(dirname(path)))]);
  return products.filter(({ path }) => own.has(outermost(dirname(path))));
}

export async function storeGaps(writer: SessionWriter, root: string, gaps: Gaps): Promise<void> {
  for (const cause of ['unseen', 'assembled', 'lost', 'upToDate'] as const) {
    // A resumed recording may have made up for them.
    writer.dropNotes(({ text }) => text === NOTES[cause].text);
    for (const { path, kind } of gaps[cause])
      if (cause !== 'upToDate' || kind === 'object') writer.note(NOTES[cause], displayPath(root, path));
  }
  const batch = new RowBatch();
  for (const { path } of gaps.upToDate) batch.add('up_to_date', { output: displayPath(root, path) });
  await writer.commit(batch.pack(), (units) => (units.planned += gaps.unseen.length + gaps.lost.length));
}

export function whyNoSession(gaps: Gaps | null, status: number): string {
  if (gaps?.unseen.length)
    return `The build wrote objects, but no compiler was seen, so there is no session. ${UNSEEN}`;
  if (status !== 0)
    return `The build ended with status ${status} before any compiler was seen, so there is no session.`;
  return gaps
    ? `${UP_TO_DATE} ${UNSEEN}`
    : 'The build compiled none of the chosen files, so there is no session.';
}
