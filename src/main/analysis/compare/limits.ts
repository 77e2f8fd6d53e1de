import { changeText, isWorse } from '../../../shared/comparison';
import { UserError } from '../../../shared/errors';
import { plural } from '../../../shared/quantities';
import type { SessionReader } from '../../session/session-reader';
import { totalChange } from './comparison';

export interface Limit {
  metric: string;
  percent: number;
}

export interface LimitResult extends Limit {
  outcome: 'passed' | 'failed' | 'undecided';
  text: string;
}

/** A limit fails on a rise that is both more than noise and more than the limit. */
export async function checkLimit(reader: SessionReader, limit: Limit): Promise<LimitResult> {
  const { metric, percent } = limit;
  const undecided = (why: string): LimitResult => ({
    ...limit,
    outcome: 'undecided',
    text: `No verdict on ${metric}. ${why}`,
  });
  try {
    const total = await totalChange(reader, metric);
    if (!total) return undecided('No unit has it on both sides.');
    if (total.verdict === null) return undecided(total.reason ?? '');
    const hasFailed = isWorse(total.verdict) && (total.relative ?? Infinity) * 100 > percent;
    return {
      ...limit,
      outcome: hasFailed ? 'failed' : 'passed',
      text: `${metric} ${hasFailed ? 'is over' : 'does not fail'} its limit of ${percent}%: ${changeText(total)}, ${total.verdict}, over ${plural(total.units, 'unit')}.`,
    };
  } catch (error) {
    if (error instanceof UserError) return undecided(error.message);
    throw error;
  }
}
