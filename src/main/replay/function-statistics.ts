import { shorten } from '../../shared/quantities';
import { plainSymbol } from '../toolchains/clang/event-names';
import { SIMPLIFICATIONS } from '../toolchains/clang/statistics';
import { runLlvm } from '../toolchains/embedded/llvm-runtime';
import { LiveStatistic } from './live-statistic';
import { type Announcement, ANNOUNCE_PASSES, readAnnouncement } from './pipeline';

export interface FunctionStatistics {
  /** NewGVN's most sweeps on each function. */
  rounds: Map<string, number>;
  simplified: Map<string, number>;
}

/** LLVM counts for the whole file. This reads its statistics between passes, which splits them by function. */
class Splitter implements FunctionStatistics {
  readonly rounds = new Map<string, number>();
  readonly simplified = new Map<string, number>();
  private readonly maximum: LiveStatistic;
  private readonly simplifications: LiveStatistic[];
  private running: Announcement | undefined;
  private fileMaximum = 0;
  private simplifiedSoFar = 0;

  constructor(memory: WebAssembly.Memory) {
    this.maximum = LiveStatistic.find(memory, 'newgvn', 'NumGVNMaxIterations');
    this.simplifications = SIMPLIFICATIONS.map((name) => LiveStatistic.find(memory, 'instcombine', name));
  }

  /** A pass has ended when the next is announced. The running maximum is zeroed for NewGVN, and then put back. */
  next(announcement: Announcement): void {
    const symbol = plainSymbol(this.running?.subject ?? '');
    if (this.running?.pass === 'newgvn') {
      this.rounds.set(symbol, Math.max(this.rounds.get(symbol) ?? 0, this.maximum.value));
      this.maximum.value = this.fileMaximum = Math.max(this.fileMaximum, this.maximum.value);
    } else if (this.running?.pass === 'instcombine') {
      const total = this.simplifications.reduce((sum, { value }) => sum + value, 0);
      this.simplified.set(symbol, (this.simplified.get(symbol) ?? 0) + total - this.simplifiedSoFar);
      this.simplifiedSoFar = total;
    }
    this.running = announcement;
    if (announcement.pass === 'newgvn') this.maximum.value = 0;
  }
}

/** The first pass of the pipeline's second half, which never runs NewGVN. */
const AFTER_SIMPLIFYING = 'elim-avail-extern';

/** Runs the embedded clang, and throws its message if it fails. With `onlyRounds` it stops once those are known. */
export async function runByFunction(
  args: readonly string[],
  { onlyRounds = false } = {},
): Promise<FunctionStatistics> {
  let hasStopped = false;
  let splitter: Splitter | undefined;
  let message = '';
  let unfinished = '';
  const decoder = new TextDecoder();
  const { failure } = await runLlvm(['clang', ...args, ...ANNOUNCE_PASSES], {
    onOutput(bytes, memory) {
      const lines = (unfinished + decoder.decode(bytes, { stream: true })).split('\n');
      unfinished = lines.pop() ?? '';
      for (const line of lines) {
        const announcement = readAnnouncement(line);
        if (announcement) (splitter ??= new Splitter(memory)).next(announcement);
        else if (/Assertion failed|error:|LLVM ERROR|UNREACHABLE/.test(line)) message ||= line;
        // WebAssembly can be left only by an exception.
        if ((hasStopped = onlyRounds && announcement?.pass === AFTER_SIMPLIFYING)) throw new Error('stopped');
      }
    },
  });
  if (failure !== null && !hasStopped) throw new Error(shorten(message, 200) || failure);
  return {
    rounds: splitter?.rounds ?? new Map<string, number>(),
    simplified: splitter?.simplified ?? new Map<string, number>(),
  };
}
