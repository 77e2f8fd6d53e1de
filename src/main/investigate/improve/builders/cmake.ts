import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { groupBy } from '../../../../shared/grouping';
import { pathWithin } from '../../../platform/files';
import {
  type Changes,
  type Compile,
  type LeftOut,
  type LinkChange,
  type PchChange,
  REASONS,
  type UnityChange,
} from '../changes';
import { appended } from '../patch';
import type { BuildLanguage } from './builder';

const buildRootOf = (path: string): string =>
  existsSync(join(path, 'CMakeCache.txt')) || dirname(path) === path ? path : buildRootOf(dirname(path));

/** The project's text stays one argument, and names no variable. */
const argument = (text: string, prefix = ''): string =>
  /^[\w./+<>=-]+$/.test(text) ? prefix + text : `"${prefix}${text.replace(/[\\"$;]/g, '\\$&')}"`;

const indented = (lines: readonly string[]): string[] => lines.map((line) => `\t${line}`);

/** A target may exist in some configurations only. */
const when = (condition: string, lines: readonly string[]): string[] => [
  `if(${condition})`,
  ...indented(lines),
  'endif()',
];

/** All goes at the end of the top CMakeLists.txt, where every target is known, so that vendored projects stay as they are. */
export function cmakeLanguage(compiles: readonly Compile[]): BuildLanguage {
  const buildRoot = buildRootOf(compiles[0]!.command.output);
  const isAtTop = ({ command }: Compile): boolean =>
    command.output.startsWith(join(buildRoot, 'CMakeFiles/'));

  const skipping = (leftOut: readonly LeftOut[], property: string): string[] =>
    [...groupBy(leftOut, ({ compile }) => compile.target)].flatMap(([target, own]) => [
      'set_source_files_properties(',
      ...indented([
        ...own.map(({ compile: { command, file }, why }) => {
          const generated = pathWithin(buildRoot, command.source);
          return `${generated ? argument(generated, '${PROJECT_BINARY_DIR}/') : argument(file)} # ${why}`;
        }),
        `${isAtTop(own[0]!.compile) ? '' : `TARGET_DIRECTORY ${target} `}PROPERTIES ${property} ON)`,
      ]),
    ]);

  const ifExists = (
    targets: readonly string[],
    leftOut: readonly LeftOut[],
    lines: readonly string[],
  ): string[] => {
    const version = leftOut.every(({ compile }) => isAtTop(compile)) ? '3.16' : '3.18';
    return when(
      [...targets.map((target) => `TARGET ${target}`), `NOT CMAKE_VERSION VERSION_LESS ${version}`].join(
        ' AND ',
      ),
      lines,
    );
  };

  const unity = ({ target, batchSize, leftOut }: UnityChange): string[] =>
    ifExists([target], leftOut, [
      `set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${batchSize})`,
      ...skipping(leftOut, 'SKIP_UNITY_BUILD_INCLUSION'),
    ]);

  function pch({ targets, language, headers, leftOut }: PchChange): string[] {
    const [first, ...others] = targets;
    const isMixed = compiles.some(
      (compile) => targets.includes(compile.target) && compile.language !== language,
    );
    const spelled = headers.map((header) => {
      const own = header.startsWith('<')
        ? header.replace('>', isMixed ? '$<ANGLE-R>' : '>')
        : argument(header, '${PROJECT_SOURCE_DIR}/');
      return isMixed
        ? `"$<$<COMPILE_LANGUAGE:${language === 'c' ? 'C' : 'CXX'}>:${own.replace(/^"|"$/g, '')}>"`
        : own;
    });
    return ifExists(targets, leftOut, [
      `target_precompile_headers(${first} PRIVATE`,
      ...indented(`${spelled.join(' ')})`.match(/\S.{0,75}(?= |$)|\S+/g)!),
      ...others.map((target) => `target_precompile_headers(${target} REUSE_FROM ${first})`),
      ...skipping(leftOut, 'SKIP_PRECOMPILE_HEADERS'),
    ]);
  }

  function link({ targets, linker }: LinkChange): string[] {
    const forEach = (line: (target: string) => string): string[] => [
      'foreach(target',
      ...indented(targets),
      ')',
      ...indented(when('TARGET ${target}', [line('${target}')])),
      'endforeach()',
    ];
    if (!linker)
      return [
        `# ${REASONS.debugInfo}`,
        ...when(
          'CMAKE_SYSTEM_NAME STREQUAL "Linux"',
          forEach((target) => `target_compile_options(${target} PRIVATE -gsplit-dwarf)`),
        ),
      ];
    const found = `HAVE_${linker.toUpperCase()}`;
    return [
      `# ${linker}: ${REASONS.linker}`,
      ...when('NOT CMAKE_VERSION VERSION_LESS 3.18', [
        'include(CheckLinkerFlag)',
        `check_linker_flag(${compiles.some(({ language }) => language === 'c++') ? 'CXX' : 'C'} -fuse-ld=${linker} ${found})`,
      ]),
      ...when(
        found,
        forEach((target) => `target_link_options(${target} PRIVATE -fuse-ld=${linker})`),
      ),
    ];
  }

  return {
    canLeaveOut: true,
    knows: (target) => /^[\w.+-]+$/.test(target),
    propose(changes: Changes) {
      const blocks = [
        changes.unity.length > 0 ? [`# ${REASONS.unity}`, ...changes.unity.flatMap(unity)] : [],
        changes.pch.length > 0 ? [`# ${REASONS.pch}`, ...changes.pch.flatMap(pch)] : [],
        ...changes.link.map(link),
      ].filter((lines) => lines.length > 0);
      const apply = (text: string): string =>
        blocks.reduce((now, lines) => appended(now, inStyleOf(text, `${lines.join('\n')}\n`)), text);
      return { edits: [...changes.edits, { file: 'CMakeLists.txt', apply }] };
    },
  };
}

function inStyleOf(text: string, block: string): string {
  const indent = /^(?:if|IF) ?\(.*\)\n([ \t]+)/m.exec(text)?.[1] ?? '  ';
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  const isUpper = count(/^\s*[A-Z_]+ ?\(/gm) > count(/^\s*[a-z_]+ ?\(/gm);
  return block
    .replace(/^\t*\w+\(/gm, (command) => (isUpper ? command.toUpperCase() : command))
    .replaceAll('\t', indent);
}
