import { type Command, Option } from 'commander';
import type { HotspotId } from '../../shared/api';
import { UserError } from '../../shared/errors';
import { ITERATION_METRICS } from '../../shared/iteration-metrics';
import { commandsToRun } from '../compile/stored-commands';
import { matchesGlobs } from '../project/source-files';
import { printable } from '../report/text-grid';
import { wholeTable } from '../analysis/tables/tables';
import type { Workbench } from '../workbench/workbench';
import { collect, trustOption } from './options';
import { EXIT, onInterrupt, print, say } from './terminal';

interface ReproducerOptions {
  output: string;
  metric?: string;
  only?: string[];
  trust?: boolean;
}

/** Takes the highest hotspot of those that the name and the options leave. */
async function reproducer(
  workbench: Workbench,
  session: string,
  name: string | undefined,
  { output, metric, only = [], trust }: ReproducerOptions,
): Promise<void> {
  const hotspot = await workbench.sessions.use(session, async (reader) => {
    await commandsToRun(reader, trust ?? false);
    const inFiles = matchesGlobs(only, reader.manifest.projects[0]);
    for await (const row of (await wholeTable(reader, { table: 'hotspots' })).rows) {
      const names = [row.symbol, row.function, String(row.function).replace(/\(.*/s, '')];
      const isNamed = name === undefined || names.includes(name);
      if (row.symbol && isNamed && row.metric === (metric ?? row.metric) && inFiles(String(row.file)))
        return row;
    }
    throw new UserError(
      'No hotspot matches. passlight report lists the hotspots with their functions and metrics.',
    );
  });
  onInterrupt(() => void workbench.close());
  const id = { unit: hotspot.unit, symbol: hotspot.symbol, metric: hotspot.metric } as HotspotId;
  const request = { hotspot: id, destination: output, trust };
  const { folder, count, recordedCount, hasStandIns } = await workbench.exportReproducer(session, request);
  say(
    printable(
      `${hotspot.function}, ${hotspot.metric}: the session has ${recordedCount}, and run.sh gives ${count}.`,
    ),
  );
  if (hasStandIns) say('Note: It has stand-ins for the values of secrets.');
  await print([`${folder}\n`]);
  if (count !== recordedCount) process.exitCode = EXIT.partial;
}

export function addReproducerCommand(program: Command, workbench: Workbench): void {
  program
    .command('reproducer')
    .description("write a hotspot's input and exact command, for a compiler bug report")
    .argument('<session>')
    .argument('[function]', 'its name or symbol; the top hotspot by default')
    .requiredOption('-o, --output <folder>', 'a new folder to write')
    .addOption(new Option('--metric <metric>', 'which loop').choices(Object.keys(ITERATION_METRICS)))
    .option('--only <glob>', 'look only in the files that match; may be repeated', collect)
    .addOption(trustOption())
    .action(reproducer.bind(null, workbench));
}
