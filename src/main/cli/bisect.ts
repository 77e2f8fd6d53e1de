import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { defaultHistoryMetric } from '../../shared/comparison';
import { UserError } from '../../shared/errors';
import type { Limit } from '../analysis/compare/limits';
import { bisectionJson, bisectionText, historyText } from '../report/bisection';
import { readManifest } from '../session/manifest-file';
import { sessionAt } from '../workbench/folders';
import { projectHistory } from '../workbench/related-sessions';
import type { Workbench } from '../workbench/workbench';
import { collectLimit, readMetric } from './compare';
import { followInvestigation } from './investigation';
import { type MeasuringOptions, settingsFrom, withMeasuringOptions } from './measuring-options';
import { splitOperands } from './options';
import { EXIT, print } from './terminal';

interface Options extends MeasuringOptions {
  failOver: Limit[];
  compilerRepo?: string;
  compilerBuild?: string;
  json?: boolean;
}

async function run(
  workbench: Workbench,
  operands: string[],
  options: Options,
  command: Command,
): Promise<void> {
  const {
    own: [good, bad, folder = '.', other],
    build,
  } = splitOperands(operands);
  const {
    failOver: [limit, otherLimit],
    compilerRepo,
    compilerBuild,
    json,
  } = options;
  if (!good || !bad || other)
    throw new UserError('Give the good commit, the bad one and, if it is not the current one, the folder.');
  if (!limit || otherLimit) throw new UserError('A bisection follows one metric, so give --fail-over once.');
  if (!compilerRepo !== !compilerBuild || (compilerRepo && !options.compiler))
    throw new UserError(
      'To bisect a compiler, give all of --compiler-repo, --compiler-build and --compiler.',
    );
  if (compilerRepo && build && !options.prepare)
    throw new UserError('The build runs for every commit, so it needs --prepare to clean before it.');
  const settings = settingsFrom(
    { ...options, collect: command.getOptionValueSource('collect') === 'default' ? 'time' : options.collect },
    build,
  );
  const compilerSource =
    compilerRepo && compilerBuild ? { repository: resolve(compilerRepo), build: compilerBuild } : undefined;
  const result = await followInvestigation(
    await workbench.investigations.bisect(folder, limit, { good, bad, settings, compilerSource }),
  );
  const metrics = limit.metric === 'wall' ? [] : [limit.metric];
  const comparison =
    result.comparison &&
    (await workbench.exportReport(
      { ...result.comparison, format: json ? 'json' : 'text', metrics },
      ({ content }) => text(Readable.from(content)),
    ));
  await print([
    json
      ? bisectionJson(result, comparison && JSON.parse(comparison))
      : bisectionText(result) + (comparison ? `\n${comparison}` : ''),
  ]);
  if (result.outcome === 'complete' && result.firstBad === null) process.exitCode = EXIT.partial;
}

export function addBisectCommands(program: Command, workbench: Workbench): void {
  withMeasuringOptions(program.command('bisect'))
    .description('find the first commit at which a metric or a counter passed a limit')
    .usage('[options] <good> <bad> [folder] [-- build command...]')
    .argument('<commits...>', 'the good commit, the bad one, and the folder if it is not the current one')
    .requiredOption('--fail-over <metric=percent>', 'the rise over the good commit that is bad', collectLimit)
    .option(
      '--compiler-repo <folder>',
      'bisect this repository of a compiler; --compiler is then a path in it',
    )
    .option(
      '--compiler-build <command>',
      "a shell command that builds the compiler, in its repository's root",
    )
    .option('--json', 'print one object')
    .action(run.bind(null, workbench));

  program
    .command('history')
    .description('list a metric over the sessions of one project, in the library and beside this one')
    .argument('<session>')
    .option('--metric <metric>', 'as in compare (default: cpu, or wall for an import)', readMetric)
    .option('--json', 'print one object')
    .action(async (session: string, { metric: chosen, json }: { metric?: string; json?: boolean }) => {
      const folder = await sessionAt(session);
      const metric = chosen ?? defaultHistoryMetric(await readManifest(folder));
      const points = await projectHistory(folder, metric);
      if (points.length === 0) throw new UserError(`No complete session of the project has ${metric}.`);
      const rows = points.map(({ startedAt, gitCommit, ...rest }) => ({
        ...rest,
        started_at: startedAt,
        commit: gitCommit,
      }));
      await print([json ? `${JSON.stringify({ metric, points: rows })}\n` : historyText(points, metric)]);
    });
}
