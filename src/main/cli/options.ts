import { InvalidArgumentError, Option } from 'commander';
import { MAX_JOBS } from '../../shared/settings';

export const wholeNumber =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const jobsOption = (): Option =>
  new Option('-j, --jobs <n>', 'compiles at a time; one for each core by default').argParser(
    wholeNumber(1, MAX_JOBS),
  );

export const replayLimitOption = (): Option =>
  new Option(
    '--replay-limit <seconds>',
    "for one file's replay; 120, or 20 times its compile if that is more",
  ).argParser(wholeNumber(1, 86_400));

export const trustOption = (): Option =>
  new Option('--trust', 'run the compilers and options that a session from elsewhere names');
