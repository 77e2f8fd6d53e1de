import * as z from 'zod';
import { SESSION_VIEWS } from '../../shared/commands';
import { GEOMEAN_PARTS } from '../../shared/comparison';
import { flameOptionsSchema, rangeSchema } from '../../shared/flames';
import { selectionSchema } from '../../shared/selection';

const NO_OPTIONS = flameOptionsSchema.parse({});

/** A field that an older or newer page wrote differently falls back to its default, and the rest hold. */
const placeSchema = z.object({
  page: z.enum(['home', 'project', 'recording', 'session']).catch('home'),
  /** The project's or the session's folder. */
  path: z.string().catch(''),
  view: z.enum(SESSION_VIEWS).catch('overview'),
  /** The choice among a view's own tabs. */
  tab: z.string().catch(''),
  filter: z.string().catch(''),
  sql: z.string().catch(''),
  /** The session to compare with, or to record again, and what is compared or charted. */
  base: z.string().catch(''),
  metric: z.string().catch(''),
  geomeanBy: z.enum(GEOMEAN_PARTS).nullable().catch(null),
  /** The compiler's function whose callers and callees are shown. */
  pivot: z.string().catch(''),
  selected: selectionSchema.nullable().catch(null),
  flame: flameOptionsSchema.catch(NO_OPTIONS),
  /** The part of the flame that is in view, or null for all of it. */
  range: rangeSchema.nullable().catch(null),
  /** All else that the user has chosen, such as each table's sort, by the names given to `usePlaced`. */
  choices: z.record(z.string(), z.unknown()).catch({}),
});
export type Place = z.infer<typeof placeSchema>;

const NOWHERE = placeSchema.parse({});

function parseField(name: string, text: string): unknown {
  try {
    return typeof NOWHERE[name as keyof Place] === 'string' ? text : JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const readPlace = (address: string): Place =>
  placeSchema.parse(
    Object.fromEntries(
      [...new URLSearchParams(address)].map(([name, text]) => [name, parseField(name, text)]),
    ),
  );

export function writePlace(place: Partial<Place>): string {
  const fields = Object.entries(place)
    .filter(
      ([name, value]) =>
        value !== undefined && JSON.stringify(value) !== JSON.stringify(NOWHERE[name as keyof Place]),
    )
    .map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]);
  return new URLSearchParams(fields).toString();
}
