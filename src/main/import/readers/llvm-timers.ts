import { TIMER_INSTRUCTIONS_PREFIX } from '../../../shared/imported-counters';
import type { Phase } from '../../../shared/vocabulary';
import { secondsToUs } from '../../formats/log-reader';
import type { Pair } from '../../formats/llvm-stats-json';
import type { LlvmTimer, LlvmTimerTable } from '../../formats/llvm-time-report';
import type { Label } from '../../session/timeline';
import { addTimers, overlappingTimer, type Timer, timerOver, totalOf } from '../../session/timer-totals';
import { categoryOf } from '../../toolchains/clang/event-names';
import { TOTALS_ONLY } from './log-source';
import type { UnitDraft } from './unit-draft';

export const PASSES = 'Pass execution timing report';
const ANALYSES = 'Analysis execution timing report';
const IR_PARSING = 'LLVM IR Parsing';
/** Disjoint parts of the whole compile, in a recent clang. */
const CLANG_PHASES = 'Clang time report';
/** The whole compile up to clang 19, despite its name. */
const CLANG_WHOLE = 'Clang front-end time report';

/** A row of those older versions, which holds the optimiser and the back end. */
const CODE_GENERATION = 'Code Generation Time';

export const closesCompile = ({ title }: LlvmTimerTable): boolean =>
  title === CLANG_PHASES || title === CLANG_WHOLE;

const PHASE_ROWS: Partial<Record<string, Phase>> = {
  'Front end': 'frontend',
  'LLVM IR generation': 'frontend',
  Optimizer: 'optimizer',
  'Machine code generation': 'backend',
};

const JSON_GROUPS = new Map([
  ['pass', PASSES],
  ['analysis', ANALYSES],
  ['irparse', IR_PARSING],
  ['clang', CLANG_PHASES],
  ['frontend', CLANG_WHOLE],
]);
const JSON_PHASES = new Map([
  ['frontend', 'Front end'],
  ['irgen', 'LLVM IR generation'],
  ['optimizer', 'Optimizer'],
  ['codegen', 'Machine code generation'],
]);

/** The optimiser's passes go by their class. The back end's, but for two, go by a description or in JSON by a flag. */
export const isOptimisers = (name: string): boolean =>
  /^(?!ReachingDefAnalysis|BreakFalseDeps)(?:[A-Z]|llvm::)[\w:]*(?:<|$| #)/.test(name);

/** Up to LLVM 15 a timer goes on while the passes and analyses that it calls for are timed too. */
const WRAPPERS = ['ModuleInlinerWrapperPass', 'DevirtSCCRepeatedPass'];

/** The timers of `-stats-json`, as the tables that would have been printed. */
export function tablesInJson(pairs: readonly Pair[], line: number): LlvmTimerTable[] {
  const tables = new Map<string, LlvmTimerTable>();
  let timer: LlvmTimer | null = null;
  for (const [key, value] of pairs) {
    const [, group = '', name = '', field] =
      /^time\.([^.]+)\.(.+)\.(wall|user|sys|mem|instr)$/.exec(key) ?? [];
    if (field === undefined || !(Math.abs(value) < Number.MAX_SAFE_INTEGER)) continue;
    // Each timer's wall time comes first.
    if (field === 'wall') {
      const title = JSON_GROUPS.get(group) ?? group;
      if (!tables.has(title)) tables.set(title, { line, title, timers: [], total: null });
      const shown = (title === CLANG_PHASES && JSON_PHASES.get(name)) || name;
      timer = { name: shown, wallUs: secondsToUs(value), cpuUs: null, netBytes: null, instructions: null };
      tables.get(title)!.timers.push(timer);
    } else if (timer && field === 'mem') timer.netBytes = value;
    else if (timer && field === 'instr') timer.instructions = value;
    else if (timer) timer.cpuUs = (timer.cpuUs ?? 0) + secondsToUs(value);
  }
  return [...tables.values()];
}

function wholeOf(table: LlvmTimerTable | undefined): Pick<LlvmTimer, 'wallUs' | 'cpuUs'> | null {
  if (table?.total) return table.total;
  const isComplete = table?.title === CLANG_WHOLE || table?.timers.length === JSON_PHASES.size;
  if (!table || !isComplete) return null;
  const sum = (key: 'wallUs' | 'cpuUs'): number =>
    table.timers.reduce((us, timer) => us + (timer[key] ?? 0), 0);
  return {
    wallUs: sum('wallUs'),
    cpuUs: table.timers.every(({ cpuUs }) => cpuUs !== null) ? sum('cpuUs') : null,
  };
}

/** Divides the compile into its phases, each with its passes. Null if clang's own timers are not there. */
function phasesOf(
  tables: readonly LlvmTimerTable[],
  passes: readonly Timer[],
  wallUs: number | null,
): Timer[] | null {
  const over = (name: string, phase: Phase, us: number, children: Timer[]): Timer =>
    timerOver({ name, phase, category: phase === 'frontend' ? 'frontend' : 'group' }, us, children);
  const rows = tables.find(({ title }) => title === CLANG_PHASES)?.timers;
  if (rows) {
    const phases = rows.flatMap(({ name, wallUs: us }) => {
      const phase = PHASE_ROWS[name];
      return phase
        ? over(
            name,
            phase,
            us,
            passes.filter((pass) => pass.phase === phase),
          )
        : [];
    });
    return [...phases, ...passes.filter((pass) => !phases.some(({ phase }) => phase === pass.phase))];
  }
  const afterFrontEnd = tables.flatMap(({ timers }) => timers).find(({ name }) => name === CODE_GENERATION);
  if (!afterFrontEnd) return null;
  const rest = over(CODE_GENERATION, 'optimizer_and_backend', afterFrontEnd.wallUs, [...passes]);
  return wallUs === null
    ? [rest]
    : [over('Front end', 'frontend', Math.max(0, wallUs - afterFrontEnd.wallUs), []), rest];
}

/** Only the passes divide the time. Every other table lies inside them or around them. */
export function addLlvmTimers(unit: UnitDraft, tables: readonly LlvmTimerTable[]): void {
  const whole = wholeOf(tables.find(closesCompile));
  const passRows = tables.flatMap(({ title, timers }) => (title === PASSES ? timers : []));
  // The legacy pass manager once ran the optimiser too, and then a name does not tell the phase.
  const legacyPhase = passRows.some(({ name }) => isOptimisers(name)) ? 'backend' : null;
  const passes: Timer[] = [];
  const overlapping: Timer[] = [];

  for (const { title, timers } of tables.filter((table) => !closesCompile(table))) {
    for (const { name: numbered, wallUs, netBytes, instructions } of timers) {
      const name = numbered.replace(/ #\d+$/, '');
      const isNew = title === ANALYSES || isOptimisers(name);
      const category = title === ANALYSES ? 'analysis' : categoryOf(name, 'optimizer');
      const label: Label = [PASSES, ANALYSES].includes(title)
        ? { name, category, phase: isNew ? 'optimizer' : legacyPhase }
        : title === IR_PARSING
          ? { name, category: 'frontend', phase: 'frontend' }
          : { name, category: 'other', phase: null };
      const isWrapper = WRAPPERS.includes(name);
      if (label.category !== 'other' && !isWrapper && !(isNew && category === 'analysis'))
        passes.push(timerOver(label, wallUs));
      else if (name !== CODE_GENERATION) overlapping.push(overlappingTimer(label, wallUs));
      if (label.category === 'other' || isWrapper) continue;
      if (instructions !== null) unit.count(TIMER_INSTRUCTIONS_PREFIX + name, null, instructions);
      if (netBytes !== null)
        unit.otherRows.push((rows) =>
          rows.add('pass_memory', { name, measure: 'net_heap', bytes: netBytes }),
        );
    }
  }

  const phases = phasesOf(tables, passes, whole?.wallUs ?? null);
  const top = phases ?? passes;
  const root: Label = { name: 'clang', category: 'other', phase: null };
  unit.timers = (rows) => {
    addTimers(rows, whole ? [timerOver(root, whole.wallUs, top)] : top, overlapping);
    for (const phase of new Set(phases?.flatMap((timer) => timer.phase ?? [])))
      rows.add('unit_phases', { phase, dur_us: totalOf(top.filter((timer) => timer.phase === phase)) });
  };
  if (whole)
    Object.assign(unit.facts, {
      wallUs: whole.wallUs,
      cpuUs: whole.cpuUs,
      compiler: { family: 'clang', label: 'clang' },
    });
  unit.note('timers', TOTALS_ONLY);
  if (overlapping.length > 0)
    unit.note(
      'timers',
      "In LLVM's report a pass's time includes the analyses that it ran. Those, and the timers inside or around passes, have a total time and no self time.",
    );
}
