import { changeText, isWorse } from '../../../shared/comparison';
import { UserError } from '../../../shared/errors';
import { plural } from '../../../shared/quantities';
import type { SessionReader } from '../../session/session-reader';
import { REASONS } from './changes';
import { totalChange } from './comparison';
import { gapsOf } from './gaps';
import { measureOf } from './measures';

export interface Limit {
  metric: string;
  percent: number;
}

export interface LimitResult extends Limit {
  outcome: 'passed' | 'failed' | 'undecided';
  text: string;
}

async function whyNoTotal(reader: SessionReader, metric: string): Promise<string[]> {
  const gaps = await gapsOf(reader, measureOf('total', metric, [reader.base!.manifest, reader.manifest]));
  return ['No unit has it on both sides.', ...gaps];
}

/** A limit fails on a rise that is both more than noise and more than the limit. It passes only on two whole builds. */
export async function checkLimit(reader: SessionReader, limit: Limit): Promise<LimitResult> {
  const { metric, percent } = limit;
  const undecided = (...why: string[]): LimitResult => ({
    ...limit,
    outcome: 'undecided',
    text: `No verdict on ${metric}. ${why.join(' ')}`,
  });
  try {
    const total = await totalChange(reader, metric);
    if (!total) return undecided(...(await whyNoTotal(reader, metric)));
    const { verdict, reason, gaps } = total;
    const hasFailed = isWorse(verdict) && (total.least_relative ?? Infinity) * 100 > percent;
    if (!hasFailed && (verdict === null || gaps.length > 0))
      return undecided(...gaps, ...(reason === null || reason === REASONS.gap ? [] : [reason]));
    const finding = `${metric} ${hasFailed ? 'is over' : 'does not fail'} its limit of ${percent}%: ${changeText(total)}, ${verdict}, over ${plural(total.units, 'unit')}.`;
    return { ...limit, outcome: hasFailed ? 'failed' : 'passed', text: [finding, ...gaps].join(' ') };
  } catch (error) {
    if (error instanceof UserError) return undecided(error.message);
    throw error;
  }
}
