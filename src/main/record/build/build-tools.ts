import { readMakeDatabase } from '../../formats/make-database';
import { commandLineOf } from '../../platform/linux/command-line';
import { type Call, ruleOf, takeMakeRules } from '../../platform/linux/interception';
import { manifestIn } from '../../project/ninja-folder';
import { cargoRules, isBuildScript, type ScriptRun } from './cargo-rules';
import type { FileFlow } from './file-flow';
import { jobFrom } from './jobs';
import { type MakeCommand, MakeRun } from './make-rules';
import { ninjaRules } from './ninja-rules';
import type { Rules } from './rules';
import type { Part, Scope } from './scopes';

/** One run of a build tool. `folder` is where it ran its first command. */
interface ToolRun {
  folder: string;
  /** Ninja's, if it is not build.ninja. */
  manifest?: string;
  commands: MakeCommand[];
  /** The run of whose commands it is a part. */
  outer?: ToolRun;
  /** What the `-j` in its commands' `MAKEFLAGS` asks for. */
  jobs?: number;
  make?: MakeRun;
}

function jobCountIn(makeFlags = ''): number | undefined {
  const [, count] = /(?:^| )-j(\d*)(?= |$)/.exec(makeFlags.split(' -- ')[0]!) ?? [];
  return count === undefined ? undefined : Number(count || Infinity);
}

/** Whether it is a make that more jobs for the build would not reach. Below a make with one job, that cannot be told. */
function staysSerial({ outer, jobs }: ToolRun): boolean {
  if (!outer) return false;
  const isBelowMake = outer.commands.some(({ restarts }) => restarts !== undefined);
  return isBelowMake
    ? (jobs ?? 1) === 1 && ((outer.jobs ?? 1) > 1 || staysSerial(outer))
    : jobs === undefined;
}

/** Follows each run of make, Ninja and Cargo in a build, for what its own rules say. */
export class BuildTools {
  private readonly runs = new Map<Part, ToolRun>();
  private readonly runOf = new Map<Scope, ToolRun>();
  private readonly scriptRuns: ScriptRun[] = [];

  constructor(private readonly scratch: string) {}

  /** Takes a command that a build tool starts, inside the command `around`. */
  add(around: Scope, part: Part, scope: Scope, call: Call): void {
    if (isBuildScript(call)) this.scriptRuns.push({ scope, env: call.env, program: call.realPath });
    const run = this.runs.get(part) ?? {
      folder: call.directory,
      manifest: manifestIn(commandLineOf(call.parent.pid)),
      commands: [],
      outer: this.runOf.get(around),
    };
    run.commands.push({ scope, ...ruleOf(call) });
    run.jobs = jobCountIn(call.env.MAKEFLAGS) ?? run.jobs;
    this.runs.set(part, run);
    this.runOf.set(scope, run);
  }

  /** Reads the rules of the makes that ran in a command, for whose printing the command has waited. */
  end({ id, parts }: Scope): void {
    for (const part of parts) {
      const run = this.runs.get(part);
      const printed = run && takeMakeRules(this.scratch, id, part.parent!.pid);
      if (!printed) continue;
      part.calls.push({ ...jobFrom(0), span: printed.span, waits: [printed.span] });
      const { targets, isSerial } = readMakeDatabase(printed.text);
      run.make = new MakeRun(run.folder, { targets, isSerial: isSerial || staysSerial(run) }, run.commands);
    }
  }

  /** `withRules` has the runs whose rules say all of their order. */
  rules(flow: FileFlow): Rules & { withRules: Set<Part> } {
    const makers = new Map([
      ...[...this.runs.values()].flatMap(({ make }) => [...(make?.made ?? [])]),
      ...flow.makers(),
    ]);
    const runs = [...this.runs].map(([part, run]) => {
      const { make } = run;
      const rules = make?.rules(makers) ?? ninjaRules(part, run, (unit) => flow.writtenBy(unit));
      return { part, rules, isKnown: Boolean(make) || rules.recipes.length > 0 };
    });
    const all = [...runs.map(({ rules }) => rules), cargoRules(this.scriptRuns, makers)];
    return {
      withRules: new Set(runs.flatMap(({ part, isKnown }) => (isKnown ? part : []))),
      sequences: all.flatMap(({ sequences }) => sequences),
      recipes: all.flatMap(({ recipes }) => recipes),
      forced: all.flatMap(({ forced }) => forced),
      gates: all.flatMap(({ gates }) => gates),
      unbuilt: all.flatMap(({ unbuilt }) => unbuilt),
      unchanged: all.flatMap(({ unchanged = [] }) => unchanged),
    };
  }
}
