import type { IterationMetric } from '../../../shared/iteration-metrics';
import { statisticIn } from '../../formats/gcc-log';
import { GccTimeReportReader } from '../../formats/gcc-time-report';
import { resemblesStackUsage, stackUsageIn } from '../../formats/stack-usage';
import { meaningOf } from '../../toolchains/gcc/log-counters';
import { storeTimeReport } from '../../toolchains/gcc/time-report';
import { type LogSource, TOTALS_ONLY, withMeaning } from './log-source';
import { UnitDraft } from './unit-draft';

const GCC = { family: 'gcc', label: 'gcc' } as const;

export const gccTimerSource: LogSource = ({ onDamage }) =>
  withMeaning(new GccTimeReportReader(onDamage), (reports) =>
    reports.map((report) => {
      const { line, total, timers, phases } = report;
      const unit = new UnitDraft('gcc-timers', GCC, line);
      unit.timers = (rows) => storeTimeReport(rows, report);
      unit.facts.wallUs = total?.wallUs ?? null;
      if (total && total.userUs !== null) unit.facts.cpuUs = total.userUs + (total.systemUs ?? 0);
      if (total && total.heapBytes !== null) unit.count('memory.arena_bytes', null, total.heapBytes);
      unit.note('timers', TOTALS_ONLY);
      unit.note('timers', "gcc's report has steps of 10 ms, and hides the timers that round to 0.");
      if ((total ?? timers[0] ?? phases[0])?.wallUs === null)
        unit.note(
          'timers',
          'This gcc reports user time alone, which stands in for its timers and its CPU time.',
        );
      return unit;
    }),
  );

export const gccStatisticSource: LogSource = () => {
  let unit: UnitDraft | null = null;
  const most = new Map<
    string,
    { symbol: string | null; metric: IterationMetric; pass: string; count: number }
  >();
  return {
    read(line, lineNumber) {
      const statistic = line.includes('"') ? statisticIn(line.trimStart()) : null;
      if (!statistic) return;
      unit ??= new UnitDraft('gcc-stats', GCC, lineNumber);
      const { functionName: symbol, pass } = statistic;
      const { counters, iterations } = meaningOf(statistic);
      for (const name of counters) unit.count(name, symbol, statistic.count);
      const key = `${iterations?.metric} ${symbol}`;
      if (iterations && iterations.count > (most.get(key)?.count ?? 0))
        most.set(key, { ...iterations, symbol, pass });
    },
    finish() {
      if (!unit) return [];
      unit.otherRows.push((rows) => {
        for (const { symbol, ...rest } of most.values())
          rows.addIterations(symbol, { ...rest, origin: 'reported' });
      });
      unit.note(
        'counters',
        "gcc's statistics name a function without its signature, so overloads share a row.",
      );
      return [unit];
    },
  };
};

export const stackUsageSource: LogSource = ({ onDamage }) => {
  const unread: number[] = [];
  let unit: UnitDraft | null = null;
  return {
    read(text, lineNumber) {
      const usage = stackUsageIn(text);
      if (!usage && text.includes('\t') && resemblesStackUsage(text)) unread.push(lineNumber);
      if (!usage) return;
      const { file, line, hasColumn, name, frameBytes } = usage;
      unit ??= new UnitDraft(
        'stack-usage',
        hasColumn ? GCC : { family: 'clang', label: 'clang' },
        lineNumber,
      );
      const symbol = unit.newFunction(name);
      unit.count('code.frame_bytes', symbol, frameBytes);
      if (line) unit.otherRows.push((rows) => rows.add('definitions', { symbol, file, line }));
    },
    finish() {
      if (!unit) return [];
      for (const line of unread) onDamage(line, 'a row of stack usage cannot be read, and is left out');
      return [unit];
    },
  };
};
