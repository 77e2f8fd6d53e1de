import { readFileSync, statSync } from 'node:fs';

/** An include, whose `name` is null where a macro gives it. `isInBody` is true inside a function or an initialiser. */
export interface Directive {
  name: string | null;
  isInBody: boolean;
}

/** A file's includes and the code between them, in order, from every branch of its conditions. */
export type Outline = (Directive | 'code')[];

const LARGEST_FILE_BYTES = 1 << 24;
const MOST_REMEMBERED = 10_000;

const COMMENT_OR_LITERAL = /\/\*[^]*?(?:\*\/|$)|\/\/.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'/g;
const INCLUDE = /^(?:#|%:)\s*(?:include(?:_next)?|import)\b\s*(?:[<"]([^>"]*))?/;

/** One file has many spellings, and all end alike. */
export const lastName = (path: string): string =>
  path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1).toLowerCase();

export function outlineOf(text: string): Outline {
  const lines = text
    .replace(/^\uFEFF|\\\r?\n/g, '')
    .replace(COMMENT_OR_LITERAL, (found) => (found.startsWith('/') ? ' ' : found.replace(/[{};]/g, '_')))
    .split('\n');
  const outline: Outline = [];
  const areBodies: boolean[] = [];
  let [statement, isBalanced] = ['', true];
  for (const line of lines.map((one) => one.trim()).filter(Boolean)) {
    const include = INCLUDE.exec(line);
    if (include)
      outline.push({ name: include[1] ? lastName(include[1]) : null, isInBody: areBodies.at(-1) ?? false });
    if (/^(#|%:)/.test(line)) continue;
    if (outline.at(-1) !== 'code') outline.push('code');
    for (const piece of line.split(/([{};])/)) {
      if (piece === '{')
        areBodies.push(
          areBodies.at(-1) || (/[)=]/.test(statement) && !/\bnamespace\b|\bextern\s*"/.test(statement)),
        );
      else if (piece === '}' && areBodies.pop() === undefined) isBalanced = false;
      statement = /^[{};]$/.test(piece) ? '' : `${statement} ${piece}`;
    }
  }
  // Branches of a condition can each open the same brace, and then no place is known to be in a body.
  return isBalanced && areBodies.length === 0
    ? outline
    : outline.map((part) => (part === 'code' ? part : { ...part, isInBody: false }));
}

const remembered = new Map<string, { changedMs: number; outline: Outline }>();

/** Null unless the file is as it was at `sinceUs`, in Unix time. */
export function readOutline(path: string, sinceUs: number): Outline | null {
  try {
    const facts = statSync(path);
    if (!facts.isFile() || facts.size > LARGEST_FILE_BYTES || facts.ctimeMs * 1000 > sinceUs) return null;
    // The kernel's own files claim to be empty, and reading one can block.
    if (facts.size === 0) return [];
    if (remembered.get(path)?.changedMs !== facts.ctimeMs) {
      if (remembered.size >= MOST_REMEMBERED) remembered.clear();
      remembered.set(path, { changedMs: facts.ctimeMs, outline: outlineOf(readFileSync(path, 'utf8')) });
    }
    return remembered.get(path)!.outline;
  } catch {
    return null;
  }
}
