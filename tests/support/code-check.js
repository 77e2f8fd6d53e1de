import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { split } from 'shlex';

const run = (program, args, cwd) =>
  execFileSync(program, args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 30 });

const NOP = /^((data16|cs) )*(nop[wl]?\b|xchg +%ax,%ax)/;

/**
 * Instructions within each function symbol's size, by every name that it has, with `.cold` parts added to their parent.
 * Padding is a run of nops that ends at an aligned address. A real nop can stand there too, so `most` counts those.
 */
export function disassemble(object, objdump) {
  const sections = new Map();
  let code;
  for (const line of run(objdump, ['-dz', '--no-show-raw-insn', object]).split('\n')) {
    const [, section] = /^Disassembly of section (.*):/.exec(line) ?? [];
    if (section) sections.set(section, (code = sections.get(section) ?? []));
    const [, address, text] = /^ *([0-9a-f]+):\t(.*)/.exec(line) ?? [];
    if (address) code.push({ address: Number.parseInt(address, 16), text });
  }
  const counts = new Map();
  for (const line of run(objdump, ['-t', object]).split('\n')) {
    const [, start, section, size, name] =
      /^([0-9a-f]+) .{6}F (\S+)\t([0-9a-f]+) +(?:\S+ )?(\S+)$/.exec(line) ?? [];
    if (!name) continue;
    const [from, to] = [start, size]
      .map((hex) => Number.parseInt(hex, 16))
      .map((n, i, [a]) => (i ? a + n : n));
    const own = (sections.get(section) ?? []).filter(({ address }) => address >= from && address < to);
    const count = counts.get(name.replace(/\.cold$/, '')) ?? { count: 0, most: 0, place: '' };
    let nextAddress = to;
    for (const { address, text } of own.toReversed()) {
      const isPadding = NOP.test(text) && nextAddress % 8 === 0 && nextAddress < to;
      if (!isPadding) [count.count, nextAddress] = [count.count + 1, address];
      if (!isPadding || text.trim() === 'nop') count.most++;
    }
    if (!name.endsWith('.cold')) count.place = `${section} ${from}`;
    counts.set(name.replace(/\.cold$/, ''), count);
  }
  return counts;
}

/** Compiles each unit of a session plainly into `folder`, and lists every function whose counters differ from that. */
export async function checkCode(rows, folder, objdump = 'objdump') {
  const result = { functions: 0, frames: 0, withRealNops: 0, differences: [] };
  const units = await rows("SELECT unit, file, compiler, command FROM units WHERE status = 'ok'");
  const counters = await rows(`SELECT unit, symbol, name, value FROM stats
    WHERE name IN ('code.instructions', 'code.frame_bytes') AND symbol IS NOT NULL`);
  for (const { unit, file, compiler, command } of units) {
    const differ = (text) => result.differences.push(`${file}: ${text}`);
    const ours = (name) => counters.filter((row) => row.unit === unit && row.name === name);
    const [program, ...args] = split(command).filter((word) => !/^-f(time-|plugin)/.test(word));
    // gcc's -fstack-usage has no symbols.
    const isGcc = compiler.startsWith('gcc');
    const frames = isGcc ? '-fcallgraph-info=su' : '-fstack-usage';
    // clang writes no such file for a unit without functions.
    writeFileSync(join(folder, 'unit.su'), '');
    run(program, [...args.slice(0, -1), join(folder, 'unit.o'), '-w', frames], folder);

    const code = disassemble(join(folder, 'unit.o'), objdump);
    const unseen = new Set([...code.values()].map(({ place }) => place));
    for (const { symbol, value } of ours('code.instructions')) {
      const { count, most, place } = code.get(symbol) ?? {};
      unseen.delete(place);
      result.functions++;
      if (value > count && value <= most) result.withRealNops++;
      else if (value !== count) differ(`${symbol} has ${value} instructions, and ${count} in the object`);
    }
    for (const place of unseen) differ(`no instruction count for the function at ${place}`);

    const usage = readFileSync(join(folder, isGcc ? 'unit.ci' : 'unit.su'), 'utf8');
    const line = isGcc ? /^node: { title: "(?:[^"]*:)?\*?([^"]+)".*\\n(\d+) bytes/gm : /([^:\n]+)\t(\d+)\t/g;
    const theirs = [...usage.matchAll(line)].map(([, symbol, bytes]) => `${symbol} ${bytes}`);
    for (const row of ours('code.frame_bytes')) {
      const frame = `${row.symbol} ${row.value}`;
      result.frames++;
      if (theirs.includes(frame)) theirs.splice(theirs.indexOf(frame), 1);
      else differ(`${frames} does not list the frame ${frame}`);
    }
    for (const frame of theirs) differ(`no frame for ${frame}`);
  }
  return result;
}
