export const CATEGORIES = ['frontend', 'include', 'template', 'pass', 'analysis', 'group', 'other'] as const;
export type Category = (typeof CATEGORIES)[number];

/** A flame also has frames that gather spans by their file or function. */
export const FRAME_CATEGORIES = ['file', 'function', ...CATEGORIES] as const;
export type FrameCategory = (typeof FRAME_CATEGORIES)[number];

export const CATEGORY_LABELS: Record<FrameCategory, string> = {
  file: 'File',
  function: 'Function',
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

/** gcc's assembler, which runs after the compiler and belongs to none of its phases. */
export const ASSEMBLER_EVENT = 'Assembler';

/** These interrupt whichever pass is running, and are no part of its work. */
export const PAUSE_EVENTS = [STALL_EVENT, 'Garbage collection'];

/** gcc's report does not part its optimiser from its back end, hence the joint phase. */
export const PHASES = ['frontend', 'optimizer', 'backend', 'optimizer_and_backend', 'link'] as const;
export type Phase = (typeof PHASES)[number];

export const PHASE_LABELS: Record<Phase, string> = {
  frontend: 'Front end',
  optimizer: 'Optimiser',
  backend: 'Back end',
  optimizer_and_backend: 'Optimiser and back end',
  link: 'Link',
};

export type Origin = 'reported' | 'derived' | 'sampled' | 'replayed' | 'predicted';

export const ORIGIN_MEANINGS: Record<Origin, string> = {
  reported: 'Reported by the compiler or the kernel',
  derived: "Derived from the compiler's output",
  sampled: 'Sampled from the running process',
  replayed: 'Replayed in the embedded LLVM',
  predicted: 'Predicted by a model of the build',
};

/** What a figure for a pass's memory is. None of them is a peak. */
export const MEMORY_MEASURES = {
  allocated: {
    label: 'Bytes allocated',
    description: "Allocated from gcc's collected heap, with nothing taken off for what was freed.",
  },
  net_heap: {
    label: 'Net heap change',
    description:
      'What malloc had handed out after the pass, less before it. A pass that frees memory is negative.',
  },
  net_resident: {
    label: 'Net resident change',
    description:
      "The whole process's resident memory after the phase, less before it, with the phases inside it.",
  },
};
export type MemoryMeasure = keyof typeof MEMORY_MEASURES;

export type UnitStatus = 'ok' | 'failed' | 'cancelled' | 'cached';

export const UNIT_KINDS = ['compile', 'link', 'other'] as const;
export type UnitKind = (typeof UNIT_KINDS)[number];

/** An optimisation that was made, one that was not, or what a pass found out. */
export type RemarkKind = 'passed' | 'missed' | 'analysis';

/** How a collector's work on a unit went. */
export const STEP_OUTCOMES = ['ok', 'failed', 'waiting'] as const;
export type StepOutcome = (typeof STEP_OUTCOMES)[number];

export const COMPILER_FAMILIES = ['clang', 'gcc', 'rustc', 'embedded'] as const;
export type CompilerFamily = (typeof COMPILER_FAMILIES)[number];

/** Also the compilers that Passlight cannot run, and knows from imports alone. */
export const SESSION_FAMILIES = [...COMPILER_FAMILIES, 'art', 'subzero', 'other'] as const;

/** What stands for the embedded LLVM where a compiler's path would. */
export const EMBEDDED_COMPILER = 'embedded';

export const PROJECT_KINDS = ['database', 'cmake', 'meson', 'loose', 'build', 'import'] as const;
export type ProjectKind = (typeof PROJECT_KINDS)[number];

export const PROJECT_KIND_LABELS: Record<ProjectKind, string> = {
  database: 'Compilation database',
  cmake: 'CMake project',
  meson: 'Meson project',
  loose: 'Loose sources',
  build: 'Build command',
  import: 'Import',
};

export const BUILD_FINDING = 'Passlight runs your build command, and times each compile and link in it.';

export const SIDES = ['base', 'new'] as const;
export type Side = (typeof SIDES)[number];

/** A crate is the user's own, or one that Cargo fetched. */
export type CrateScope = 'workspace' | 'dependency';

/** gcc prints its time report in hundredths of a second. */
export const TIME_REPORT_STEP_US = 10_000;
