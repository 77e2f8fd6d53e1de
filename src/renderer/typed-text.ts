export const valueOf = (event: Event): string => (event.target as HTMLInputElement).value;

/** Commas separate globs, but those inside braces belong to one. */
export const splitGlobs = (text: string): string[] =>
  text
    .split(/,(?![^{]*\})/)
    .map((glob) => glob.trim())
    .filter(Boolean);
