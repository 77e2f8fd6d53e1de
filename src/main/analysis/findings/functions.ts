import { describeMetric } from '../../../shared/iteration-metrics';
import { formatCount, formatDuration, formatShare, plural } from '../../../shared/quantities';
import { UNIT_NAMES } from '../table-definition';
import { tablePage, topRow } from '../tables';
import { briefName, type Finder, LEAST_US } from './finder';

const LEAST_BACKEND_SHARE = 0.1;
/** Among five functions of one size, each has a large share and none is to blame. */
const LEAST_TIMES_MEDIAN = 10;
const LEAST_COPIES_SHARE = 0.1;
const LEAST_ITERATIONS = 8;
const LEAST_ITERATIONS_TIMES_MEDIAN = 5;

export const heavyFunction: Finder = async (reader, timedUs) => {
  const [worst] = await reader.all<{
    unit: number;
    symbol: string;
    function: string;
    file: string;
    us: number;
    optimizerUs: number;
    allUs: number;
    medianUs: number;
    functions: number;
  }>(`
    WITH timed AS NOT MATERIALIZED (FROM stored.functions WHERE backend_us > 0)
    SELECT unit, symbol, function, file, backend_us AS us, optimizer_us AS optimizerUs,
      (SELECT sum(dur_us) FROM stored.unit_phases WHERE phase = 'backend') AS allUs,
      (SELECT quantile_disc(backend_us, 0.5) FROM timed) AS medianUs, (SELECT count(*) FROM timed) AS functions
    FROM (FROM timed ORDER BY backend_us DESC, unit, function_id LIMIT 1) JOIN ${UNIT_NAMES} USING (unit)`);
  if (!worst) return null;
  const { unit, symbol, file, us, optimizerUs, allUs, medianUs, functions } = worst;
  const standsOut = functions === 1 || us >= medianUs * LEAST_TIMES_MEDIAN;
  if (!standsOut || us < Math.max(LEAST_US, allUs * LEAST_BACKEND_SHARE)) return null;
  return {
    kind: 'function',
    title: `${briefName(worst.function)} takes ${formatShare(us / allUs)} of the back end`,
    evidence: `${formatDuration(us)} of ${formatDuration(allUs)}, and ${formatDuration(optimizerUs)} more in the optimiser, in ${file}.`,
    weight: (us + optimizerUs) / timedUs,
    link: { view: 'time', tab: 'functions', selected: { kind: 'function', unit, symbol } },
  };
};

export const repeatedFunctions: Finder = async (reader, timedUs) => {
  const { rows, rowCount, sum } = await tablePage(reader, { table: 'copies', offset: 0, limit: 1 });
  const [worst] = rows;
  if (!worst || !sum || sum.value < Math.max(LEAST_US, timedUs * LEAST_COPIES_SHARE)) return null;
  return {
    kind: 'copies',
    title: `${plural(rowCount, 'function is', 'functions are')} optimised again in several files`,
    evidence: `The repeats take ${formatDuration(sum.value)}, ${formatShare(sum.value / timedUs)} of compiler time. ${briefName(String(worst.function))} has most, with ${plural(Number(worst.count), 'copy', 'copies')}.`,
    weight: sum.value / timedUs,
    link: {
      view: 'time',
      tab: 'copies',
      selected: { kind: 'function', unit: Number(worst.unit), symbol: String(worst.symbol) },
    },
  };
};

export const iterationOutlier: Finder = async (reader, timedUs) => {
  if (!reader.manifest.tables.iterations) return null;
  const worst = await topRow(reader, { table: 'hotspots' });
  const count = Number(worst?.count ?? 0);
  if (typeof worst?.symbol !== 'string' || count < LEAST_ITERATIONS) return null;
  if (Number(worst.times_median) < LEAST_ITERATIONS_TIMES_MEDIAN) return null;
  const { label } = describeMetric(String(worst.metric));
  const passUs = typeof worst.pass_us === 'number' ? worst.pass_us : null;
  return {
    kind: 'iterations',
    title: `${briefName(String(worst.function))} is slow to converge: ${formatCount(count)} iterations`,
    evidence: `${label}, against a median of ${formatCount(Number(worst.median))}, at ${worst.source ?? worst.file}.${passUs === null ? '' : ` The pass took ${formatDuration(passUs)} on it.`}`,
    weight: (passUs ?? 0) / timedUs,
    link: {
      view: 'hotspots',
      tab: '',
      selected: { kind: 'function', unit: Number(worst.unit), symbol: worst.symbol },
    },
  };
};
