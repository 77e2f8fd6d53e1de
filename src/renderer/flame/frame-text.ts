import { plural } from '../../shared/quantities';
import type { Frame } from '../../shared/results';

export function frameLabel({ name, category, detail, function: owner }: Frame): string {
  if (category === 'include') return detail?.split('/').at(-1) ?? name;
  const subject = owner ?? detail;
  if (!subject) return name;
  // Rows of templates and pass managers all have the same few names, so what they work on comes first.
  return category === 'template' || (category === 'group' && owner)
    ? `${subject} · ${name}`
    : `${name} · ${subject}`;
}

export const frameTitle = (frame: Frame): string =>
  frame.bundled && frame.count !== 1
    ? `${plural(frame.count ?? 0, 'short frame')}; zoom in to part them`
    : frame.name;

/** `search` is in lower case. */
export const matchesSearch = (frame: Frame, search: string): boolean =>
  [frame.name, frame.function, frame.detail].some((text) => text?.toLowerCase().includes(search));

export const isSameFrame = (a: Frame, b: Frame | null): boolean =>
  a.row === b?.row && a.startUs === b.startUs && a.name === b.name && a.bundled === b.bundled;
