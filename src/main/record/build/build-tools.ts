import { readMakeDatabase } from '../../formats/make-database';
import { type Call, ruleOf, takeMakeRules } from '../../platform/linux/interception';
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
  commands: MakeCommand[];
  make?: MakeRun;
}

/** Follows each run of make, Ninja and Cargo in a build, for what its own rules say. */
export class BuildTools {
  private readonly runs = new Map<Part, ToolRun>();
  private readonly scriptRuns: ScriptRun[] = [];

  constructor(
    private readonly root: string,
    private readonly scratch: string,
  ) {}

  /** Takes a command that a build tool starts. */
  add(part: Part, scope: Scope, call: Call): void {
    if (isBuildScript(call)) this.scriptRuns.push({ scope, env: call.env });
    if (!this.runs.has(part)) this.runs.set(part, { folder: call.directory, commands: [] });
    this.runs.get(part)!.commands.push({ scope, ...ruleOf(call) });
  }

  /** Reads the rules of the makes that ran in a command, for whose printing the command has waited. */
  end({ id, parts }: Scope): void {
    for (const part of parts) {
      const run = this.runs.get(part);
      const printed = run && takeMakeRules(this.scratch, id, part.parent!.pid);
      if (!printed) continue;
      part.calls.push({ ...jobFrom(0), span: printed.span, waits: [printed.span] });
      run.make = new MakeRun(run.folder, readMakeDatabase(printed.text), run.commands);
    }
  }

  rules(flow: FileFlow): Rules {
    const makers = new Map([
      ...[...this.runs.values()].flatMap(({ make }) => [...(make?.made ?? [])]),
      ...flow.makers(),
    ]);
    const all = [
      ...[...this.runs].map(
        ([part, { folder, make }]) =>
          make?.rules(makers) ?? ninjaRules(part, folder, (unit) => flow.writtenBy(unit)),
      ),
      cargoRules(this.scriptRuns, this.root),
    ];
    return {
      sequences: all.flatMap(({ sequences }) => sequences),
      recipes: all.flatMap(({ recipes }) => recipes),
      forced: all.flatMap(({ forced }) => forced),
      gates: all.flatMap(({ gates }) => gates),
      unbuilt: all.flatMap(({ unbuilt }) => unbuilt),
      unchanged: all.flatMap(({ unchanged = [] }) => unchanged),
    };
  }
}
