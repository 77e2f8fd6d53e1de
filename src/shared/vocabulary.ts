export const CATEGORIES = ['frontend', 'include', 'template', 'pass', 'analysis', 'group', 'other'] as const;
export type Category = (typeof CATEGORIES)[number];

export const CATEGORY_LABELS: Record<Category, string> = {
  frontend: 'Front end',
  include: 'Include',
  template: 'Template',
  pass: 'Pass',
  analysis: 'Analysis',
  group: 'Pass manager',
  other: 'Other',
};

/** The event that stands for a pause in which clang's trace buffer grew. */
export const STALL_EVENT = 'Trace buffer growth';

/** These interrupt whichever pass is running, and are no part of its work. */
export const PAUSE_EVENTS = [STALL_EVENT, 'Garbage collection'];

/** gcc's report does not part its optimiser from its back end, hence the joint phase. */
export const PHASES = ['frontend', 'optimizer', 'backend', 'optimizer_and_backend'] as const;
export type Phase = (typeof PHASES)[number];

export const PHASE_LABELS: Record<Phase, string> = {
  frontend: 'Front end',
  optimizer: 'Optimiser',
  backend: 'Back end',
  optimizer_and_backend: 'Optimiser and back end',
};

export type Origin = 'reported' | 'derived' | 'sampled' | 'replayed';

export const ORIGIN_MEANINGS: Record<Origin, string> = {
  reported: 'Reported by the compiler or the kernel',
  derived: "Derived from the compiler's output",
  sampled: 'Sampled from the running process',
  replayed: 'Replayed in the embedded LLVM',
};

export type UnitStatus = 'ok' | 'failed' | 'cancelled' | 'cached';

/** The untimed work on a file: counters, its IR before and after, NewGVN's rounds, and all of LLVM's statistics. */
export const STEPS = ['counters', 'ir', 'iterations', 'statistics'] as const;
export type Step = (typeof STEPS)[number];
export type StepOutcome = 'ok' | 'failed' | 'waiting';

export const COMPILER_FAMILIES = ['clang', 'gcc', 'embedded'] as const;
export type CompilerFamily = (typeof COMPILER_FAMILIES)[number];

export const PROJECT_KINDS = ['database', 'cmake', 'meson', 'loose'] as const;
export type ProjectKind = (typeof PROJECT_KINDS)[number];

export const PROJECT_KIND_LABELS: Record<ProjectKind, string> = {
  database: 'Compilation database',
  cmake: 'CMake project',
  meson: 'Meson project',
  loose: 'Loose sources',
};

export const REPORT_FORMATS = ['text', 'json', 'csv'] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];
