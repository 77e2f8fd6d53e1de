import type { SessionSummary } from './results';
import { type Phase, PHASE_LABELS, PHASES } from './vocabulary';

export interface TimePart {
  part: Phase | 'assembler' | 'untimed' | 'other' | 'rest';
  label: string;
  us: number;
}

/** What the compile time divides into. A link without timers counts whole. */
export function timeParts(summary: SessionSummary): TimePart[] {
  const { compileUs, phases, assemblerUs, untimedUs } = summary;
  const ofPhases = PHASES.flatMap((part) => {
    const timed = phases.find(({ phase }) => phase === part);
    const us = (timed?.us ?? 0) + (part === 'link' ? untimedUs.link : 0);
    return timed || us > 0 ? [{ part, label: PHASE_LABELS[part], us }] : [];
  });
  const undivided: TimePart[] = [
    { part: 'assembler', label: 'Assembler', us: assemblerUs },
    { part: 'untimed', label: 'No timers', us: phases.length > 0 ? untimedUs.compile : 0 },
    { part: 'other', label: 'Other steps', us: untimedUs.other },
  ];
  const known = [...ofPhases, ...undivided.filter(({ us }) => us > 0)];
  const restUs = known.reduce((rest, { us }) => rest - us, compileUs ?? 0);
  return phases.length > 0 && restUs > 0
    ? [...known, { part: 'rest', label: 'The rest', us: restUs }]
    : known;
}

/** Whether threads make a time notably more than its wall time. */
export const holdsThreads = (us: number | null, wallUs: number | null): boolean =>
  us !== null && wallUs !== null && us > wallUs * 1.02;
