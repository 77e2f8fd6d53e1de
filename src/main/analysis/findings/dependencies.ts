import { BOOL, NUM, STR } from '../../../shared/columns';
import { nameSome } from '../../../shared/comparison';
import { groupBy } from '../../../shared/grouping';
import { usesRustc } from '../../../shared/manifest';
import { formatDuration, formatShare, plural } from '../../../shared/quantities';
import { type Finder, LEAST_US } from './finder';
import { spentUs } from '../../session/unit-times';

const LEAST_SHARE = 0.05;
const MANY_FEATURES = 5;
/** Above this, the cost is that of the dependencies that need a crate, as it is for libc. */
const MOST_USERS_SHARE = 0.25;

/** A crate that links needs every library below it, but its command names only those of its manifest. */
const DIRECT_EDGES = `
  SELECT DISTINCT edges.unit, needs FROM stored.edges
  JOIN stored.units AS taker ON taker.unit = edges.unit JOIN stored.units AS maker ON maker.unit = needs
  WHERE taker.package = maker.package OR contains(taker.command, '/' || parse_filename(edges.file, true) || '.')`;

const usOf = (steps: readonly { us: number }[]): number => steps.reduce((sum, { us }) => sum + us, 0);

/** The dependency of the workspace without which most would go: itself, the others that need it, and the crates that only those need. */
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
  const withNeeds = (from: typeof steps): Set<(typeof steps)[number]> => {
    const reached = new Set(from);
    for (const { unit } of reached) for (const next of needsOf(unit)) reached.add(next);
    return reached;
  };
  const goneWithout = (names: readonly string[]): typeof steps => {
    const kept = withNeeds(direct.filter((step) => !names.includes(step.package)));
    return steps.filter((step) => !step.isOwn && !kept.has(step));
  };
  // Where edges are missing, as after a failure, a crate could seem to have one user only.
  if (goneWithout([]).length > 0) return null;
  const below = [...groupBy(direct, (step) => step.package)].map(([name, crates]) => ({
    name,
    packages: new Set([...withNeeds(crates)].map((step) => step.package)),
  }));
  const [worst] = below
    .map(({ name }) => {
      const users = below.flatMap((one) => (one.name !== name && one.packages.has(name) ? one.name : []));
      const gone = goneWithout([name, ...users]);
      return { name, users, gone, us: usOf(gone) };
    })
    .filter(({ users, us }) => usOf(goneWithout(users)) <= us * MOST_USERS_SHARE)
    .sort((a, b) => b.us - a.us);
  if (!worst || worst.us < Math.max(LEAST_US, wholeUs * LEAST_SHARE)) return null;
  const { name, users, gone, us } = worst;
  const others = [...new Set(gone.map((step) => step.package))].filter(
    (other) => other !== name && !users.includes(other),
  );
  const { unit, features } = gone.find((step) => step.package === name)!;
  const company = [
    users.length > 0 && `${nameSome(users, 3)}, which ${users.length > 1 ? 'need' : 'needs'} it`,
    others.length > 0 &&
      `${plural(others.length, 'package')} that only ${users.length > 0 ? 'they need' : 'it needs'}: ${nameSome(others, 3)}`,
  ].filter(Boolean);
  return {
    kind: 'dependency',
    title: `Depending on ${name} costs ${formatShare(us / wholeUs)} of the compile time`,
    evidence: `It takes ${formatDuration(us)} of compile time in each clean build${company.length > 0 ? `, with ${company.join(', and ')}` : ''}.`,
    advice:
      features >= MANY_FEATURES
        ? `It has ${features} features on. Set default-features = false and name those that you use, or take a lighter crate.`
        : 'If you use little of it, write that part yourself or take a lighter crate. If few builds need it, make it optional.',
    weight: us / wholeUs,
    link: { view: 'time', tab: 'files', selected: { kind: 'file', unit } },
  };
};
