import { readFileSync, realpathSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { groupBy } from '../../../shared/grouping';
import { type Outline, readOutlines, type Stretch } from '../../formats/outline';
import { type Include, readIncludeGraph } from '../../formats/preprocessed';
import type { Declaration } from '../../formats/scopes';
import { readSourceWords, type SourceWords } from '../../formats/source-words';
import { runOnLanes } from '../../jobs/lanes';
import { displayPath } from '../../platform/files';
import { memoise } from '../../platform/memoise';
import type { Compile } from './changes';
import { headerVariablesOf } from './header-variables';
import type { Sandbox } from './sandbox';

/** A preprocessed unit. The project's files are named from its root, and all others absolutely. */
export interface Preprocessed {
  source: Outline;
  files: Map<string, Outline>;
  includes: Include[];
  byIncluder: Map<string, Include[]>;
  /** The namespaces that the project's files open with `using`. */
  usings: string[];
  headerVariables: string[];
  isCxx: boolean;
}

/** The words of a file that are macros somewhere, and those that are declared more than once. */
type Contested = Record<'macros' | 'names', string[]>;

export const isOutside = (path: string): boolean => path.startsWith('/');

/** A project's own headers can lie outside its folder, and an installed library's be found through a plain `-I`. */
export const isSystem = (file: Outline): boolean =>
  isOutside(file.path) && (file.isSystem || /^\/(usr\/(local\/)?(include|lib)|nix\/store)/.test(file.path));

/** True if the unit has the file, and it reads the same there. */
export const has = (unit: Preprocessed, file: Outline): boolean => unit.files.get(file.path) === file;

/** The files that a unit reads, if only those of its includes are followed for which the test holds. */
export function reachedBy(
  { source, byIncluder }: Preprocessed,
  follows: (include: Include) => boolean,
): Set<string> {
  const files = new Set([source.path]);
  for (const file of files)
    for (const include of byIncluder.get(file) ?? []) if (follows(include)) files.add(include.header);
  return files;
}

/** What each unit includes, declares and defines. Units share the outline of a header that reads the same in both. */
export class Survey {
  readonly units = new Map<Compile, Preprocessed>();
  readonly declarations = new Map<string, { file: Outline; declaration: Declaration }[]>();
  readonly macros = new Map<string, Outline[]>();
  readonly wordsOf: (path: string) => SourceWords;
  private readonly outlines = new Map<string, Outline>();
  private readonly stretches = new Map<string, Stretch>();
  private readonly contested = new Map<Outline, Contested>();
  private outputs = 0;

  constructor(
    private readonly root: string,
    private readonly sandbox: Sandbox,
  ) {
    this.wordsOf = memoise((path) => readSourceWords(readFileSync(resolve(root, path), 'latin1')));
  }

  async addAll(compiles: readonly Compile[], jobs: number): Promise<this> {
    await runOnLanes(compiles, jobs, this.sandbox.signal, async (compile) => {
      const unit = await this.preprocess(compile, compile.command.source);
      if (unit) this.units.set(compile, unit);
    });
    return this;
  }

  /** True if the compiler accepts the source with the flags of this compile. */
  async accepts(like: Compile, source: string): Promise<boolean> {
    return this.run(like, ['-fsyntax-only'], source);
  }

  /** With the flags of `like`. Null if the compiler refuses. */
  async preprocess(
    like: Compile,
    source: string,
    flags: readonly string[] = [],
  ): Promise<Preprocessed | null> {
    const output = join(this.sandbox.scratch, `survey-${this.outputs++}.i`);
    if (!(await this.run(like, [...flags, '-E', '-dD', '-dI', '-o', output], source))) return null;
    const bytes = await readFile(output);
    await rm(output);
    const identify = memoise((path) =>
      displayPath(this.root, realpathSync.native(resolve(like.command.directory, path))),
    );
    const outlines = readOutlines(bytes.toString(), identify(source), identify, this.stretches).map(
      (outline) => this.shared(outline),
    );
    const includes = readIncludeGraph([bytes], identify).includes.map((one) => ({
      ...one,
      includer: one.includer || outlines[0]!.path,
    }));
    return {
      source: outlines[0]!,
      files: new Map(outlines.map((outline) => [outline.path, outline])),
      includes,
      byIncluder: groupBy(includes, ({ includer }) => includer),
      usings: [...new Set(outlines.flatMap((file) => (isSystem(file) ? [] : file.usings)))],
      headerVariables: headerVariablesOf(
        outlines[0]!,
        outlines.slice(1).filter((file) => !isSystem(file)),
      ),
      isCxx: like.language === 'c++',
    };
  }

  /** Few of a file's names could clash, and a search asks for them again with every other file. */
  contestedIn(file: Outline): Contested {
    if (!this.contested.has(file)) {
      const { all, free } = this.wordsOf(file.path);
      // A name that a macro has made is in no text.
      const names = new Set([...free, ...file.declarations.map(({ name }) => name)]);
      this.contested.set(file, {
        macros: [...all].filter((name) => this.macros.has(name)),
        names: [...names].filter((name) => (this.declarations.get(name)?.length ?? 0) > 1),
      });
    }
    return this.contested.get(file)!;
  }

  private async run(
    { command, language }: Compile,
    flags: readonly string[],
    source: string,
  ): Promise<boolean> {
    const words = [command.driver, ...command.options.flat(), ...flags, '-w', '-x', language, source];
    return !(await this.sandbox.run(words, command.directory, command.env)).failure;
  }

  private shared(file: Outline): Outline {
    const key = `${file.path} ${file.digest}`;
    if (this.outlines.has(key)) return this.outlines.get(key)!;
    this.outlines.set(key, file);
    this.contested.clear();
    const listIn = <T>(index: Map<string, T[]>, name: string): T[] =>
      index.get(name) ?? index.set(name, []).get(name)!;
    for (const declaration of file.declarations)
      listIn(this.declarations, declaration.name).push({ file, declaration });
    for (const name of file.macros.keys()) listIn(this.macros, name).push(file);
    return file;
  }
}
