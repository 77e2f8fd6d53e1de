import type { LaneBar } from './recording-status';

/** A source that is compiled twice has its output after an arrow. */
const withoutOutput = (name: string): string => name.replace(/ -> .*/s, '');

/** A unit's name without its folder. A step that is named after its command has none. */
export const baseName = (name: string): string => withoutOutput(name).replace(/^[^/ ]*\/(.*\/)?/, '');

/** The last part of a path, or of a compile's or a link's name. */
export const fileName = (name: string): string => withoutOutput(name).split(/[/\\]/).at(-1)!;

export function barLabel({ file, label, kind }: LaneBar): string {
  const name = label ?? file;
  if (kind === 'other') return baseName(name);
  return (kind === 'link' ? 'Link ' : '') + fileName(name);
}
