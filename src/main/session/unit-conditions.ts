// Conditions on a row of the stored table `units`, which say what its compiler can report.

export const TIMES_HEADERS = "(family IN ('clang', 'embedded') AND granularity_us IS NOT NULL)";

export const IS_CRATE = "coalesce(family = 'rustc', false)";

/** A precompiled header or module, which is in no program. */
export const IS_PRECOMPILED = String.raw`regexp_matches(coalesce(output, ''), '\.[gp]c[hm](/[^/]+)?$')`;

/** A short step without an output only prints or checks something. */
export const MESSAGE_US = 100_000;
export const IS_MESSAGE = `(kind = 'other' AND coalesce(output, '') = '' AND wall_us < ${MESSAGE_US})`;

/** A file, or one in a folder with a precompiled header for each language. */
export const GCC_PCH = /\.gch(\/[^/]+)?$/;

/** The same for gcc or clang. */
export const PCH = /\.[gp]ch(\/[^/]+)?$/;
