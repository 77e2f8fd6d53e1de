import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { RemarkKind } from '../../shared/vocabulary';
import { memoise } from '../platform/memoise';
import type { UnitRows } from '../session/unit-rows';
import { sessionPath } from './compiler-files';
import type { FinishedCompile } from './toolchain';

export interface SourceRemark {
  symbol: string | null;
  file: string;
  line: number;
  kind: RemarkKind;
  pass: string | null;
  message: string;
}

/** clang cuts from a remark's path the folders that it shares with the working directory, and does not say how many. */
function findFrom(directory: string, file: string): string {
  for (let folder = directory; folder !== dirname(folder); folder = dirname(folder))
    if (existsSync(resolve(folder, file))) return resolve(folder, file);
  return resolve(directory, file);
}

/** Gives a function that stores each remark once: a pass that runs again says the same again. */
export function remarkStore(compile: FinishedCompile, rows: UnitRows): (remark: SourceRemark) => void {
  const seen = new Set<string>();
  const pathOf = memoise((file) => sessionPath(compile, findFrom(compile.directory, file)));
  return ({ symbol, file, line, kind, pass, message }) => {
    const key = `${symbol} ${line} ${file} ${message}`;
    if (line === 0 || seen.has(key)) return;
    seen.add(key);
    rows.add('remarks', { symbol, file: pathOf(file), line, kind, pass, message });
  };
}
