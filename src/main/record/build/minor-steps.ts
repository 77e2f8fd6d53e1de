import { programOf } from '../../../shared/step-names';
import type { OtherStep } from './other-steps';

const LEAST_US = 500_000;
const LEAST_SHARE = 0.03;

/** A wrapper such as libtool takes little time beside each compile, and only the build's end tells how much that is in all. */
export class MinorSteps {
  private readonly programs = new Map<string | undefined, { cpuUs: number; held: (() => void)[] }>();

  /** `add` makes the step a unit. */
  take({ command, stretches, isMinor }: OtherStep, add: () => void): void {
    const program = programOf(command);
    const own = this.programs.get(program) ?? { cpuUs: 0, held: [] };
    this.programs.set(program, own);
    for (const { cpuUs } of stretches) own.cpuUs += cpuUs ?? 0;
    if (isMinor) own.held.push(add);
    else add();
  }

  settle(buildCpuUs: number): void {
    for (const { cpuUs, held } of this.programs.values())
      if (cpuUs >= Math.max(LEAST_US, buildCpuUs * LEAST_SHARE)) for (const add of held) add();
  }
}
