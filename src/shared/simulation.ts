import * as z from 'zod';
import type { UnitKind } from './vocabulary';

export const MOST_SIMULATED_JOBS = 100_000;

export const scenarioSchema = z.object({
  /** By default as many as the recording had or, with a memory, as many as fit. */
  jobs: z.int().min(1).max(MOST_SIMULATED_JOBS).optional(),
  memoryBytes: z.number().positive().optional(),
  /** With none, the build is from clean. */
  touched: z.array(z.string().min(1)).default([]),
});
export type Scenario = z.infer<typeof scenarioSchema>;

export interface SimulatedStep {
  unit: number;
  key: string;
  kind: UnitKind;
  file: string;
  output: string | null;
  /** As tables name it. */
  name: string;
  lane: number;
  startUs: number;
  wallUs: number;
  slackUs: number;
}

/** Every figure here is predicted. */
export interface Simulation {
  jobs: number;
  wallUs: number;
  /** True where steps that the recording lacks, and so have no time, may run too. */
  isLowerBound: boolean;
  /** For a rebuild, how long the build takes where nothing has changed. Only a recorded build tells. */
  unchangedUs: number | null;
  cpuUs: number | null;
  peakBytes: number | null;
  /** False if the steps need more than the given memory, even one at a time. */
  fits: boolean;
  /** More jobs than this gain under 1%. */
  enoughJobs: number;
  curve: { jobs: number; wallUs: number; peakBytes: number }[];
  stepCount: number;
  /** In the order in which they start. A chart asks only for the longest. */
  steps: SimulatedStep[];
  /** Where the threads of those steps use other job slots. */
  threads: Pick<SimulatedStep, 'unit' | 'name' | 'lane' | 'startUs' | 'wallUs'>[];
  criticalUs: number;
  /** A crate's part of the path is less than its wall time, as it uses free jobs and lets others start early. */
  criticalPath: (SimulatedStep & { onPathUs: number })[];
  /** What the prediction leaves out. */
  caveat: string | null;
}
