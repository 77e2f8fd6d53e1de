import { shorten } from '../../../shared/quantities';
import { inShell } from '../../platform/programs';
import type { Built } from './builders/builder';
import type { Complaints } from './experiments/experiment';
import type { Sandbox } from './sandbox';
import { changedExports, exportsOf } from './symbols';

export interface Objection extends Complaints {
  reason: string;
}

const SHOWN_LINES = 20;
const CONTEXT = /^(In file included from|\s+from) |: (In |At )|required from/;
const ERROR = /\berror\b(\[\w+\])?:|undefined (reference|symbol)|multiple definition|^CMake Error|ERROR:/;

/** A batch reaches a file by another path, and an edit moves its lines. */
const warningIn = (line: string): string | null =>
  /\bwarning:/.test(line) && !/generated \d+ warning/.test(line)
    ? line
        .replace(/^.*\(\.text\S*\): |\S*\//g, '')
        .replace(/:\d+/g, '')
        .trim()
    : null;

/** The lines that `isComplaint` picks, each with the lines before it that say where the compiler was. */
function complaintsIn(log: string, isComplaint: (line: string) => boolean): string[] {
  const [complaints, context] = [new Array<string>(), new Array<string>()];
  for (const line of log.split('\n')) {
    if (isComplaint(line)) complaints.push(line, ...context.splice(0));
    else if (CONTEXT.test(line)) context.push(line);
    else context.length = 0;
  }
  return complaints;
}

/** A build that keeps going prints much after its first failure, so this starts there. */
export function failureIn({ log, root }: Pick<Built, 'log' | 'root'>): string {
  const text = log.replaceAll(`${root}/`, '');
  const lines = text.split('\n');
  const first = lines.findIndex((line) => ERROR.test(line) || /^FAILED: /.test(line));
  return first < 0
    ? lastLines(text, SHOWN_LINES)
    : lines
        .slice(first, first + SHOWN_LINES)
        .join('\n')
        .trim();
}

const lastLines = (log: string, count: number): string => log.trimEnd().split('\n').slice(-count).join('\n');

/** Holds a changed build to what the plain one did. */
export class Verifier {
  private constructor(
    private readonly warnings: ReadonlySet<string | null>,
    readonly exported: Map<string, Set<string>> | null,
    private readonly check: string,
    private readonly sandbox: Sandbox,
  ) {}

  static async of({ log, root, artefacts }: Built, check: string, sandbox: Sandbox): Promise<Verifier> {
    return new Verifier(
      new Set([null, ...log.split('\n').map(warningIn)]),
      await exportsOf(root, artefacts),
      check,
      sandbox,
    );
  }

  async objectionTo(built: Built): Promise<Objection | null> {
    const { log, failure, root, artefacts } = built;
    const brief = (line: string): string => shorten(line.replaceAll(`${root}/`, '').trim(), 300);
    const lines = complaintsIn(
      log,
      (line) => (failure !== null && ERROR.test(line)) || !this.warnings.has(warningIn(line)),
    );
    if (failure !== null) {
      const error = lines.find((line) => ERROR.test(line)) ?? `${failure} ${lastLines(log, 1)}`;
      return { reason: `It does not build: ${brief(error)}`, lines: [...lines, error], symbols: [] };
    }
    if (lines[0]) return { reason: `It gives a new warning: ${brief(lines[0])}`, lines, symbols: [] };
    const changes =
      this.exported && changedExports(this.exported, (await exportsOf(root, artefacts)) ?? new Map());
    return changes?.[0]
      ? { reason: changes[0].reason, lines: [], symbols: changes.flatMap(({ symbol }) => symbol ?? []) }
      : null;
  }

  /** Why the user's check fails on a build, or null. */
  async checkFailure({ root }: Built): Promise<string | null> {
    if (!this.check) return null;
    const { failure, log } = await this.sandbox.run(inShell(this.check), root, {
      CARGO_TARGET_DIR: `${root}/target`,
    });
    return failure && `The check fails. ${failure} ${shorten(lastLines(log, 1), 200)}`.trim();
  }
}
