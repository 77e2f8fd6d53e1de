import * as z from 'zod';
import type { InvestigationStatus } from './investigation';
import { formatChange, formatDuration, formatShare, plural } from './quantities';

export const EXPERIMENT_KINDS = ['pch', 'unity', 'includes', 'extern-templates', 'link', 'cargo'] as const;
export type ExperimentKind = (typeof EXPERIMENT_KINDS)[number];

/** What a change may cost beside build time. None is tried unless the user allows it. */
export const TRADES = ['debugging', 'speed'] as const;
export type Trade = (typeof TRADES)[number];

export const improveOptionsSchema = z.object({
  budgetMinutes: z.number().positive().max(10_000),
  /** With none, every kind that promises a gain is tried. */
  kinds: z.array(z.enum(EXPERIMENT_KINDS)),
  trades: z.array(z.enum(TRADES)),
  /** A shell command that must pass in the changed copy. */
  check: z.string(),
});
export type ImproveOptions = z.infer<typeof improveOptionsSchema>;

export const DEFAULT_IMPROVE: ImproveOptions = { budgetMinutes: 10, kinds: [], trades: [], check: '' };

export const STATUS_LABELS = {
  waiting: 'Waiting',
  running: 'Running',
  kept: 'Kept',
  'no-gain': 'No gain',
  broke: 'Broke',
  'not-tried': 'Not tried',
};

export interface ExperimentResult {
  kind: ExperimentKind;
  title: string;
  status: keyof typeof STATUS_LABELS;
  /** Of the change alone. */
  estimatedUs: number | null;
  /** Measured on top of the changes that were kept before it. */
  savedUs: number | null;
  reason: string;
}

export interface BuildCost {
  cpuUs: number;
  wallUs: number;
  /** Of the largest process. */
  peakBytes: number;
}

export interface Improvement extends InvestigationStatus {
  kind: 'improve';
  /** Where the results are saved. */
  folder: string;
  /** How the project was built. */
  build: string;
  experiments: ExperimentResult[];
  before: BuildCost | null;
  after: BuildCost | null;
  /** The pairs of builds that the two are the means of. */
  pairs: number;
  /** Half the width of the interval of each difference. */
  margins: Pick<BuildCost, 'cpuUs' | 'wallUs'> | null;
  rebuild: { file: string; beforeUs: number; afterUs: number } | null;
  patch: { file: string; text: string } | null;
  /** For a build system that gets no patch. */
  instructions: string[];
  verified: string[];
  unverified: string[];
}

/** Why an experiment that was to be tried was not. */
export const OUT_OF_TIME = 'The time budget was spent.';
export const CANCELLED = 'It was cancelled.';

export function improvementHeadline({ before, after, experiments, margins, pairs }: Improvement): string {
  if (!before || !after) return 'No build finished, so nothing was measured.';
  if (!experiments.some(({ status }) => status === 'kept'))
    return experiments.some(({ reason }) => reason.startsWith(OUT_OF_TIME) || reason.startsWith(CANCELLED))
      ? 'It stopped before it had tried every change, and had kept none.'
      : 'Nothing worth changing was found.';
  const savedUs = before.cpuUs - after.cpuUs;
  const certainty = margins
    ? `± ${formatDuration(margins.cpuUs)}, from ${plural(pairs, 'pair')} of builds`
    : 'from one build a side, with no interval';
  if (savedUs <= (margins?.cpuUs ?? 0))
    return `The gain is not proved yet. CPU time changed by ${formatChange(-savedUs / before.cpuUs)}: ${formatDuration(Math.abs(savedUs))} ${certainty}. A larger budget gives more builds.`;
  return `The build takes ${formatShare(savedUs / before.cpuUs)} less CPU time: ${formatDuration(savedUs)} ${certainty}.`;
}
