/** `large` is a count too long to read whole. `fraction`, `change` and `margin` are shares that keep small figures. */
export type Quantity =
  'us' | 'bytes' | 'count' | 'large' | 'share' | 'fraction' | 'change' | 'margin' | 'ratio';

const counts = new Intl.NumberFormat('en-US', { maximumFractionDigits: 2 });
const threeDigits = new Intl.NumberFormat('en-US', {
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
  useGrouping: false,
});

const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 5 });

export const formatCount = (count: number): string => counts.format(count);

export const plural = (count: number, noun: string, nouns = `${noun}s`): string =>
  `${formatCount(count)} ${count === 1 ? noun : nouns}`;

export function formatDuration(us: number): string {
  if (us < 999.5) return `${Math.round(us)} µs`;
  if (us < 999_500) return `${threeDigits.format(us / 1e3)} ms`;
  if (us < 99_950_000) return `${threeDigits.format(us / 1e6)} s`;
  return formatRoughDuration(us);
}

/** Whole seconds, for estimates and for clocks that tick on screen. */
export function formatRoughDuration(us: number): string {
  const seconds = Math.round(us / 1e6);
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  const minutes = Math.round(seconds / 60);
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 0) return `−${formatBytes(-bytes)}`;
  if (bytes < 1024) return `${Math.round(bytes)} B`;
  const power = Math.min(4, Math.floor(Math.log2(bytes) / 10));
  const scaled = bytes / 1024 ** power;
  return `${scaled < 1000 ? threeDigits.format(scaled) : Math.round(scaled)} ${'KMGT'.charAt(power - 1)}iB`;
}

export function formatShare(share: number): string {
  return share > 0 && share < 0.0005 ? '<0.1%' : `${(share * 100).toFixed(1)}%`;
}

function formatFraction(share: number): string {
  const percent = share * 100;
  if (percent > 0 && percent < 0.0005) return '<0.001%';
  return `${percent.toFixed(percent === 0 || percent >= 100 ? 0 : percent >= 10 ? 1 : percent >= 0.1 ? 2 : 3)}%`;
}

export const formatSigned = (value: number, quantity: Quantity): string =>
  `${value > 0 ? '+' : value < 0 ? '−' : ''}${formatQuantity(Math.abs(value), quantity)}`;

export const formatChange = (change: number): string => formatSigned(change, 'fraction');

const FORMATTERS: Record<Quantity, (value: number) => string> = {
  us: formatDuration,
  bytes: formatBytes,
  count: formatCount,
  large: (count) =>
    count < 1e6
      ? formatCount(Math.round(count))
      : compact.format(count).replace('B', 'G').replace(/[MGT]/, ' $&'),
  share: formatShare,
  fraction: formatFraction,
  change: formatChange,
  margin: (margin) => `±${formatFraction(margin)}`,
  ratio: (ratio) => `${ratio.toFixed(1)}×`,
};

export const formatQuantity = (value: number, quantity: Quantity): string => FORMATTERS[quantity](value);

export const shorten = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

export const formatSpread = ([leastUs, mostUs]: readonly [number, number]): string =>
  `${formatDuration(leastUs)} to ${formatDuration(mostUs)}`;
