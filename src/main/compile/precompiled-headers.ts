import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { CompileCommand } from '../project/compile-command';
import { physical } from '../platform/files';
import type { Option } from '../project/options';
import { isHeader } from '../project/source-files';

export const isPrecompiledHeader = ({ source, options }: CompileCommand): boolean =>
  isHeader(source) ||
  options.some((option) => /^(-x ?c(\+\+)?-header|-Xclang -emit-pch)$/.test(option.join(' ')));

/** `-include-pch` names the result itself. For `-include X`, the driver looks for `X.gch` or `X.pch`. */
function refersTo(option: Option, directory: string, header: CompileCommand): boolean {
  const named = (): string => physical(resolve(directory, option.at(-1) ?? ''));
  if (option.includes('-include-pch')) return named() === header.output;
  return (
    option[0] === '-include' && /\.[gp]ch$/.test(header.output) && named() === header.output.slice(0, -4)
  );
}

export const usesHeader = (command: CompileCommand, header: CompileCommand): boolean =>
  command !== header && command.options.some((option) => refersTo(option, command.directory, header));

/** Builds a recording's precompiled headers into scratch, and points their users there. */
export class PrecompiledHeaders {
  private readonly built = new Map<CompileCommand, string>();

  constructor(private readonly scratch: string) {}

  async reserveOutput(header: CompileCommand): Promise<string> {
    const reserved = this.built.get(header);
    if (reserved) return reserved;
    const output = join(this.scratch, `header-${this.built.size}`, basename(header.output));
    this.built.set(header, output);
    await mkdir(dirname(output));
    // gcc reads the header itself where it finds that the precompiled one does not fit.
    if (/\.[gp]ch$/.test(output))
      await writeFile(output.slice(0, -4), `#include "${header.output.slice(0, -4)}"\n`);
    return output;
  }

  redirect(command: CompileCommand): Option[] {
    return command.options.map((option) => {
      for (const [header, output] of this.built) {
        if (header === command || !refersTo(option, command.directory, header)) continue;
        return option.with(-1, option[0] === '-include' ? output.slice(0, -4) : output);
      }
      return option;
    });
  }
}
