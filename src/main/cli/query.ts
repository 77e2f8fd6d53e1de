import { RESULT_WRITERS } from '../report/query-result';
import type { Workbench } from '../workbench/workbench';
import { print } from './terminal';

export const query = (workbench: Workbench, session: string, sql: string, json: boolean): Promise<void> =>
  workbench.sessions.use(
    session,
    (reader) => reader.query(sql, (result) => print(RESULT_WRITERS[json ? 'json' : 'text'](result))),
    { repeatable: false },
  );
