import type { IterationMetric } from '../../../shared/iteration-metrics';
import type { Subject, UnitRows } from '../../session/unit-rows';

/** Keeps each function's largest count of each metric. On a tie, the earliest pass is the one named. */
export class Rounds {
  private readonly most = new Map<IterationMetric, Map<Subject, { pass: string; count: number }>>();

  add(metric: IterationMetric, subject: Subject, pass: string, count: number): void {
    let functions = this.most.get(metric);
    if (!functions) this.most.set(metric, (functions = new Map<Subject, { pass: string; count: number }>()));
    if (count > (functions.get(subject)?.count ?? 0)) functions.set(subject, { pass, count });
  }

  store(rows: UnitRows): void {
    for (const [metric, functions] of this.most)
      for (const [subject, most] of functions)
        rows.addIterations(subject, { metric, ...most, origin: 'reported' });
  }
}
