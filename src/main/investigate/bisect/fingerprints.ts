import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { STR } from '../../../shared/columns';
import { groupBy } from '../../../shared/grouping';
import type { PlannedUnit } from '../../compile/plan';
import { CONFIGURED, LARGE_BYTES } from '../../compile/reads';
import { digestOf } from '../../platform/files';
import { asBytes, factsOf, rawPath } from '../../platform/linux/file-watch';
import { memoise } from '../../platform/memoise';
import type { SessionReader } from '../../session/session-reader';
import type { Tree } from './subject';

const CLONE = '(clone)';

/** With a macro for its argument, such a search may be for any file. */
const SEARCH = /__has_(?:include|include_next|embed)\s*\(\s*(?:[<"]([^>"]+))?/g;

const pathsIn = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory() && !/\/\.git(\/|$)/.test(entry.parentPath))
    .map(({ parentPath, name }) => join(parentPath, name));

/** A unit compiles the same wherever its digest, taken over the same files, is the same. */
export interface Fingerprint {
  files: string[];
  digest: string;
}

/** Tells which of a commit's units are as they were at another. */
export class Fingerprints {
  private readonly configured: string;
  private readonly byName: Map<string, string[]>;
  /** All that could make a compile take another text for this file, or another path through it. */
  private readonly stateOf = memoise((file) => {
    const path = file
      .replace(CONFIGURED, () => asBytes(this.configured))
      .replace(CLONE, () => asBytes(this.tree.top));
    const facts = factsOf(path);
    if (!facts?.isFile()) return '';
    if (path === file && facts.size > LARGE_BYTES) return `${facts.size} ${facts.mtimeMs}`;
    const text = readFileSync(rawPath(path), 'latin1');
    const sought = [...text.matchAll(SEARCH)].flatMap(([, name]) => name ?? [...this.byName.keys()]);
    // A new file could come before one of the same name on the include path, even before a system header.
    const namesakes = [file, ...sought].map((name) => this.byName.get(basename(name)));
    return digestOf(this.placeless(text) + JSON.stringify(namesakes));
  });

  constructor(
    private readonly tree: Tree,
    private readonly units: readonly PlannedUnit[],
  ) {
    const buildRoot = units[0]?.buildRoot;
    this.configured = buildRoot ? dirname(buildRoot) : CONFIGURED;
    const paths = [tree.top, buildRoot ?? []].flat().flatMap(pathsIn);
    this.byName = groupBy(paths.map((path) => this.placeless(asBytes(path))).sort(), (path) =>
      basename(path),
    );
  }

  /** A unit whose reads could not be watched matches nothing. */
  matches(unit: PlannedUnit, known: Fingerprint | undefined): boolean {
    return known !== undefined && known.files.length > 0 && this.digest(unit, known.files) === known.digest;
  }

  /** By key, for the units that a session of this tree has. A unit also reads what its precompiled header read. */
  async of(reader: SessionReader): Promise<Record<string, Fingerprint>> {
    const rows = await reader.select(
      { key: STR, paths: STR.array() },
      'SELECT key, list(path) AS paths FROM stored.reads JOIN stored.units USING (unit) GROUP BY key',
    );
    const paths = new Map(rows.map(({ key, paths }) => [key, paths.map((path) => this.placeless(path))]));
    const filesOf = ({ key, needs = [] }: PlannedUnit): string[] => [
      ...(paths.get(key) ?? []),
      ...needs.flatMap(({ unit }) => filesOf(this.units[unit]!)),
    ];
    return Object.fromEntries(
      this.units.flatMap((unit) => {
        const files = [...new Set(filesOf(unit))];
        return paths.has(unit.key) ? [[unit.key, { files, digest: this.digest(unit, files) }]] : [];
      }),
    );
  }

  private digest({ command, driver }: PlannedUnit, files: readonly string[]): string {
    const inputs = files.map((file) => this.stateOf(file));
    return digestOf(this.placeless(JSON.stringify([this.tree.salt, command, driver, inputs])));
  }

  private placeless(text: string): string {
    return text.replaceAll(asBytes(this.configured), CONFIGURED).replaceAll(asBytes(this.tree.top), CLONE);
  }
}
