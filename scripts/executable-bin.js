// Makes the command's file start in bash and go on in Node, since Node discards at once what a build must inherit:
// the signals that are ignored, the descriptors that are open, and the limit on them. platform/linux/inherited.ts reads them.
import { chmod, readFile, writeFile } from 'node:fs/promises';

// This runs `bash -pc '. "$1"' node FILE`. Unlike sh, bash keeps every variable, and with -p it reads no start-up file.
// On Windows npm takes the line apart itself, sees one variable and then `node`, and so needs no bash.
const SHEBANG = String.raw`#!/usr/bin/env -S PASSLIGHT_INHERITED=1\_/bin/bash\_-pc\_".\_\"\$1\"" node`;

// V8 reserves 10 GiB of addresses for each WebAssembly memory, unless it checks bounds itself. A recording on two cores then needs 14 GiB.
const ADDRESS_SPACE = [
  '_kib=$(ulimit -Sv)',
  'if [ "$_kib" != unlimited ]; then set -- --disable-wasm-trap-handler "$@"',
  '((_kib >= 16 << 20)) || { echo "passlight: It needs 16 GiB of address space, though far less memory, and ulimit -v allows $((_kib >> 10)) MiB. Raise that limit." >&2; exit 2; }',
  'fi',
];

// To JavaScript this is a string and a comment.
const PRELUDE = [
  "':' //",
  'PASSLIGHT_INHERITED="$(ulimit -Sn)|"',
  'for _open in /proc/$$/fd/*; do [ -e "$_open" ] && PASSLIGHT_INHERITED+=" ${_open##*/}"; done',
  'PASSLIGHT_INHERITED+="|$(trap -p)"',
  ...ADDRESS_SPACE,
  'exec node "$@"',
].join('; ');

export const executableBin = (file) => ({
  name: 'executable-bin',
  async writeBundle() {
    await writeFile(file, `${SHEBANG}\n${PRELUDE}\n${await readFile(file, 'utf8')}`);
    // npm link sets this mode only once, and every build writes the file anew.
    await chmod(file, 0o755);
  },
});
