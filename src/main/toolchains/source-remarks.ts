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

/** Gives a function that stores each remark once: a pass that runs again says the same again. */
export function remarkStore(compile: FinishedCompile, rows: UnitRows): (remark: SourceRemark) => void {
  const seen = new Set<string>();
  const pathOf = memoise((file) => sessionPath(compile, compile.directory, file));
  return ({ symbol, file, line, kind, pass, message }) => {
    const key = `${symbol} ${line} ${file} ${message}`;
    if (line === 0 || seen.has(key)) return;
    seen.add(key);
    rows.add('remarks', { symbol, file: pathOf(file), line, kind, pass, message });
  };
}
