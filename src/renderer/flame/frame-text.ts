import type { Frame } from '../../shared/flames';
import { ownNameFirst } from '../../shared/function-names';
import { plural } from '../../shared/quantities';
import { type Selection, selectionOf } from '../../shared/selection';
import { templateFamily } from '../../shared/template-names';
import { fileName } from '../../shared/unit-names';

const MOST_NAMES_KEPT = 20_000;
const leadingNames = new Map<string, string>();

/** Every repaint asks again. */
function leadingName(name: string): string {
  if (leadingNames.size > MOST_NAMES_KEPT) leadingNames.clear();
  if (!leadingNames.has(name)) leadingNames.set(name, ownNameFirst(name));
  return leadingNames.get(name)!;
}

export function frameLabel({ name, category, detail, function: owner }: Frame): string {
  if (category === 'include') return fileName(detail ?? name);
  if (category === 'file') return detail ? `${fileName(name)} (${detail})` : fileName(name);
  if (category === 'function') return leadingName(name);
  const subject = owner ? leadingName(owner) : detail;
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

/** A pass on a function stands for the function, and an include or an instantiation for what it works on. */
export function selectionOfFrame({
  key,
  category,
  name,
  unit,
  symbol,
  detail,
  bundled,
}: Frame): Selection | null {
  if (bundled) return null;
  if (detail && category === 'include') return { kind: 'header', header: detail };
  if (detail && category === 'template') return { kind: 'template', template: detail };
  return selectionOf({ key, category, name, symbol, unit: symbol || category === 'file' ? unit : null });
}

export function showsSelection(frame: Frame, selection: Selection | null): boolean {
  if (frame.bundled || !selection) return false;
  const isFile = frame.category === 'file';
  switch (selection.kind) {
    case 'file':
      return isFile && frame.unit === selection.unit;
    case 'function':
      return frame.unit === selection.unit && (isFile || frame.symbol === selection.symbol);
    case 'pass':
      return !isFile && frame.name === selection.name;
    case 'header':
      return frame.detail === selection.header;
    case 'template':
      return (
        frame.category === 'template' &&
        Boolean(frame.detail) &&
        [frame.detail, templateFamily(frame.detail!)].includes(selection.template)
      );
    case 'range':
      return false;
  }
}
