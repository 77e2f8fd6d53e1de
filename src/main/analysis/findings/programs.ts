import { NUM, STR } from '../../../shared/columns';
import { groupBy } from '../../../shared/grouping';
import { formatDuration, formatShare, plural } from '../../../shared/quantities';
import { programOf } from '../../../shared/step-names';
import { UNIT_NAMES } from '../tables/sql';
import type { Finder } from './finder';
import { spentUs } from '../../session/unit-times';

const LEAST_SHARE = 0.15;
const LEAST_US = 500_000;
/** One or two long steps matter only if the build waits for them, which is a chain. */
const LEAST_COMMANDS = 3;

const ADVICE: [RegExp, string][] = [
  [
    /tidy|include-what-you-use|iwyu|cpplint|cppcheck/,
    'Leave it out of everyday builds, and run it in CI or on the files that changed.',
  ],
  [/libtool/, 'libtool is a long shell script that runs again for each file. Try slibtool in its place.'],
  [
    /^cmake$/,
    "With CMake's Makefiles most of these are messages and scans, which its Ninja generator does without.",
  ],
  [
    /(^|-)(gfortran|f77|f95|flang|ifx|gdc|ldc2|gnat\w*|nvcc|swiftc|as|[ny]asm)(-|$)/,
    'Passlight sees only the time and memory of this compiler. Start with its longest files: split them, or optimise them less in everyday builds.',
  ],
  [
    /^(distcc|icecc|pump)$/,
    'These are compiles on other machines, whose passes Passlight cannot see. To see them, record a build without it.',
  ],
  [/./, 'Make it faster, run it for fewer files, or let one run make several.'],
];

/** A program that many `other` steps run. Cargo's are left out, since each script is another program. */
export const costlyProgram: Finder = async (reader, wholeUs) => {
  const steps = await reader.select(
    { unit: NUM, file: STR, command: STR, us: NUM },
    `SELECT unit, file, command, ${spentUs(reader.manifest)} AS us
     FROM ${UNIT_NAMES} JOIN (SELECT unit, command FROM stored.units) USING (unit)
     WHERE unit_kind = 'other' AND status = 'ok' AND scope IS NULL AND command IS NOT NULL AND us IS NOT NULL ORDER BY us DESC, unit`,
  );
  const [worst] = [...groupBy(steps, ({ command }) => programOf(command) ?? 'shell')]
    .map(([program, own]) => ({
      program,
      longest: own[0]!,
      commands: new Set(own.map(({ command }) => command)).size,
      us: own.reduce((sum, { us }) => sum + us, 0),
    }))
    .filter(({ program, commands }) => program !== 'shell' && commands >= LEAST_COMMANDS)
    .sort((a, b) => b.us - a.us);
  if (!worst || worst.us < Math.max(LEAST_US, wholeUs * LEAST_SHARE)) return null;
  const { program, longest, commands, us } = worst;
  return {
    kind: 'program',
    title: `${program} takes ${formatShare(us / wholeUs)} of the compile time`,
    evidence: `It takes ${formatDuration(us)} in ${plural(commands, 'command')}, without the compiles and links that they start. The longest step is ${longest.file}, at ${formatDuration(longest.us)}.`,
    advice: ADVICE.find(([pattern]) => pattern.test(program))![1],
    weight: us / wholeUs,
    link: { view: 'time', tab: 'files', selected: { kind: 'file', unit: longest.unit } },
  };
};
