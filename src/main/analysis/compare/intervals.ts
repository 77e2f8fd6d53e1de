import { CONFIDENCE } from '../../../shared/comparison';
import type { Side } from '../../../shared/vocabulary';
import { seededRandom } from '../../../shared/random';

/** One row's value in each run. */
export type Runs = Record<Side, number[]>;

/** The independent samples whose means make up one row's change. */
type Samples = number[][];

const POOL_SIZE = 1 << 14;
const REPLICATES_IN_TAIL = 25;
const LEAST_REPLICATES = 20_000;
/** More runs than this would only lower the critical value, and cost time. */
const MOST_DRAWS = 12;

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

function residuals(values: readonly number[]): number[] {
  const mean = sum(values) / values.length;
  return values.map((value) => value - mean);
}

const standardError = (samples: Samples): number =>
  Math.sqrt(sum(samples.map((one) => sum(residuals(one).map((r) => r * r)) / (one.length - 1) / one.length)));

/**
 * What the noise of one sample looks like, from all rows together. A few runs alone would be drawn again and again
 * as the same value, so each draw is blurred by a normal kernel of Silverman's width.
 */
function noisePool(rows: readonly Samples[], sample: number, random: () => number): Float64Array {
  const seen = rows.flatMap((samples) => {
    const scale = standardError(samples);
    return scale > 0 ? residuals(samples[sample]!).map((residual) => residual / scale) : [];
  });
  const width = 1.06 * Math.sqrt(sum(seen.map((r) => r * r)) / seen.length) * seen.length ** -0.2;
  const normal = (): number => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  return Float64Array.from({ length: POOL_SIZE }, (_, at) => seen[at % seen.length]! + width * normal());
}

/** The number of standard errors that noise alone passes with the chance `tail`: a bootstrap of the t statistic. */
function criticalValue(rows: readonly Samples[], tail: number): number {
  if (rows.every((samples) => standardError(samples) === 0)) return 0;
  const random = seededRandom();
  const samples = rows[0]!.map(({ length }, at) => ({
    draws: Math.min(MOST_DRAWS, length),
    pool: noisePool(rows, at, random),
  }));
  const statistics = new Float32Array(Math.max(LEAST_REPLICATES, Math.ceil(REPLICATES_IN_TAIL / tail)));
  for (let replicate = 0; replicate < statistics.length; replicate++) {
    let change = 0;
    let variance = 0;
    for (const { draws, pool } of samples) {
      let total = 0;
      let squares = 0;
      for (let draw = 0; draw < draws; draw++) {
        const value = pool[(random() * POOL_SIZE) | 0]!;
        total += value;
        squares += value * value;
      }
      change = total / draws - change;
      variance += (squares - (total * total) / draws) / (draws - 1) / draws;
    }
    statistics[replicate] = Math.abs(change) / Math.sqrt(Math.max(variance, Number.MIN_VALUE));
  }
  return statistics.sort()[Math.floor(statistics.length * (1 - tail))]!;
}

/**
 * Half the width of each row's interval for the difference of its means, such that all hold together with
 * `CONFIDENCE`. Each side needs two runs or more. Paired runs cancel a drift but have half the degrees of
 * freedom, so both ways are tried, and the chance of error is shared between them as it is among the rows.
 */
export function marginsOf(rows: readonly Runs[], arePaired: boolean): number[] {
  const ways = [rows.map((runs): Samples => [runs.base, runs.new])];
  if (arePaired) ways.push(rows.map((runs) => [runs.new.map((value, run) => value - runs.base[run]!)]));
  const tail = (1 - CONFIDENCE) / rows.length / ways.length;
  const margins = ways.map((way) => {
    const critical = criticalValue(way, tail);
    return way.map((samples) => critical * standardError(samples));
  });
  return rows.map((_, row) => Math.min(...margins.map((way) => way[row]!)));
}
