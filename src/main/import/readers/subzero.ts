import { describeCounter } from '../../../shared/counters';
import { SUBZERO_PREFIX } from '../../../shared/imported-counters';
import { CONSTANT_POOLS, SubzeroLogReader, type SubzeroRun } from '../../formats/subzero-log';
import { type Complaints, type LogSource, withMeaning } from './log-source';
import { addSubzeroTimers } from './subzero-timers';
import { UnitDraft } from './unit-draft';

const DERIVED = 'Spills+Fills';
const PROCESS_MEMORY = 'Memory Usage';

export const subzeroSource: LogSource = (complaints) =>
  withMeaning(new SubzeroLogReader(complaints.onDamage), (runs) =>
    runs.flatMap((run) => {
      const unit = new UnitDraft('subzero', { family: 'subzero', label: 'Subzero' }, run.line);
      addStatistics(unit, run, complaints);
      addSubzeroTimers(unit, run.dumps);
      return unit.timers || run.final || run.runningTotal || run.functions.length > 0 ? unit : [];
    }),
  );

function addStatistics(unit: UnitDraft, run: SubzeroRun, { onDamage }: Complaints): void {
  const { functions, final, runningTotal } = run;
  const store = (metric: string, symbol: string | null, value: number): void => {
    unit.count(SUBZERO_PREFIX + metric, symbol, value);
    unit.countAsCommon('subzero', metric, symbol, value);
  };
  const symbols = functions.map(({ name }) => unit.newFunction(name));
  const everyBlock = [...functions, runningTotal, final].flatMap((block) => block ?? []);

  for (const metric of new Set(everyBlock.flatMap(({ values }) => [...values.keys()]))) {
    if (metric === DERIVED) continue;
    const readings = everyBlock.flatMap(({ values }) => values.get(metric) ?? []);
    // These two describe the whole process, whichever function they are printed with.
    if (metric.startsWith(CONSTANT_POOLS)) store(metric, null, readings.at(-1)!);
    else if (metric === PROCESS_MEMORY) for (const bytes of readings) store(metric, null, bytes);
    else {
      const isSum = describeCounter(SUBZERO_PREFIX + metric).merge === 'sum';
      const total = isSum ? (final ?? runningTotal)?.values.get(metric) : undefined;
      const covered = functions.slice(0, final ? undefined : runningTotal?.covered);
      const listed = covered.reduce((sum, { values }) => sum + (values.get(metric) ?? 0), 0);
      if (total !== undefined && total < listed) {
        onDamage(
          run.line,
          `the functions' ${metric} add up to more than Subzero's total, so only the total is kept`,
        );
        store(metric, null, total);
        continue;
      }
      const having = functions.flatMap(({ values }, at) => (values.has(metric) ? at : []));
      for (const at of having) store(metric, symbols[at]!, functions[at]!.values.get(metric)!);
      if (total !== undefined && (total > listed || having.length === 0)) store(metric, null, total - listed);
      if (metric === 'Cfg Memory')
        for (const bytes of readings) unit.count('memory.arena_bytes', null, bytes);
    }
  }
}
