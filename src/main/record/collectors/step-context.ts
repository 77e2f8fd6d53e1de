import type { CostTools } from '../../profilers/registry';
import type { SessionWriter } from '../../session/session-writer';
import type { CollectorContext } from './collector';
import type { StepLedger } from './ledger';

/** What every step on a file works with. A step commits what it found before it returns. */
export interface StepContext extends CollectorContext {
  writer: SessionWriter;
  ledger: StepLedger;
  compileLimitUs?: number;
  costTools?: CostTools;
  /** In a resumed recording, the units whose compiler has been counted, and profiled. */
  measured?: Record<keyof CostTools, ReadonlySet<number>>;
}
