import { BOOL, NUM, STR } from '../../../shared/columns';
import { nameSome } from '../../../shared/comparison';
import { groupBy } from '../../../shared/grouping';
import { usesRustc } from '../../../shared/manifest';
import { formatDuration, formatShare, plural } from '../../../shared/quantities';
import { spentUs } from '../tables/sql';
import { type Finder, LEAST_US } from './finder';

const LEAST_SHARE = 0.05;
const MANY_FEATURES = 5;

/** A crate that links needs every library below it, but its command names only those of its manifest. */
const DIRECT_EDGES = `
  SELECT DISTINCT edges.unit, needs FROM stored.edges
  JOIN stored.units AS taker ON taker.unit = edges.unit JOIN stored.units AS maker ON maker.unit = needs
  WHERE taker.package = maker.package OR contains(taker.command, '/' || parse_filename(edges.file, true) || '.')`;

/** The dependency of the workspace without which most would go: itself, and the crates that only it needs. */
export const heavyDependency: Finder = async (reader, wholeUs) => {
  if (!usesRustc(reader.manifest)) return null;
  const steps = await reader.select(
    { unit: NUM, package: STR, isOwn: BOOL, us: NUM, features: NUM },
    `SELECT unit, package, scope = 'workspace' AS isOwn, coalesce(${spentUs(reader.manifest)}, 0) AS us,
       len(regexp_extract_all(coalesce(command, ''), 'feature="')) - contains(coalesce(command, ''), 'feature="default"')::INTEGER AS features
     FROM stored.units WHERE package IS NOT NULL AND scope IS NOT NULL ORDER BY us DESC, unit`,
  );
  const byUnit = new Map(steps.map((step) => [step.unit, step]));
  const needs = groupBy(await reader.select({ unit: NUM, needs: NUM }, DIRECT_EDGES), ({ unit }) => unit);
  const needsOf = (unit: number): typeof steps =>
    (needs.get(unit) ?? []).flatMap((edge) => byUnit.get(edge.needs) ?? []);
  const own = steps.filter(({ isOwn }) => isOwn);
  const direct = own.flatMap(({ unit }) => needsOf(unit)).filter(({ isOwn }) => !isOwn);
  const goneWithout = (name: string | null): typeof steps => {
    const kept = new Set(direct.filter((step) => step.package !== name));
    for (const { unit } of kept) for (const next of needsOf(unit)) kept.add(next);
    return steps.filter((step) => !step.isOwn && !kept.has(step));
  };
  // Where edges are missing, as after a failure, a crate could seem to have one user only.
  if (goneWithout(null).length > 0) return null;
  const [worst] = [...new Set(direct.map((step) => step.package))]
    .map((name) => {
      const gone = goneWithout(name);
      return { name, gone, us: gone.reduce((sum, { us }) => sum + us, 0) };
    })
    .sort((a, b) => b.us - a.us);
  if (!worst || worst.us < Math.max(LEAST_US, wholeUs * LEAST_SHARE)) return null;
  const { name, gone, us } = worst;
  const others = [...new Set(gone.map((step) => step.package))].filter((other) => other !== name);
  const { unit, features } = gone.find((step) => step.package === name)!;
  const company =
    others.length > 0
      ? `, with ${plural(others.length, 'package')} that only it needs: ${nameSome(others, 3)}`
      : '';
  return {
    kind: 'dependency',
    title: `Depending on ${name} costs ${formatShare(us / wholeUs)} of the compile time`,
    evidence: `It takes ${formatDuration(us)} of each clean build${company}.`,
    advice:
      features >= MANY_FEATURES
        ? `It has ${features} features on. Set default-features = false and name those that you use, or take a lighter crate.`
        : 'If you use little of it, write that part yourself or take a lighter crate. If few builds need it, make it optional.',
    weight: us / wholeUs,
    link: { view: 'time', tab: 'files', selected: { kind: 'file', unit } },
  };
};
