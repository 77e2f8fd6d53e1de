import { readFileSync, statSync } from 'node:fs';
import { LRUCache } from 'lru-cache';

/** An include, whose `name` is null where a macro gives it. `isInBody` is true inside a function or an initialiser. */
interface Directive {
  name: string | null;
  isInBody: boolean;
}

/** A file's includes and the code between them, in order, from every branch of its conditions. */
export type Outline = (Directive | 'code')[];

export interface HeaderText {
  outline: Outline;
  /** True if its last declaration is a template outside any namespace. */
  endsInTemplate: boolean;
  /** The include that follows its last code, as it is spelled. */
  lastInclude: string | null;
}

const LARGEST_FILE_BYTES = 1 << 24;
const MOST_REMEMBERED = 10_000;

const COMMENT_OR_LITERAL = /\/\*[^]*?(?:\*\/|$)|\/\/.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'/g;
const INCLUDE = /^(?:#|%:)\s*(?:include(?:_next)?|import)\b\s*(?:[<"]([^>"]*))?/;

/** One file has many spellings, and all end alike. */
export const lastName = (path: string): string =>
  path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1).toLowerCase();

export function describeHeader(text: string): HeaderText {
  const lines = text
    .replace(/^\uFEFF|\\\r?\n/g, '')
    .replace(COMMENT_OR_LITERAL, (found) => (found.startsWith('/') ? ' ' : found.replace(/[{};]/g, '_')))
    .split('\n');
  const outline: Outline = [];
  const areBodies: boolean[] = [];
  let [statement, isBalanced, endsInTemplate] = ['', true, false];
  let lastInclude: string | null = null;
  for (const line of lines.map((one) => one.trim()).filter(Boolean)) {
    const include = INCLUDE.exec(line);
    if (include)
      outline.push({ name: include[1] ? lastName(include[1]) : null, isInBody: areBodies.at(-1) ?? false });
    if (include) lastInclude = include[1] ?? null;
    if (/^(#|%:)/.test(line)) continue;
    lastInclude = null;
    if (outline.at(-1) !== 'code') outline.push('code');
    for (const piece of line.split(/([{};])/)) {
      if (areBodies.length === 0 && /^[{;]$/.test(piece) && statement.trim() !== '')
        endsInTemplate = /\btemplate\s*</.test(statement);
      if (piece === '{')
        areBodies.push(
          areBodies.at(-1) || (/[)=]/.test(statement) && !/\bnamespace\b|\bextern\s*"/.test(statement)),
        );
      else if (piece === '}' && areBodies.pop() === undefined) isBalanced = false;
      statement = /^[{};]$/.test(piece) ? '' : `${statement} ${piece}`;
    }
  }
  // Branches of a condition can each open the same brace, and then no place is known to be in a body.
  const knowsBodies = isBalanced && areBodies.length === 0;
  return {
    outline: outline.map((part) => (part === 'code' || knowsBodies ? part : { ...part, isInBody: false })),
    endsInTemplate,
    lastInclude,
  };
}

const remembered = new LRUCache<string, HeaderText, { path: string }>({
  max: MOST_REMEMBERED,
  memoMethod: (_key, _old, { context }) => describeHeader(readFileSync(context.path, 'utf8')),
});

/** Null unless the file is as it was at `sinceUs`, in Unix time. */
export function readHeader(path: string, sinceUs: number): HeaderText | null {
  try {
    const facts = statSync(path);
    if (!facts.isFile() || facts.size > LARGEST_FILE_BYTES || facts.ctimeMs * 1000 > sinceUs) return null;
    // The kernel's own files claim to be empty, and reading one can block.
    if (facts.size === 0) return describeHeader('');
    return remembered.memo(`${facts.ctimeMs} ${path}`, { context: { path } });
  } catch {
    return null;
  }
}
