import { isDeepStrictEqual } from 'node:util';
import { NUM_NULL } from '../../../shared/columns';
import type { Finding } from '../../../shared/results';
import type { SessionReader } from '../../session/session-reader';
import { WHOLE_US } from '../tables/sql';
import { fatLto, heavyGeneric, heavyMacro, repeatedCrate } from './crates';
import { heavyDependency } from './dependencies';
import { costlyHeader, costlyTemplate, repeatedWork } from './front-end';
import { heavyFunction, iterationOutlier, repeatedFunctions } from './functions';
import { slowLinks } from './links';
import { costlyProgram } from './programs';
import { criticalChain } from './waits';
import { longTail, nearMemoryLimit, repeatedSources, slowFile } from './whole-build';

const FINDERS = [
  costlyHeader,
  repeatedWork,
  repeatedSources,
  costlyTemplate,
  heavyGeneric,
  heavyMacro,
  repeatedCrate,
  heavyDependency,
  fatLto,
  heavyFunction,
  repeatedFunctions,
  iterationOutlier,
  criticalChain,
  costlyProgram,
  slowLinks,
  longTail,
  slowFile,
  nearMemoryLimit,
];

/** Where both are about one unit. */
const SAID_BETTER_BY: Partial<Record<Finding['kind'], Finding['kind']>> = {
  chain: 'links',
  file: 'dependency',
};

/** Most at stake first. */
export async function findings(reader: SessionReader): Promise<Finding[]> {
  const { us } = await reader.selectOne({ us: NUM_NULL }, `SELECT ${WHOLE_US} AS us`);
  const found = await Promise.all(FINDERS.map((finder) => finder(reader, us ?? Infinity)));
  const all = found.filter((finding) => finding !== null);
  const ofKind = (wanted: Finding['kind']): Finding | undefined => all.find(({ kind }) => kind === wanted);
  const repeats = ({ kind, link }: Finding): boolean => {
    // A chain says more of a wait than the tail that it leaves.
    if (kind === 'tail') return ofKind('chain') !== undefined;
    const fuller = SAID_BETTER_BY[kind];
    return fuller !== undefined && isDeepStrictEqual(link.selected, ofKind(fuller)?.link.selected);
  };
  return all.filter((finding) => !repeats(finding)).sort((a, b) => b.weight - a.weight);
}
