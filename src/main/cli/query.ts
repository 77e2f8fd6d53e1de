import { sessionAt } from '../workbench/folders';
import type { Workbench } from '../workbench/workbench';
import { deliverTo } from './report';

export const query = async (
  workbench: Workbench,
  session: string,
  sql: string,
  json: boolean,
): Promise<void> =>
  workbench.exportReport(
    { session: await sessionAt(session), sql, format: json ? 'json' : 'text' },
    deliverTo(),
  );
