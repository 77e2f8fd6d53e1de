import type { CommonCounter } from './counter-catalogue';
import { describeCounter, openSetOf, SPILLS_AND_FILLS } from './counters';
import { IMPORT_FORMATS, type ImportFormat } from './import-formats';
import { IMPORTED_METHODS, methodText } from './imported-counters';
import { type Manifest, NOT_IMPORTED, type Note, reasons } from './manifest';
import type { CompilerFamily } from './vocabulary';

const importedMethods = (formats: readonly ImportFormat[], name: string): string[] =>
  formats.flatMap((format) => {
    const method = IMPORTED_METHODS[format]?.[name as CommonCounter];
    return method ? `${IMPORT_FORMATS[format].label}: ${methodText(method)}` : [];
  });

/** What a counter counts with the session's compilers, and why a value of it may be absent. */
export function explainCounter(manifest: Manifest, name: string): { description: string; absence?: string } {
  const { description, methods } = describeCounter(name);
  const formats = manifest.imported?.formats ?? [];
  const hasLogs = formats.some((format) => format !== 'session');
  // Only a compiler that Passlight ran has a version, and counts by the catalogue's methods.
  const recorded = manifest.compilers.filter(({ version }) => !hasLogs || version !== '');
  const used = recorded.flatMap(({ family }) => methods[family as CompilerFamily] ?? []);
  const counts = used.flatMap((method) => ('counts' in method ? method.counts : []));
  const lacks = used.flatMap((method) => ('lacks' in method ? method.lacks : []));

  const named = [name === SPILLS_AND_FILLS ? 'code.spills' : name, openSetOf(name)];
  const applies = ({ topic, counters }: Note): boolean =>
    counters ? counters.some((counter) => named.includes(counter)) : topic === 'counters';
  const noted = counts.length > 0 ? reasons(manifest, applies) : undefined;
  return {
    description: [description, ...new Set(counts), ...importedMethods(formats, name)].join(' '),
    absence: [...new Set(lacks), noted, hasLogs && NOT_IMPORTED].filter(Boolean).join(' ') || undefined,
  };
}
