import { NUM, type RowOf, STR } from '../../../shared/columns';
import { UserError } from '../../../shared/errors';
import { type FlameSource, quantityOfFlame } from '../../../shared/flames';
import { type Label, labelsOf, type Stack } from '../../analysis/flames/call-path';
import { type Branch, calleeTree, walk } from '../../analysis/flames/call-tree';
import { simplifiedStacks } from '../../analysis/flames/merged';
import { amongUnits, UNIT_NAMES } from '../../analysis/tables/sql';
import { VERSION } from '../../platform/installation';
import type { SessionReader } from '../../session/session-reader';
import { oneLine } from '../text-grid';

const SPEEDSCOPE_UNITS = { us: 'microseconds', bytes: 'bytes', large: 'none' };

async function weighedStacks(reader: SessionReader, source: FlameSource): Promise<Stack[]> {
  const { stacks } = await simplifiedStacks(reader, source);
  const weighed = stacks
    .map((stack) => ({ ...stack, self: Math.round(stack.self) }))
    .filter(({ self }) => self > 0);
  if (weighed.length === 0)
    throw new UserError('Nothing here has been timed, so there are no stacks to export.');
  return weighed;
}

/** A semicolon parts frames and a line break stacks, so neither can stay in a name. */
const foldedName = ({ name }: Label): string => oneLine(name.replaceAll(';', ','));

const byName = (siblings: Branch[]): Branch[] =>
  siblings.sort((a, b) => (a.label.name < b.label.name ? -1 : 1));

/** Every line spells a whole stack, so the lines can be far larger than the tree, and only one is held. */
export async function* folded(reader: SessionReader, source: FlameSource): AsyncGenerator<string> {
  const names: string[] = [];
  for (const trail of walk(calleeTree(await weighedStacks(reader, source), foldedName), byName)) {
    const { label, self } = trail.at(-1)!;
    names.length = trail.length - 1;
    names.push(foldedName(label));
    if (self) yield `${names.join(';')} ${self}\n`;
  }
}

const SPAN = { track: STR, name: STR, depth: NUM, from: NUM, to: NUM };

/** A profile for each thread. speedscope refuses events that are out of order, so each is held inside its parent. */
async function* timelines(
  spans: AsyncIterable<RowOf<typeof SPAN>>,
  frameOf: (name: string) => number,
): AsyncGenerator<string> {
  const open: { frame: number; to: number }[] = [];
  let [track, now, separator] = [null as string | null, 0, ''];
  const event = (type: 'O' | 'C', frame: number, at: number): string => {
    const text = `${separator}{"type":"${type}","frame":${frame},"at":${(now = Math.max(now, at))}}`;
    separator = ',';
    return text;
  };
  const closeFrom = (depth: number): string =>
    open
      .splice(depth)
      .reverse()
      .map(({ frame, to }) => event('C', frame, to))
      .join('');
  const end = (): string => (track === null ? '' : `${closeFrom(0)}],"endValue":${now}}`);

  for await (const span of spans) {
    if (span.track !== track) {
      yield `${end()},\n{"type":"evented","name":${JSON.stringify(span.track)},"unit":"microseconds","startValue":${span.from},"events":[`;
      [track, now, separator] = [span.track, span.from, ''];
    }
    const [closed, frame] = [closeFrom(span.depth), frameOf(span.name)];
    open.push({ frame, to: Math.min(span.to, open.at(-1)?.to ?? Infinity) });
    yield closed + event('O', frame, span.from);
  }
  yield end();
}

/** The first profile has the merged stacks, with every event. The timelines lack the short ones, as the window's do. */
export async function* speedscope(reader: SessionReader, source: FlameSource): AsyncGenerator<string> {
  const stacks = await weighedStacks(reader, source);
  const frames = new Map<string, number>();
  const frameOf = (name: string): number => frames.get(name) ?? frames.set(name, frames.size).size - 1;
  const merged = {
    type: 'sampled',
    name: 'Merged',
    unit: SPEEDSCOPE_UNITS[quantityOfFlame(source)],
    startValue: 0,
    endValue: stacks.reduce((sum, { self }) => sum + self, 0),
    weights: stacks.map(({ self }) => self),
  };
  const head = {
    $schema: 'https://www.speedscope.app/file-format-schema.json',
    exporter: `Passlight ${VERSION}`,
    name: reader.manifest.name,
  };
  yield `${JSON.stringify(head).slice(0, -1)},"profiles":[\n${JSON.stringify(merged).slice(0, -1)},"samples":[`;
  for (const [at, { path }] of stacks.entries())
    yield (at > 0 ? ',' : '') + JSON.stringify(labelsOf(path).map(({ name }) => frameOf(name)));
  yield ']}';
  if (!source.isOfCompiler && !source.base)
    yield* timelines(
      reader.stream(
        SPAN,
        `SELECT file || CASE WHEN thread > 0 THEN ', thread ' || (thread + 1) || coalesce(' (' || nullif(own_name, '') || ')', '') ELSE '' END AS track,
           concat_ws(' · ', name, coalesce(function, detail)) AS name, depth, start_us AS "from", start_us + dur_us AS "to"
         FROM spans JOIN (SELECT unit, file FROM ${UNIT_NAMES}) USING (unit)
         LEFT JOIN (SELECT unit, thread, name AS own_name FROM stored.threads) USING (unit, thread)
         WHERE start_us IS NOT NULL AND category <> 'include' AND ${amongUnits(source.units)} ORDER BY unit, thread, start_us, depth`,
      ),
      frameOf,
    );
  yield `\n],"shared":{"frames":[`;
  for (const [name, index] of frames) yield `${index > 0 ? ',' : ''}\n${JSON.stringify({ name })}`;
  yield '\n]}}\n';
}
