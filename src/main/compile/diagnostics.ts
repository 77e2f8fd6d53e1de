import { statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { linesOf } from '../toolchains/compiler-files';
import type { Toolchain } from '../toolchains/toolchain';

const MAX_MESSAGE_LENGTH = 16_000;
const LINES_BEFORE_ERROR = 10;
const NEARLY_FULL_BYTES = 2 ** 23;
const NEARLY_FULL_FILES = 16;
const ERROR = /\berror\b|Assertion/i;

/** The compiler's message for a failed compile, from just above its first error, so that warnings cannot bury it. */
export function readFailureMessage(logFile: string, toolchain: Toolchain): string {
  const lines: string[] = [];
  let lengthFromError = -1;
  try {
    for (const raw of toolchain.messagesIn?.(linesOf(logFile)) ?? linesOf(logFile)) {
      if (lengthFromError > MAX_MESSAGE_LENGTH) break;
      const line = stripVTControlCharacters(raw.slice(0, MAX_MESSAGE_LENGTH));
      if (lengthFromError >= 0 || ERROR.test(line)) lengthFromError += line.length + 1;
      else if (lines.length >= LINES_BEFORE_ERROR) lines.shift();
      lines.push(line);
    }
  } catch {
    // A log that is missing or past the limit on lines still gives what was read of it.
  }
  return lines.join('\n').trim();
}

/** A file that a full disk cut short looks damaged, and the room that it took is soon free again. */
export function scratchProblem(scratch: string): string | null {
  const { bavail, bsize, files, ffree } = statfsSync(scratch);
  const isFull = bavail * bsize < NEARLY_FULL_BYTES || (files > 0 && ffree < NEARLY_FULL_FILES);
  return isFull
    ? `The disk that holds ${dirname(scratch)} is full. Set TMPDIR to a folder with more room.`
    : null;
}

export const isMissingFile = (message: string): boolean =>
  /file not found|no such file or directory/i.test(message);

/** An untimed compile's log is full of the reports that it was asked for, which explain nothing. */
export function fromFirstError(message: string): string | null {
  const lines = message.split('\n');
  const first = lines.findIndex((line) => ERROR.test(line));
  return first < 0 ? null : lines.slice(first).join('\n');
}
