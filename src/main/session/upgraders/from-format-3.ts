import { quotedString } from '@duckdb/node-api';
import type { Manifest, Note } from '../../../shared/manifest';
import { Secrets } from '../../../shared/redaction/secrets';
import { readOriginals } from '../originals';
import type { Upgrader } from './upgrader';

const OPENINGS_OF_GAPS = [
  'The build ended with status ',
  'Some objects were written by programs that were not recorded.',
  "A compiler's call could not be read",
  'What the build finished in the last seconds before it was stopped is missing',
];

const flagGap = (note: Note): Note =>
  OPENINGS_OF_GAPS.some((opening) => note.text.startsWith(opening)) ? { ...note, missesUnits: true } : note;

/** The manifest does not list a compiler that only linked, but such a one's label starts with its family. */
function addedColumns({ compilers, options }: Manifest): Record<string, string> {
  const cases = compilers.map(
    ({ label, family }) => `WHEN compiler = ${quotedString(label)} THEN '${family}'`,
  );
  const family = `CASE ${cases.join(' ')} WHEN true THEN split_part(compiler, ' ', 1) END`;
  return {
    family,
    mapped_bytes: 'NULL::BIGINT',
    ...Object.fromEntries(['label', 'package', 'scope'].map((name) => [name, 'NULL::VARCHAR'])),
    granularity_us: `(CASE WHEN start_us IS NULL THEN NULL WHEN ${family} IN ('gcc', 'rustc') THEN 0 ELSE ${options.granularityUs} END)::BIGINT`,
  };
}

/** Format 3 redacted nothing as it was stored, and only a note's words say that units are missing. */
export const fromFormat3: Upgrader = {
  // A note may repeat a secret that only the tables name.
  manifest: (stored) => new Secrets().learnSettings(stored.options).inManifest({ ...stored, notes: [] }),

  async session({ folder, manifest }) {
    const originals = await readOriginals(folder, manifest, { fromUnits: true });
    return {
      folder,
      manifest: originals.secrets.inManifest({ ...manifest, notes: manifest.notes.map(flagGap) }),
      openSecrets: originals.secrets,
      addedColumns: addedColumns(manifest),
      originals: () => Promise.resolve(originals),
    };
  },
};
