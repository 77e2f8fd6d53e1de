import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../../../shared/errors';
import { languageCompiled } from '../../project/compile-command';
import { isModuleFile } from '../../project/source-files';
import { compileAgain } from '../../compile/compile-again';
import { writeBitcode } from '../../compile/bitcode';
import { CompileGraph } from '../../compile/products';
import type { Revisit } from '../../record/revisit';
import type { RunnableUnit } from '../../compile/unit-job';
import type { Pipeline } from '../../replay/pipeline';
import { TOOLCHAINS } from '../../toolchains/registry';
import type { StandIns } from './stand-ins';

/** These name the user's folders. Preprocessing has used them up, and CMake gives gcc's map also to files that import no module. */
const PREPROCESSOR_OPTION =
  /^(-Xclang )?(-[IDUx]|-i(nclude|macros|system|quote|dirafter|sysroot)|--sysroot|-Wp,|-nostdinc|-fmodule-mapper=)/;

/** Preprocessing leaves an import as it is, and a compiled module suits only the compiler that wrote it. */
export async function refuseImports({ file, command }: RunnableUnit): Promise<void> {
  // Without modules, `module name;` declares a variable.
  if (!command.options.some(([flag = '']) => /^-f(module|prebuilt-module)/.test(flag))) return;
  const [, name] =
    /^\s*(?:(?:export\s+)?import|module)\s+([\w.:]+|[<"].*[>"])\s*;/m.exec(
      await readFile(command.source, 'latin1'),
    ) ?? [];
  if (name && name !== ':private')
    throw new UserError(
      `${file} needs the module ${name}, so it cannot be made into one file that stands alone.`,
    );
}

/** Writes the preprocessed source into `folder`, and gives the unit that compiles that. */
export async function preprocess(
  revisit: Revisit,
  unit: RunnableUnit,
  standIns: StandIns,
  work: string,
  folder: string,
): Promise<RunnableUnit> {
  if (isModuleFile(unit.command.source))
    throw new UserError(
      `${unit.file} is a precompiled module, so it cannot be made into a source that stands alone.`,
    );
  const command = new CompileGraph(revisit.planned).withHeadersAsText(unit.command);
  const source = join(folder, languageCompiled(command) === 'c++' ? 'input.ii' : 'input.i');
  await compileAgain(revisit, { ...unit, command }, work, { output: source, flags: ['-w', '-E'] });
  await standIns.inFile(source);
  const options = command.options
    .filter((option) => !PREPROCESSOR_OPTION.test(option.join(' ')))
    .map((option) => option.map((word) => standIns.inText(word)));
  const preprocessed = { ...command, source, sourceAsTyped: undefined, options: [...options, ['-w']] };
  return { ...unit, command: preprocessed, timedReads: undefined };
}

/** A value cannot be replaced in bitcode, so that is made from a source, or with variables, that have the stand-ins. */
export async function writeInputBitcode(
  revisit: Revisit,
  unit: RunnableUnit,
  standIns: StandIns,
  work: string,
  file: string,
  isForReplay = true,
): Promise<Pipeline> {
  const { command } = unit;
  if (TOOLCHAINS[unit.driver.compiler.family].can.preprocess) {
    const preprocessed = await preprocess(revisit, unit, standIns, work, work);
    // With debug information, the IR may record its command line.
    const isAffected = standIns.areUsed || command.options.flat().some((word) => standIns.changes(word));
    return (await writeBitcode(revisit, isAffected ? preprocessed : unit, work, file, isForReplay)).pipeline;
  }
  const { pipeline } = await writeBitcode(revisit, unit, work, file);
  if (!(await standIns.isInBitcode(file))) return pipeline;
  const env = { ...command.env, ...standIns.inEnvironment({ ...process.env, ...command.env }) };
  await writeBitcode(revisit, { ...unit, command: { ...command, env } }, work, file);
  if (await standIns.isInBitcode(file))
    throw new UserError(
      `No reproducer can be made from ${unit.file}: a file that it reads holds the value of a secret.`,
    );
  return pipeline;
}
