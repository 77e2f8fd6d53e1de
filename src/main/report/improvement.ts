import { quote } from 'shlex';
import {
  type BuildCost,
  type Improvement,
  improvementHeadline,
  STATUS_LABELS,
} from '../../shared/improvement';
import { formatBytes, formatChange, formatDuration } from '../../shared/quantities';
import { grid, printable } from './text-grid';

export function improvementText(improvement: Improvement): string {
  const { before, after, rebuild, experiments, patch, instructions, verified, unverified, folder, build } =
    improvement;
  const row = (label: string, was: number, is: number, format = formatDuration): string[] => [
    label,
    format(was),
    format(is),
    formatChange(is / was - 1),
  ];
  const figures =
    before && after && experiments.some(({ status }) => status === 'kept')
      ? [
          ['', 'Before', 'After', ''],
          row('CPU time', before.cpuUs, after.cpuUs),
          row('Elapsed', before.wallUs, after.wallUs),
          row('Largest process', before.peakBytes, after.peakBytes, formatBytes),
          ...(rebuild ? [row(`Rebuild after ${rebuild.file}`, rebuild.beforeUs, rebuild.afterUs)] : []),
        ]
      : [];
  const list = (title: string, items: readonly string[]): string =>
    items.length > 0 ? `${title}\n${items.map((item) => printable(`  ${item}`)).join('\n')}\n` : '';
  const tried = experiments.flatMap(({ kind, title, status, savedUs, estimatedUs, reason }) => {
    const saving =
      status === 'kept'
        ? `, saves ${formatDuration(savedUs!)}${estimatedUs ? ` (estimated alone: ${formatDuration(estimatedUs)})` : ''}`
        : '';
    return [
      `${STATUS_LABELS[status].padEnd(11)}${kind}: ${title}${saving}`,
      ...(reason ? [' '.repeat(11) + reason] : []),
    ];
  });
  return [
    printable(`${improvementHeadline(improvement)}\nBuilt with: ${build}\n`),
    figures.length > 0 ? grid(figures) : '',
    list('Experiments', tried),
    list('Verified', verified),
    list('Not verified', unverified),
    list(`To add by hand, with the files in ${folder}`, instructions),
    list(printable(`To apply it, in ${improvement.root}`), patch ? [`git apply ${quote(patch.file)}`] : []),
  ]
    .filter(Boolean)
    .join('\n');
}

export function improvementJson(improvement: Improvement): string {
  const {
    before,
    after,
    margins,
    pairs,
    rebuild,
    patch,
    experiments,
    instructions,
    verified,
    unverified,
    build,
  } = improvement;
  const side = (cost: BuildCost | null, rebuildUs?: number): object => ({
    cpu_us: cost?.cpuUs ?? null,
    wall_us: cost?.wallUs ?? null,
    peak_rss_bytes: cost?.peakBytes ?? null,
    rebuild_us: rebuildUs ?? null,
  });
  return `${JSON.stringify({
    before: side(before, rebuild?.beforeUs),
    after: side(after, rebuild?.afterUs),
    margin: margins && { cpu_us: margins.cpuUs, wall_us: margins.wallUs },
    pairs,
    touched: rebuild?.file ?? null,
    patch: patch?.file ?? null,
    experiments: experiments.map(({ savedUs, estimatedUs, ...rest }) => ({
      ...rest,
      saved_cpu_us: savedUs,
      estimated_cpu_us: estimatedUs && Math.round(estimatedUs),
    })),
    ...{ build, instructions, verified, unverified },
  })}\n`;
}
