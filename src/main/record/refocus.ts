import { UserError } from '../../shared/errors';
import { isWrappedBuild } from '../../shared/manifest';
import type { SessionReader } from '../session/session-reader';
import { withHeaders } from './focus';
import { recordPlans } from './record-projects';
import type { Run } from '../compile/workspace';
import { planAgain } from '../compile/plan-again';
import { NUM, STR } from '../session/columns';
import type { SideRequest } from './sides';

export interface RefocusRequest extends SideRequest {
  trust?: boolean;
  /** The session's units that hold the function. */
  holders: number[];
}

/** Records a session's holders of a function again, as they are now, into a new session. A build is not run again. */
export async function refocus(reader: SessionReader, request: RefocusRequest, run: Run): Promise<void> {
  const { projects } = reader.manifest;
  const stored = await reader.select(
    { unit: NUM, name: STR },
    "SELECT unit, project || '/' || key AS name FROM units",
  );
  const names = new Set(stored.filter(({ unit }) => request.holders.includes(unit)).map(({ name }) => name));
  const { units: all, installed } = await planAgain(reader, request.trust ?? false, run);
  const chosen = all.filter(({ project, key }) => names.has(`${project.name}/${key}`));
  if (chosen.length === 0)
    throw new UserError(
      'The files that held this function can no longer be compiled. Record the project again.',
    );
  // A build's precompiled headers are where it left them.
  const units = isWrappedBuild(reader.manifest) ? chosen : withHeaders(chosen, all);
  const side = { ...request, plan: { units, notes: [] }, run, searches: false };
  await recordPlans([side], projects, installed);
}
