import { readSelfProfile } from '../../formats/self-profile';
import { appendEvents, emptyTrace } from '../../formats/trace';
import type { StringPool } from '../../kernels/string-pool';
import { addTimeline } from '../../session/timeline-rows';
import type { Dialect } from '../../toolchains/clang/event-names';
import { buildTimeline } from '../../toolchains/clang/timeline';
import { RUSTC_DIALECT } from '../../toolchains/rustc/phases';
import { queryEvents, withItems } from '../../toolchains/rustc/queries';
import { PLACELESS, startAtZero } from './llvm-trace';
import { RUSTC } from './rustc';
import { UnitDraft } from './unit-draft';

/** With no trace of LLVM's own beside them, the activities that run LLVM stand for its phases. */
const DIALECT: Dialect = {
  ...RUSTC_DIALECT,
  phaseOf(name, outer) {
    if (name.startsWith('LLVM_module_codegen')) return 'backend';
    return /^LLVM_(module_optimize|lto_optimize|(thin|fat)_lto_)/.test(name)
      ? 'optimizer'
      : RUSTC_DIALECT.phaseOf(name, outer);
  },
};

export function selfProfileUnit(file: Buffer, strings: StringPool): UnitDraft {
  const [profile, trace] = [readSelfProfile(file), emptyTrace(strings)];
  const { threads, macros, shared } = queryEvents(trace, profile, 0, false);
  appendEvents(trace, threads);
  const unit = new UnitDraft('rustc-profile', RUSTC);
  const { startUs, wallUs } = startAtZero(trace);
  unit.timers = (rows) => {
    addTimeline(
      rows,
      withItems(buildTimeline(trace, { ...PLACELESS, wallUs, granularityUs: 0 }, DIALECT), shared),
    );
    for (const [name, total_us] of macros) rows.add('macros', { name, total_us });
  };
  Object.assign(unit.facts, {
    name: /--crate-name[ =](\S+)/.exec(profile.command)?.[1] ?? null,
    wallUs,
    timeline: { startUs, epochUs: profile.startEpochUs, granularityUs: 0 },
  });
  if (trace.detail.every((id) => id < 0))
    unit.note('functions', 'The profile names no items. Add -Z self-profile-events=default,args for them.');
  return unit;
}
