import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { groupBy } from '../../../../shared/grouping';
import { pathWithin } from '../../../platform/files';
import {
  batchesIn,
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

const WIDTH = 76;

/** Fills lines with whole arguments. */
const wrapped = (words: readonly string[]): string[] =>
  words.reduce<string[]>((lines, word) => {
    const longer = `${lines.at(-1)} ${word}`;
    return lines.length > 0 && longer.length <= WIDTH ? lines.with(-1, longer) : [...lines, word];
  }, []);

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

  const sourceOf = ({ command, file }: Compile): string => {
    const generated = pathWithin(buildRoot, command.source);
    return generated ? argument(generated, '${PROJECT_BINARY_DIR}/') : argument(file);
  };

  /** The sources are all of one target, of which `like` is one. */
  const setting = (like: Compile, sources: readonly string[], property: string): string[] => [
    'set_source_files_properties(',
    ...indented([
      ...sources,
      `${isAtTop(like) ? '' : `TARGET_DIRECTORY ${like.target} `}PROPERTIES ${property})`,
    ]),
  ];

  const skipping = (leftOut: readonly LeftOut[], property: string): string[] =>
    [...groupBy(leftOut, ({ compile }) => compile.target).values()].flatMap((own) =>
      setting(
        own[0]!.compile,
        own.map(({ compile, why }) => `${sourceOf(compile)} # ${why}`),
        `${property} ON`,
      ),
    );

  const ifExists = (targets: readonly string[], version: string, lines: readonly string[]): string[] =>
    when(
      [...targets.map((target) => `TARGET ${target}`), `NOT CMAKE_VERSION VERSION_LESS ${version}`].join(
        ' AND ',
      ),
      lines,
    );

  const versionFor = (leftOut: readonly LeftOut[]): string =>
    leftOut.every(({ compile }) => isAtTop(compile)) ? '3.16' : '3.18';

  /** `groups` has those of all targets, since targets that share a source share its group too. */
  function unity(changes: readonly UnityChange[], groups: readonly unknown[]): string[] {
    const { target, batchSize, leftOut, group } = changes[0]!;
    const enabling = (how: string): string =>
      `set_target_properties(${target} PROPERTIES UNITY_BUILD ON ${how})`;
    if (group === undefined)
      return ifExists([target], versionFor(leftOut), [
        enabling(`UNITY_BUILD_BATCH_SIZE ${batchSize}`),
        ...skipping(leftOut, 'SKIP_UNITY_BUILD_INCLUSION'),
      ]);
    return ifExists([target], '3.18', [
      `# ${REASONS.groups}`,
      enabling('UNITY_BUILD_MODE GROUP'),
      ...changes.flatMap((change) =>
        batchesIn([change]).flatMap((members, part) => {
          const name = `group${groups.indexOf(change.group) + 1}${part > 0 ? `_${part + 1}` : ''}`;
          return setting(members[0]!, wrapped(members.map(sourceOf)), `UNITY_GROUP ${name}`);
        }),
      ),
    ]);
  }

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
    return ifExists(targets, versionFor(leftOut), [
      `target_precompile_headers(${first} PRIVATE`,
      ...indented(wrapped([...spelled.slice(0, -1), `${spelled.at(-1)})`])),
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
    canGroup: true,
    knows: (target) => /^[\w.+-]+$/.test(target),
    propose(changes: Changes) {
      const groups = [...new Set(changes.unity.flatMap(({ group }) => group ?? []))];
      const blocks = [
        changes.unity.length > 0
          ? [
              `# ${REASONS.unity}`,
              ...[...groupBy(changes.unity, ({ target }) => target).values()].flatMap((own) =>
                unity(own, groups),
              ),
            ]
          : [],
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
