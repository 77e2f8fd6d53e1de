import type { MergeRule } from '../../shared/counter-catalogue';
import type {
  Category,
  CrateScope,
  MemoryMeasure,
  Origin,
  Phase,
  RemarkKind,
  StepOutcome,
  UnitKind,
  UnitStatus,
} from '../../shared/vocabulary';
import type { ColumnType } from '../kernels/parquet-columns';

const OWN_TABLES = {
  units: {
    unit: 'INTEGER',
    key: 'VARCHAR',
    run: 'INTEGER',
    project: 'VARCHAR',
    target: 'VARCHAR',
    file: 'VARCHAR',
    output: 'VARCHAR',
    host: 'VARCHAR',
    kind: 'VARCHAR',
    compiler: 'VARCHAR',
    command: 'VARCHAR',
    status: 'VARCHAR',
    lane: 'INTEGER',
    start_us: 'BIGINT',
    wall_us: 'BIGINT',
    cpu_us: 'BIGINT',
    peak_rss_bytes: 'BIGINT',
    object_bytes: 'BIGINT',
    instructions: 'BIGINT',
    message: 'VARCHAR',
    family: 'VARCHAR',
    // Shorter events are not in its timeline.
    granularity_us: 'BIGINT',
    // What it is shown as where its file says little, as with a crate.
    label: 'VARCHAR',
    // For a crate, Cargo's package with its version, and whether that is the workspace's or a dependency.
    package: 'VARCHAR',
    scope: 'VARCHAR',
    // The part of its peak memory that files back, such as the compiler's code.
    mapped_bytes: 'BIGINT',
  },
  // The unit `needs` makes the file, which this one reads. Without a file, only their order is fixed.
  // With `after_us`, this one can start that long into the other, as a crate can once it has its metadata.
  // `in_command` is 1 where one command ran the two in turn, so that neither runs again without the other. It is 0 where either may.
  edges: { unit: 'INTEGER', needs: 'INTEGER', file: 'VARCHAR', after_us: 'BIGINT', in_command: 'INTEGER' },
  // The files of the project and its build folder that a unit's timed run read.
  sources: { unit: 'INTEGER', file: 'VARCHAR' },
  // Where a build tool's rules differ from that: the files whose change runs a unit again though it reads none of them,
  declared: { unit: 'INTEGER', file: 'VARCHAR' },
  // and those that it reads to no such effect.
  undeclared: { unit: 'INTEGER', file: 'VARCHAR' },
  // For a file, how many targets that need it were up to date in the recording, and one of them.
  unbuilt: { file: 'VARCHAR', targets: 'INTEGER', example: 'VARCHAR' },
  // Of the units in one of Ninja's pools, at most `depth` run at once.
  pools: { unit: 'INTEGER', name: 'VARCHAR', depth: 'INTEGER' },
  // The units that run even where nothing has changed.
  forced: { unit: 'INTEGER' },
  // The compiles that no known build tool ran, so that nothing says when they run again.
  scripted: { unit: 'INTEGER' },
  // A job slot's time around a unit: whenever the unit runs, in every build, and before any step of a build can run.
  // `outside_us` is the part of `us` that lies in the margins.
  overheads: {
    unit: 'INTEGER',
    us: 'BIGINT',
    outside_us: 'BIGINT',
    every_build_us: 'BIGINT',
    lead_us: 'BIGINT',
  },
  // The CPU time of a crate's codegen threads, what that takes with enough job slots, and how many it had at least.
  codegen: { unit: 'INTEGER', us: 'BIGINT', shortest_us: 'BIGINT', jobs: 'INTEGER' },
  // For each run of a build, its time before its first unit and after its last.
  margins: { run: 'INTEGER', us: 'BIGINT' },
  // How many of a checkout's latest commits changed each header.
  churn: { project: 'VARCHAR', path: 'VARCHAR', commits: 'INTEGER' },
  // Symbols are long and repeat on every pass, so the two large tables point here.
  functions: {
    unit: 'INTEGER',
    function_id: 'INTEGER',
    symbol: 'VARCHAR',
    function: 'VARCHAR',
    optimizer_us: 'BIGINT',
    backend_us: 'BIGINT',
    // In place of the two above, where an imported report does not divide a function's time between them.
    whole_us: 'BIGINT',
  },
  spans: {
    unit: 'INTEGER',
    thread: 'INTEGER',
    depth: 'INTEGER',
    category: 'VARCHAR',
    name: 'VARCHAR',
    function_id: 'INTEGER',
    detail: 'VARCHAR',
    start_us: 'BIGINT',
    dur_us: 'BIGINT',
    self_us: 'BIGINT',
    memory_bytes: 'BIGINT',
  },
  pass_totals: {
    unit: 'INTEGER',
    thread: 'INTEGER',
    function_id: 'INTEGER',
    name: 'VARCHAR',
    category: 'VARCHAR',
    phase: 'VARCHAR',
    count: 'BIGINT',
    self_us: 'BIGINT',
    total_us: 'BIGINT',
    memory_bytes: 'BIGINT',
  },
  // The next five are sums made while recording, so that no overview scans the two tables above.
  unit_passes: {
    unit: 'INTEGER',
    name: 'VARCHAR',
    category: 'VARCHAR',
    phase: 'VARCHAR',
    count: 'BIGINT',
    self_us: 'BIGINT',
    total_us: 'BIGINT',
    memory_bytes: 'BIGINT',
  },
  unit_phases: { unit: 'INTEGER', phase: 'VARCHAR', dur_us: 'BIGINT' },
  // `path` is a hash of the names from the root down, so equal stacks of different units merge.
  call_paths: {
    unit: 'INTEGER',
    path: 'BIGINT',
    parent: 'BIGINT',
    name: 'VARCHAR',
    category: 'VARCHAR',
    count: 'BIGINT',
    self_us: 'BIGINT',
    total_us: 'BIGINT',
    memory_bytes: 'BIGINT',
  },
  // A parse inside another parse of the same header adds nothing to `total_us`.
  unit_headers: { unit: 'INTEGER', path: 'VARCHAR', count: 'BIGINT', self_us: 'BIGINT', total_us: 'BIGINT' },
  // `family_us` is the time of those instantiations that no other of their family contains.
  templates: {
    unit: 'INTEGER',
    name: 'VARCHAR',
    family: 'VARCHAR',
    count: 'BIGINT',
    self_us: 'BIGINT',
    total_us: 'BIGINT',
    family_us: 'BIGINT',
  },
  // The include tree, and every other include in the project's own files. Without an includer, it is in the source.
  includes: {
    unit: 'INTEGER',
    includer: 'VARCHAR',
    line: 'INTEGER',
    path: 'VARCHAR',
    removable_bytes: 'BIGINT',
  },
  // Preprocessed text: with all that the header includes, and what nothing else would bring in.
  header_sizes: {
    unit: 'INTEGER',
    path: 'VARCHAR',
    self_bytes: 'BIGINT',
    total_bytes: 'BIGINT',
    removable_bytes: 'BIGINT',
  },
  // `size` is rustc's estimate for all copies, in statements of MIR.
  generics: { unit: 'INTEGER', name: 'VARCHAR', count: 'BIGINT', size: 'BIGINT' },
  // Times and sizes come from different compiles, and so in different rows.
  macros: { unit: 'INTEGER', name: 'VARCHAR', total_us: 'BIGINT', uses: 'BIGINT', bytes: 'BIGINT' },
  stats: {
    unit: 'INTEGER',
    function: 'VARCHAR',
    symbol: 'VARCHAR',
    name: 'VARCHAR',
    value: 'DOUBLE',
    origin: 'VARCHAR',
    merge: 'VARCHAR',
  },
  iterations: {
    unit: 'INTEGER',
    function: 'VARCHAR',
    symbol: 'VARCHAR',
    pass: 'VARCHAR',
    metric: 'VARCHAR',
    count: 'DOUBLE',
    origin: 'VARCHAR',
  },
  memory: { unit: 'INTEGER', at_us: 'BIGINT', rss_bytes: 'BIGINT' },
  definitions: { unit: 'INTEGER', symbol: 'VARCHAR', file: 'VARCHAR', line: 'INTEGER' },
  remarks: {
    unit: 'INTEGER',
    symbol: 'VARCHAR',
    file: 'VARCHAR',
    line: 'INTEGER',
    kind: 'VARCHAR',
    pass: 'VARCHAR',
    message: 'VARCHAR',
  },
  dependencies: { unit: 'INTEGER', file: 'VARCHAR' },
  // The untimed work that applies to a unit: a row when it is timed, and one for each attempt.
  steps: { unit: 'INTEGER', step: 'VARCHAR', outcome: 'VARCHAR', message: 'VARCHAR' },
  threads: { unit: 'INTEGER', thread: 'INTEGER', name: 'VARCHAR' },
  // Where each unit was when its sampled memory reached its height.
  peak_places: {
    unit: 'INTEGER',
    at_us: 'BIGINT',
    phase_label: 'VARCHAR',
    pass: 'VARCHAR',
    function_id: 'INTEGER',
  },
  // The peak of each compile of the same file that kept no trace in memory.
  untraced_peaks: { unit: 'INTEGER', bytes: 'BIGINT' },
  // gcc's figures come with its timers, in unit_passes.
  pass_memory: { unit: 'INTEGER', name: 'VARCHAR', measure: 'VARCHAR', bytes: 'BIGINT' },
  // Counted after the unit's row is written.
  instruction_counts: { unit: 'INTEGER', instructions: 'BIGINT' },
  compiler_functions: {
    unit: 'INTEGER',
    name: 'VARCHAR',
    library: 'VARCHAR',
    self_cost: 'BIGINT',
    total_cost: 'BIGINT',
    calls: 'BIGINT',
  },
  // callgrind ends the name of a function that is already on the stack with '2, and these names keep that.
  // A row without a callee holds the caller's own cost.
  compiler_calls: { unit: 'INTEGER', caller: 'VARCHAR', callee: 'VARCHAR', cost: 'BIGINT', calls: 'BIGINT' },
  // perf's stacks, outermost first, a name to a line.
  compiler_stacks: { unit: 'INTEGER', stack: 'VARCHAR', cost: 'BIGINT' },
  // As JSON, what it takes to run a unit again.
  commands: { unit: 'INTEGER', command: 'VARCHAR' },
  // What was redacted: a unit's `command` or, without a unit, the session's options as JSON.
  // A row with a `secret` has a value that these hold under an ordinary name.
  originals: { unit: 'INTEGER', text: 'VARCHAR', secret: 'VARCHAR' },
  // The objects that a recorded build found up to date, spelled as `units.output` would spell them.
  up_to_date: { output: 'VARCHAR' },
  // How much later a unit of a build really started than `start_us` says, for having waited for Passlight.
  delays: { unit: 'INTEGER', delay_us: 'BIGINT' },
  // Every file that a unit's timed run read. A path has one character for each of its bytes.
  // A later run has only the files that the build made anew, and differently.
  reads: { unit: 'INTEGER', path: 'VARCHAR', fingerprint: 'VARCHAR' },
  // Every file that a counting compile read, once for each project.
  inputs: { project: 'VARCHAR', path: 'VARCHAR', digest: 'VARCHAR' },
} as const;

/** These hold moments on the session's clock. */
export const TIME_COLUMNS = ['start_us', 'at_us'];

/** The tables that hold a unit's timers. */
export const TIMER_TABLES = [
  ...(['functions', 'spans', 'pass_totals', 'unit_passes', 'unit_phases'] as const),
  ...(['call_paths', 'unit_headers', 'templates', 'threads', 'peak_places'] as const),
];
type TimerTable = (typeof TIMER_TABLES)[number];

/** Until a recording ends, the rows of a unit's second trace wait here, and hide those of its first. */
export const retraced = <T extends string>(table: T): `retraced_${T}` => `retraced_${table}`;

/** The stored tables, which are private. views.ts builds the public ones from them. */
export const STORED_TABLES = {
  ...OWN_TABLES,
  ...(Object.fromEntries(TIMER_TABLES.map((table) => [retraced(table), OWN_TABLES[table]])) as {
    [T in TimerTable as `retraced_${T}`]: (typeof OWN_TABLES)[T];
  }),
};

export type StoredTable = keyof typeof STORED_TABLES;
export const TABLE_NAMES = Object.keys(STORED_TABLES) as StoredTable[];

/** These hold secrets. Only their owner can read their files, and no view has them. */
export const PRIVATE_TABLES: readonly string[] = ['commands', 'originals'] satisfies StoredTable[];
export const VIEWED_TABLES = TABLE_NAMES.filter(
  (table) => table in OWN_TABLES && !PRIVATE_TABLES.includes(table),
);

/** These are of use only on the machine that recorded them, and stay out of bundles and imports. */
export const LOCAL_TABLES: readonly string[] = [
  ...PRIVATE_TABLES,
  ...(['reads', 'delays'] satisfies StoredTable[]),
];

const COLUMN_LISTS = new Map(
  TABLE_NAMES.map((table) => [table, Object.entries<ColumnType>(STORED_TABLES[table])]),
);

export const columnsOf = (table: StoredTable): [name: string, type: ColumnType][] => COLUMN_LISTS.get(table)!;

interface Vocabularies {
  category: Category;
  phase: Phase;
  origin: Origin;
  merge: MergeRule;
  status: UnitStatus;
  outcome: StepOutcome;
  kind: UnitKind | RemarkKind;
  measure: MemoryMeasure;
  scope: CrateScope;
}

type Columns<T extends StoredTable> = (typeof STORED_TABLES)[T];

/** A column that is left out is NULL. */
export type StoredRow<T extends StoredTable> = {
  -readonly [C in keyof Columns<T>]?:
    | (C extends keyof Vocabularies ? Vocabularies[C] : Columns<T>[C] extends 'VARCHAR' ? string : number)
    | null;
};

/** The columns of a table that hold sums of timers. Spans stay on the clock. */
export const summedTimesOf = (table: StoredTable): string[] =>
  TIMER_TABLES.some((one) => one === table) && table !== 'spans'
    ? columnsOf(table).flatMap(([name]) => (/(?<!^at)_us$/.test(name) ? name : []))
    : [];
