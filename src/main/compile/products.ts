import { existsSync, readFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { groupBy } from '../../shared/grouping';
import { neededModules } from '../formats/module-declarations';
import { physical } from '../platform/files';
import { type CompileCommand, languageCompiled } from '../project/compile-command';
import type { Option } from '../project/options';
import { isHeader } from '../project/source-files';
import { interfacesOf } from '../toolchains/gcc/modules';

const PRECOMPILED = /\.[gp]ch$/;

const isPrecompiledHeader = ({ source, options }: CompileCommand): boolean =>
  isHeader(source) ||
  options.some((option) => /^(-x ?c(\+\+)?-header|-Xclang -emit-pch)$/.test(option.join(' ')));

/** False for a precompiled header, and for a module's interface that is only precompiled. */
export const makesCode = (command: CompileCommand): boolean =>
  !isPrecompiledHeader(command) && !command.options.some(([flag]) => flag === '--precompile');

/** What a compile makes for other compiles to read: a precompiled header, or a module's interface. */
const productOf = (command: CompileCommand): string | undefined =>
  makesCode(command) ? command.moduleOutput : command.output;

/** gcc also takes a folder `X.gch`, with a precompiled header for each language, as qmake makes it. */
const asLookedFor = (product: string): string =>
  dirname(product).endsWith('.gch') ? dirname(product) : product;

/** What a precompiled header stands for. CMake compiles an empty source that includes it. */
const headerOf = ({ source, output }: CompileCommand): string =>
  PRECOMPILED.test(output) && existsSync(output.slice(0, -4)) ? output.slice(0, -4) : source;

/** The files that an option may mean. For `-include X`, a driver looks for `X.gch` or `X.pch` wherever it would for `X`. */
function filesMeant(option: Option, { directory, options }: CompileCommand): string[] {
  const named = (path: string, folder = ''): string => physical(resolve(directory, folder, path));
  const last = option.at(-1) ?? '';
  if (option.includes('-include-pch')) return [named(last)];
  if (last.startsWith('-fmodule-file=')) return [named(last.slice(last.lastIndexOf('=') + 1))];
  if (option[0] !== '-include') return [];
  const folders = options.flatMap(([flag = '', value]) =>
    /^-(I|iquote)/.test(flag) ? (value ?? flag.replace(/^-(I|iquote)/, '')) : [],
  );
  return ['', ...folders].flatMap((folder) => ['.gch', '.pch'].map((ending) => named(last + ending, folder)));
}

const moduleFolderIn = ([flag = '']: Option, { directory }: CompileCommand): string | undefined =>
  flag.startsWith('-fprebuilt-module-path=')
    ? dirname(physical(resolve(directory, flag.replace(/^.*?=/, ''), 'x')))
    : undefined;

/** Only the source says which of a folder's modules a file imports. */
function importsModule({ source }: CompileCommand, product: string): boolean {
  const text = existsSync(source) ? readFileSync(source, 'latin1') : '';
  return neededModules(text).some((name) => `${name.replace(':', '-')}.pcm` === basename(product));
}

/** gcc reads these where its build left them, so they only give an order. */
const gccInterfaces = (command: CompileCommand): ReturnType<typeof interfacesOf> =>
  interfacesOf({ ...command, flags: command.options.flat() });

export interface Need<T> {
  maker: T;
  file: string;
}

/** Which of a folder's compiles need what others make. */
export class CompileGraph<T extends { command: CompileCommand }> {
  private readonly makers = new Map<string, T>();
  /** By the name that a compile looks for. */
  private readonly products: Map<string, string[]>;

  constructor(all: readonly T[]) {
    for (const one of all) {
      const product = productOf(one.command) ?? gccInterfaces(one.command).written;
      if (product) this.makers.set(physical(product), one);
    }
    this.products = groupBy([...this.makers.keys()], asLookedFor);
  }

  needsOf({ command }: Pick<T, 'command'>): Need<T>[] {
    if (this.makers.size === 0) return [];
    const files = command.options.flatMap((option) => {
      const folder = moduleFolderIn(option, command);
      if (!folder) return this.productsMeant(option, command);
      return [...this.makers.keys()].filter(
        (file) => dirname(file) === folder && importsModule(command, file),
      );
    });
    return [...new Set([...files, ...gccInterfaces(command).read.map((file) => physical(file))])].flatMap(
      (file) => {
        const maker = this.makers.get(file);
        return maker && maker.command !== command ? { maker, file } : [];
      },
    );
  }

  /** The command with each `-include` of a precompiled header changed to the header's text. */
  withHeadersAsText(command: CompileCommand): CompileCommand {
    const options = command.options.map((option) => {
      const [product] = option[0] === '-include' ? this.productsMeant(option, command) : [];
      return product ? ['-include', headerOf(this.makers.get(product)!.command)] : option;
    });
    return { ...command, options };
  }

  private productsMeant(option: Option, command: CompileCommand): string[] {
    const named = filesMeant(option, command).flatMap((file) => this.products.get(file) ?? []);
    const fits = (product: string): boolean =>
      languageCompiled(this.makers.get(product)!.command) === languageCompiled(command);
    return named.length > 1 ? named.filter(fits) : named;
  }

  /** The chosen and all that they need, each after its own needs. */
  withNeeds(chosen: readonly T[]): T[] {
    const [seen, ordered] = [new Set<T>(), new Array<T>()];
    const visit = (one: T): void => {
      if (seen.has(one)) return;
      seen.add(one);
      for (const { maker } of this.needsOf(one)) visit(maker);
      ordered.push(one);
    };
    chosen.forEach(visit);
    return ordered;
  }

  /** Groups that run one after another. Those that make nothing for others come last. */
  inWaves<U extends Pick<T, 'command'>>(chosen: readonly U[]): U[][] {
    const depths = new Map<CompileCommand, number>();
    for (const maker of this.withNeeds([...this.makers.values()]))
      depths.set(
        maker.command,
        Math.max(0, ...this.needsOf(maker).map((need) => (depths.get(need.maker.command) ?? 0) + 1)),
      );
    const last = Math.max(-1, ...depths.values()) + 1;
    return Array.from({ length: last + 1 }, (_, depth) =>
      chosen.filter(({ command }) => (depths.get(command) ?? last) === depth),
    );
  }
}

/** Keeps in scratch what compiles make for each other, and points those that need it there. */
export class Products {
  private readonly made = new Map<string, string>();
  private readonly folders = new Map<string, string>();

  constructor(private readonly scratch: string) {}

  /** Where a compile is to write, and the flags for that. An object goes into its own `folder`. */
  async placeOutputs(command: CompileCommand, folder: string): Promise<{ output: string; flags: string[] }> {
    const [product, object] = [productOf(command), join(folder, 'unit.o')];
    if (!product) return { output: object, flags: [] };
    const original = asLookedFor(physical(product));
    const home = this.folders.get(dirname(original)) ?? join(this.scratch, `products-${this.folders.size}`);
    const copy = join(home, basename(original));
    const output = join(copy, relative(original, physical(product)));
    this.folders.set(dirname(original), home);
    this.made.set(original, copy);
    await mkdir(dirname(output), { recursive: true });
    // gcc reads the header itself where it finds that the precompiled one does not fit.
    if (PRECOMPILED.test(copy)) await writeFile(copy.slice(0, -4), `#include "${headerOf(command)}"\n`);
    return makesCode(command)
      ? { output: object, flags: [`-fmodule-output=${output}`] }
      : { output, flags: [] };
  }

  redirect(command: CompileCommand): Option[] {
    if (this.made.size === 0) return command.options;
    const own = asLookedFor(physical(productOf(command) ?? '/'));
    return command.options.flatMap((option) => {
      const modules = this.folders.get(moduleFolderIn(option, command) ?? '');
      if (modules) return [[`-fprebuilt-module-path=${modules}`], option];
      const made = this.made.get(
        filesMeant(option, command).find((file) => file !== own && this.made.has(file)) ?? '',
      );
      if (!made) return [option];
      const last = option.at(-1)!;
      const start = last.startsWith('-fmodule-file=') ? last.slice(0, last.lastIndexOf('=') + 1) : '';
      return [option.with(-1, option[0] === '-include' ? made.slice(0, -4) : start + made)];
    });
  }
}
