import { FRAME_CATEGORIES, type FrameCategory } from '../../shared/vocabulary';

const COLOURS = [
  'surface',
  'sunken',
  'border',
  'border-strong',
  'text',
  'muted',
  'accent',
  'danger',
  'frame-text',
  'dark-frame-text',
] as const;

/** The theme's variables as plain values, for canvases, which cannot read CSS. */
export type Palette = Record<(typeof COLOURS)[number] | 'font', string> & {
  categories: Record<FrameCategory, string>;
};

export function readPalette(): Palette {
  const style = getComputedStyle(document.documentElement);
  const read = (names: readonly string[], prefix = ''): Record<string, string> =>
    Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${prefix}${name}`)]));
  return { ...read([...COLOURS, 'font']), categories: read(FRAME_CATEGORIES, 'category-') } as Palette;
}

export const textOn = (palette: Palette, category: FrameCategory): string =>
  palette[category === 'file' || category === 'function' ? 'dark-frame-text' : 'frame-text'];
