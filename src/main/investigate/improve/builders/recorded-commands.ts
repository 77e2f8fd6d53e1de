import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { nameSome } from '../../../../shared/comparison';
import { formatDuration } from '../../../../shared/quantities';
import { runOnLanes } from '../../../jobs/lanes';
import { asInclude, batchesIn, type Changes, type Compile } from '../changes';
import { editedFiles, writeFiles } from '../patch';
import type { Recorded } from '../recorded';
import type { Ran, Sandbox } from '../sandbox';
import type { Builder, Built, Proposal } from './builder';

interface Command {
  words: string[];
  directory: string;
  env: Record<string, string>;
  /** The sources whose change runs it again. None stands for all. */
  files?: string[];
}

const extensionOf = ({ language }: Pick<Compile, 'language'>, kind: 'h' | 'c'): string =>
  language === 'c' ? kind : `${kind}pp`;

const batchesOf = ({ unity }: Changes): { name: string; members: Compile[] }[] =>
  batchesIn(unity).map((members, at) => ({
    name: `unity_${at + 1}.${extensionOf(members[0]!, 'c')}`,
    members,
  }));

const headersOf = ({ pch }: Changes): (Changes['pch'][number] & { name: string })[] =>
  pch.map((change, at) => ({ ...change, name: `pch_${at + 1}.${extensionOf(change, 'h')}` }));

/** The files belong at the project's root. With `root` they work from anywhere. */
function attachmentsOf(changes: Changes, root = ''): Record<string, string> {
  const including = (files: readonly string[]): string =>
    files.map((file) => asInclude(file, (path) => (path.startsWith('/') ? path : join(root, path)))).join('');
  return Object.fromEntries([
    ...batchesOf(changes).map(
      ({ name, members }) => [name, including(members.map(({ file }) => file))] as const,
    ),
    ...headersOf(changes).map(({ name, headers }) => [name, including(headers)] as const),
  ]);
}

function propose(changes: Changes): Proposal {
  const filesOf = (compiles: readonly Compile[]): string =>
    nameSome(
      compiles.map(({ file }) => file),
      3,
    );
  const batches = batchesOf(changes).map(({ name }) => name);
  const instructions = [
    ...headersOf(changes).map(
      ({ name, language, members, leftOut }) =>
        `Copy ${name} to the project's root. Compile it first, with the flags of ${members[0]!.file} and -x ${language}-header -o ${name}.gch. ` +
        `Add -include ${name} as the first flag to ${filesOf(members)}${leftOut.length > 0 ? `, and not to ${leftOut.map(({ compile }) => compile.file).join(', ')}` : ''}.`,
    ),
    ...(batches.length > 0
      ? [
          `Copy ${nameSome(batches, 3)} to the project's root. Compile each such file in place of those that it includes, with their flags.`,
        ]
      : []),
    ...changes.link.map(({ linker }) =>
      linker ? `Add -fuse-ld=${linker} to each link.` : 'Add -gsplit-dwarf to each compile.',
    ),
  ];
  return { edits: changes.edits, instructions, attachments: attachmentsOf(changes) };
}

/** For a build system that Passlight writes no patch for: runs the recorded compiles, archives and links, with the changes. */
export function recordedCommands(
  { compiles, links, rest, root, isCopy }: Recorded,
  sandbox: Sandbox,
  jobs: number,
): Builder {
  const folder = join(sandbox.scratch, 'added');
  const objectOf = ({ unit, command }: Compile): string =>
    isCopy ? command.output : join(folder, `${unit}.o`);

  /** Each stage needs the one before it. */
  function stagesOf(changes: Changes): Command[][] {
    const [batches, headers] = [batchesOf(changes), headersOf(changes)];
    const extra = changes.link.some(({ splitsDebugInfo }) => splitsDebugInfo) ? ['-gsplit-dwarf'] : [];
    const like = ({ command }: Compile, last: string[], files: string[], first: string[] = []): Command => ({
      ...command,
      words: [command.driver, ...first, ...command.options.flat(), ...extra, ...last],
      files,
    });
    const compiling = (members: readonly Compile[], source: string): Command => {
      const header = headers.find((one) => one.members.includes(members[0]!));
      // Compilers take only the first header as precompiled.
      const including = header ? ['-include', join(folder, header.name)] : [];
      return like(
        members[0]!,
        ['-c', source, '-o', objectOf(members[0]!)],
        members.map(({ file }) => file),
        including,
      );
    };
    const batched = new Set(batches.flatMap(({ members }) => members));
    const gone = new Set(batches.flatMap(({ members }) => members.slice(1).map(objectOf)));
    const linker = changes.link.flatMap(({ linker }) => (linker ? `-fuse-ld=${linker}` : []));
    return [
      headers.map(({ name, language, members }) =>
        like(
          members[0]!,
          ['-x', `${language}-header`, join(folder, name), '-o', join(folder, `${name}.gch`)],
          [],
        ),
      ),
      [
        ...batches.map(({ name, members }) => compiling(members, join(folder, name))),
        ...compiles
          .filter((one) => !batched.has(one))
          .map((one) => compiling([one], one.command.sourceAsTyped ?? one.command.source)),
      ],
      ...links.map((link) => [
        {
          ...link,
          words: [
            ...link.words.filter((word) => !gone.has(resolve(link.directory, word))),
            ...(link.isArchive ? [] : linker),
          ],
        },
      ]),
    ];
  }

  async function run(stages: readonly Command[][]): Promise<Ran> {
    const [all, startMs] = [new Array<Ran>(), performance.now()];
    for (const { output } of links) await rm(output, { force: true });
    for (const stage of stages) {
      if (all.some(({ failure }) => failure)) break;
      await runOnLanes(
        stage,
        jobs,
        sandbox.signal,
        async ({ words, directory, env }) => void all.push(await sandbox.run(words, directory, env)),
      );
    }
    return {
      cost: {
        cpuUs: all.reduce((us, { cost }) => us + cost.cpuUs, 0),
        wallUs: Math.round((performance.now() - startMs) * 1000),
        peakBytes: all.reduce((most, { cost }) => Math.max(most, cost.peakBytes), 0),
      },
      log: all.map(({ log }) => log).join(''),
      failure: all.find(({ failure }) => failure)?.failure ?? null,
    };
  }

  let edited = editedFiles(root, []);
  async function build(changes: Changes): Promise<Built> {
    await writeFiles(root, edited, 'before');
    await writeFiles(root, (edited = editedFiles(root, changes.edits)), 'after');
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder);
    for (const [name, text] of Object.entries(attachmentsOf(changes, root)))
      await writeFile(join(folder, name), text);
    const stages = stagesOf(changes);
    const ran = await run(stages);
    return {
      ...ran,
      cost: {
        cpuUs: ran.cost.cpuUs + rest.cpuUs,
        wallUs: ran.cost.wallUs + rest.wallUs,
        peakBytes: Math.max(ran.cost.peakBytes, rest.peakBytes),
      },
      root,
      artefacts: links.map(({ output }) => output),
      rebuild: async (file) =>
        (await run(stages.map((stage) => stage.filter(({ files }) => files?.includes(file) ?? true)))).cost
          .wallUs,
    };
  }

  const caveats = [
    `The recorded commands were measured, ${jobs} at a time, and not the project's own build files.`,
    ...(rest.cpuUs > 0
      ? [
          `Steps other than compiles, archives and links ran only once. Their ${formatDuration(rest.cpuUs)} of CPU time count on both sides.`,
        ]
      : []),
    ...(links.length === 0
      ? ['Nothing was linked, since no link is known. Give the build command after --.']
      : []),
  ];
  return {
    canLeaveOut: true,
    canSplit: true,
    canEditSources: isCopy,
    caveats,
    knows: () => true,
    propose,
    build,
  };
}
