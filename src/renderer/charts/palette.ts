import { type FlameSlice, type Frame, frameChange } from '../../shared/flames';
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
  'category-slower',
  'category-faster',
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

/** A frame of a differential flame has the colour of its change, and any other that of its category. */
export function fillOf(palette: Palette, frame: Frame, { widthsOf }: FlameSlice): string {
  if (!widthsOf) return palette.categories[frame.category];
  const change = frameChange(frame, widthsOf);
  return `color-mix(in srgb, ${palette[change > 0 ? 'category-slower' : 'category-faster']} ${Math.abs(change) * 100}%, ${palette.categories.other})`;
}
