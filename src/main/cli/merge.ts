import { type Command, InvalidArgumentError } from 'commander';
import { STR } from '../../shared/columns';
import { MERGE_RULES } from '../../shared/counter-catalogue';
import type { RuleChanges } from '../../shared/counters';
import { UserError } from '../../shared/errors';
import { grid } from '../report/text-grid';
import { setMergeRules } from '../session/library';
import { readManifest } from '../session/manifest-file';
import type { Workbench } from '../workbench/workbench';
import { print } from './terminal';

export function collectRule(text: string, earlier: RuleChanges = {}): RuleChanges {
  const [, name, word = ''] = /^\s*(\S.*?)\s*=\s*(\w+)\s*$/.exec(text) ?? [];
  const rule = [...MERGE_RULES, 'default' as const].find((candidate) => candidate === word.toLowerCase());
  if (!name || !rule)
    throw new InvalidArgumentError('Give COUNTER=sum, COUNTER=max, COUNTER=none or COUNTER=default.');
  return { ...earlier, [name]: rule === 'default' ? null : rule };
}

export function addMergeCommand(program: Command, workbench: Workbench): void {
  program
    .command('merge')
    .description("override how a session's counters merge, and list the overrides")
    .argument('<session>')
    .argument('[counter=rule...]', 'the rule is sum, max, none or default', collectRule, {})
    .action(async (session: string, changes: RuleChanges) => {
      const stored = await workbench.sessions.use(session, (reader) =>
        reader.list(STR, 'SELECT DISTINCT name FROM stats'),
      );
      for (const [counter, rule] of Object.entries(changes)) {
        if (rule !== null && !stored.includes(counter))
          throw new UserError(`The session has no counter named ${counter}. Its report lists the names.`);
      }
      if (Object.keys(changes).length > 0) await setMergeRules(session, changes);
      await print([grid(Object.entries((await readManifest(session)).mergeRules))]);
    });
}
