import { setTimeout } from 'node:timers/promises';
import { MultiBar, Presets } from 'cli-progress';
import { formatRoughDuration } from '../../shared/quantities';
import { hasOverview, type RecordingStatus, STAGE_LABELS } from '../../shared/recording-status';
import type { ImportStatus } from '../../shared/results';
import type { Recording } from '../jobs/recording';
import { printable } from '../report/text-grid';
import { say } from './terminal';

const REFRESH_MS = 200;
const LOG_INTERVAL_US = 2e6;
const QUIET_US = 1e6;
/** With less than this left, the summary comes soon enough. */
const WORTH_AN_OVERVIEW_US = 5e6;
const BUILD_STAGES = ['preparing', 'building', 'reading'];

function describe({ stage, stepsDone, stepsTotal, remainingUs }: RecordingStatus): string {
  const steps = stepsTotal > 0 ? `, ${stepsDone}/${stepsTotal} steps` : '';
  const left = remainingUs ? `, about ${formatRoughDuration(Math.max(1e6, remainingUs))} left` : '';
  return STAGE_LABELS[stage] + steps + left;
}

interface State {
  stage: string;
  stepsDone: number;
  stepsTotal: number;
  elapsedUs: number;
}

interface Display {
  update(state: State, text: string): void;
  log(text: string): void;
  stop(): void;
}

function barDisplay(): Display {
  const bars = new MultiBar(
    { format: '{bar} {text}', barsize: 24, clearOnComplete: true, linewrap: true },
    Presets.shades_classic,
  );
  const bar = bars.create(1, 0, { text: '' });
  return {
    update: ({ stepsDone, stepsTotal }, text) => bar.update(stepsDone / Math.max(1, stepsTotal), { text }),
    log(text) {
      bars.log(`${text}\n`);
      bars.update();
    },
    stop: () => bars.stop(),
  };
}

/** For a log file: a line for each stage, and one every few seconds in which a step ended. */
function lineDisplay(): Display {
  let last: State | null = null;
  return {
    update(state, text) {
      const isDue =
        last && state.stepsDone > last.stepsDone && state.elapsedUs - last.elapsedUs >= LOG_INTERVAL_US;
      if (!isDue && state.stage === last?.stage) return;
      last = state;
      say(text);
    },
    log: say,
    stop: () => undefined,
  };
}

/** Most imports end at once, so nothing is shown for the first second. */
export async function showImport<T>(work: Promise<T>, status: () => ImportStatus): Promise<T> {
  const startMs = performance.now();
  let display: Display | undefined;
  const timer = setInterval(() => {
    const { done, total } = status();
    const elapsedUs = (performance.now() - startMs) * 1000;
    if (elapsedUs < QUIET_US || total < 2) return;
    display ??= process.stderr.isTTY ? barDisplay() : lineDisplay();
    display.update(
      { stage: 'importing', stepsDone: done, stepsTotal: total, elapsedUs },
      `Reading, ${done}/${total} files`,
    );
  }, REFRESH_MS);
  try {
    return await work;
  } finally {
    clearInterval(timer);
    display?.stop();
  }
}

interface Following {
  isBuild?: boolean;
  overviewOf: (session: string) => Promise<string>;
}

/** Follows the recording on stderr until it ends, showing each failure as it happens. */
export async function showProgress(
  recording: Recording,
  { isBuild = false, overviewOf }: Following,
): Promise<RecordingStatus> {
  let display = lineDisplay();
  // A build shows its own failures.
  let [failuresShown, warningsShown] = [isBuild ? Infinity : 0, 0];
  const showNews = (): RecordingStatus => {
    const status = recording.status();
    for (const { file, message } of status.failures.slice(failuresShown))
      display.log(printable(`Failed: ${file}\n${message}`));
    // A warning may be of what a failure led to.
    for (const warning of status.warnings.slice(warningsShown)) display.log(`Warning: ${warning}`);
    failuresShown = Math.max(failuresShown, status.failures.length);
    warningsShown = status.warnings.length;
    return status;
  };
  const showOverview = async (): Promise<void> => {
    const status = showNews();
    if (hasOverview(status) && (status.remainingUs ?? 0) > WORTH_AN_OVERVIEW_US)
      display.log(await overviewOf(status.session!));
  };
  let overview: Promise<void> | undefined;
  // Its failure is thrown below, and is none of the recording's.
  recording.beforeLaterStages(() => (overview = showOverview()).catch(() => undefined));
  const pause = async (): Promise<void> => {
    await Promise.race([recording.ended, setTimeout(REFRESH_MS)]);
    await overview;
  };

  // While it runs, a build has the terminal.
  while (isBuild && BUILD_STAGES.includes(showNews().stage)) await pause();
  // The second side of a build may yet run, and would write over a bar.
  if (process.stderr.isTTY && !(isBuild && recording.status().base)) display = barDisplay();
  for (;;) {
    const status = showNews();
    if (status.outcome !== null) {
      display.stop();
      return status;
    }
    display.update(status, describe(status));
    await pause();
  }
}
