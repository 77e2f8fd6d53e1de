import type { SessionSummary } from './results';
import { type Phase, PHASE_LABELS, PHASES } from './vocabulary';

export interface TimePart {
  part: Phase | 'other' | 'untimed';
  label: string;
  us: number;
}

/** What the compile time divides into, as far as is known. A link without timers counts whole. */
export function timeParts({ phases, untimedUs }: Pick<SessionSummary, 'phases' | 'untimedUs'>): TimePart[] {
  const ofPhases = PHASES.flatMap((part) => {
    const timed = phases.find(({ phase }) => phase === part);
    const us = (timed?.us ?? 0) + (part === 'link' ? untimedUs.link : 0);
    return timed || us > 0 ? [{ part, label: PHASE_LABELS[part], us }] : [];
  });
  const undivided: TimePart[] = [
    { part: 'untimed', label: 'No timers', us: phases.length > 0 ? untimedUs.compile : 0 },
    { part: 'other', label: 'Other steps', us: untimedUs.other },
  ];
  return [...ofPhases, ...undivided.filter(({ us }) => us > 0)];
}
