// Usage: node tests/check-code.js SESSION [OBJDUMP]
// Compares every function of a session with the disassembly and the stack usage of a plain compile.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkCode } from './support/code-check.js';

const [session, objdump] = process.argv.slice(2);
const command = [join(import.meta.dirname, '../out/main/passlight.js'), 'query', session, '--json'];
const rows = (sql) => JSON.parse(execFileSync(process.execPath, [...command, sql], { maxBuffer: 2 ** 30 }));

const folder = mkdtempSync(join(tmpdir(), 'check-code-'));
const result = await checkCode(rows, folder, objdump).finally(() => rmSync(folder, { recursive: true }));
console.log(result);
process.exitCode = result.differences.length > 0 ? 1 : 0;
