import { INSTRUCTION_SOURCE_LABELS } from '../../shared/compiler-cost';
import { messageOf } from '../../shared/errors';
import type { Compiler } from '../../shared/manifest';
import { createProcessMeter } from '../platform/linux/process-meter';
import { findProgram } from '../platform/programs';
import { inScratch } from '../platform/scratch';
import { dataFolder } from '../platform/user-folders';
import { findCounter, findProfiler } from '../profilers/registry';
import { BUILD_SYSTEMS } from '../project/build-systems';
import { hostCompilers } from '../compile/compiler-choice';
import { grid } from '../report/text-grid';
import { identifyRustc } from '../toolchains/discovery';
import { TOOLCHAINS } from '../toolchains/registry';
import type { Workbench } from '../workbench/workbench';
import { print } from './terminal';

const install = (name: string): string => `install it, on Debian with: apt install ${name}`;

function remarkOn(compiler: Compiler): string {
  const remedy = TOOLCHAINS[compiler.family].timelineNeeds?.(compiler);
  if (remedy === undefined) return compiler.countsStatistics ? 'built with statistics' : '';
  return remedy === null ? 'with a timeline' : `for a timeline: ${remedy}`;
}

export async function doctor(workbench: Workbench): Promise<void> {
  const rustc = await identifyRustc('rustc').catch(() => null);
  const installed = [...(await workbench.compilers()), ...(rustc ? [rustc] : [])];
  const native = hostCompilers(installed);
  const compilers = await Promise.all(
    installed.map((compiler) => TOOLCHAINS[compiler.family].prepare(compiler, native)),
  );
  const sections = Object.entries(TOOLCHAINS).map(([family, toolchain]) => {
    const { reports, lacks, oldestVersion, usage, debianPackage = family } = toolchain;
    const found = compilers.filter((compiler) => compiler.family === family);
    const heading =
      found.length > 0
        ? grid(
            found.map((compiler) => [
              compiler.label,
              compiler.target,
              usage ?? `--compiler ${compiler.path}`,
              compiler === compilers[0] ? '(default)' : '',
              remarkOn(compiler),
            ]),
          )
        : `${family} ${oldestVersion} or later was not found: ${install(debianPackage)}\n`;
    const facts = [...reports.map((text) => ['  reports', text]), ...lacks.map((text) => ['  lacks', text])];
    return heading + grid(facts);
  });

  const meter = await createProcessMeter(native);
  const tools = await Promise.all(
    Object.values(BUILD_SYSTEMS).map(async ({ name, program }) => [
      name,
      (await findProgram(program)) ?? `not found: to configure ${name} projects, ${install(program)}`,
    ]),
  );
  const resources = meter.measuresResources
    ? 'measured'
    : 'only for the embedded LLVM: other compilers need Linux and a C compiler that builds for this machine';
  const costs = await inScratch(async (folder) => [
    [
      'Instructions',
      await findCounter(folder).then(({ source }) => `from ${INSTRUCTION_SOURCE_LABELS[source]}`, messageOf),
    ],
    [
      "The compiler's profile",
      await findProfiler(false, folder).then(({ profiler }) => `from ${profiler}`, messageOf),
    ],
  ]);
  const machine = [['CPU time, memory', resources], ...costs, ['Data folder', dataFolder()]];
  await print([[...sections, grid([...tools, ...machine])].join('\n')]);
}
