import { PAUSE_EVENTS } from '../../../shared/vocabulary';
import { NO_DETAIL, type Trace } from '../../formats/trace';
import type { StringPool } from '../../kernels/string-pool';
import { labelEvents, type Labelling, type Nesting, ROLE } from '../../kernels/timelines';
import type { Label } from '../../session/timeline';
import { type Dialect, LEGACY_PASS_EVENTS, PHASE_EVENTS, runsLoopPasses, worksOnModule } from './event-names';

/** All that follows from an event's name and the names around it. */
interface Role {
  label: Label;
  flags: number;
  inLoop: boolean;
  /** The roles of the events inside it, by name and pass. */
  inner: Map<number | string, Role>;
}

/** The roles that a dialect has given so far to the names in a pool. */
class Roles {
  private readonly outermost = new Map<number | string, Role>();
  private readonly labels = new Map<string, Label>();

  constructor(
    private readonly strings: StringPool,
    private readonly dialect: Dialect,
  ) {}

  of(outer: Role | undefined, name: number, pass: number): Role {
    const known = outer?.inner ?? this.outermost;
    const key = pass === NO_DETAIL ? name : `${name} ${pass}`;
    let role = known.get(key);
    if (!role) known.set(key, (role = this.newRole(outer, this.strings.text(name), pass)));
    return role;
  }

  private newRole(outer: Role | undefined, name: string, pass: number): Role {
    const around = outer?.label ?? null;
    const phase = PAUSE_EVENTS.includes(name) ? null : this.dialect.phaseOf(name, around);
    const inLoop = outer !== undefined && (outer.inLoop || runsLoopPasses(outer.label.name));
    const onIr = phase === 'optimizer' || phase === 'backend' || phase === 'optimizer_and_backend';

    let flags = onIr ? ROLE.onIr : 0;
    if (onIr && !inLoop && pass === NO_DETAIL) {
      // The outermost pass works on the module, which has the name of its file or codegen unit.
      const isOutermost =
        around?.phase !== phase || PHASE_EVENTS.has(around.name) || around.name === 'Backend';
      flags |= isOutermost && worksOnModule(name) ? ROLE.namesModule : ROLE.namesFunction;
      if (name === 'OptFunction') flags |= ROLE.mayNameAsSource;
    }
    const label = this.labelOf(pass === NO_DETAIL ? name : this.strings.text(pass), phase);
    return { label, flags, inLoop, inner: new Map() };
  }

  private labelOf(name: string, phase: Label['phase']): Label {
    let label = this.labels.get(`${phase} ${name}`);
    if (!label)
      this.labels.set(
        `${phase} ${name}`,
        (label = { name, category: this.dialect.categoryOf(name, phase), phase }),
      );
    return label;
  }
}

const rolesByPool = new WeakMap<StringPool, Map<Dialect, Roles>>();

/** Gives the events of a trace their labels and their functions. */
export function labelTrace(
  trace: Trace,
  nesting: Nesting,
  dialect: Dialect,
): Labelling & { labels: Label[] } {
  const byDialect = rolesByPool.get(trace.strings) ?? new Map<Dialect, Roles>();
  const known = byDialect.get(dialect) ?? new Roles(trace.strings, dialect);
  rolesByPool.set(trace.strings, byDialect.set(dialect, known));

  const roles: Role[] = [];
  const numbers = new Map<Label, number>();
  const passEvents = LEGACY_PASS_EVENTS.map((name) => trace.strings.idOf(name));
  const { label, functionId, symbols } = labelEvents(trace, nesting, passEvents, (outer, name, pass) => {
    const role = known.of(outer < 0 ? undefined : roles[outer], name, pass);
    roles.push(role);
    if (!numbers.has(role.label)) numbers.set(role.label, numbers.size);
    return { label: numbers.get(role.label)!, flags: role.flags };
  });
  return { label, functionId, symbols, labels: [...numbers.keys()] };
}
