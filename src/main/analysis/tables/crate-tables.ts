import { IS_ITEM, UNIT_NAMES, WHOLE_US } from './sql';
import { column, countColumn, shareColumn, timeColumn } from './table-columns';
import { type DefineTable, descending, functionsBy } from './table-definition';

const CRATES = countColumn('crates', 'Crates');
const MOST_IN = { key: 'file', label: 'Most in', kind: 'code' } as const;

/** A crate that the session knows, a primitive type, a type parameter, or nothing. */
const startsOutside = (path: string): string => `(
  regexp_matches(${path}, '^((std|core|alloc|proc_macro)::|([A-Z]\\d?|[uif](\\d+|size)|str|bool|char)\\b|\\W|$)')
  OR regexp_extract(${path}, '^(\\w+)::', 1) IN (SELECT replace(name, '-', '_') FROM crates))`;

/**
 * rustc names a crate's own functions from its root, so those of one name in two crates are not copies of one.
 * `owner` is the unit where the name's type or trait is its own.
 */
export const OWNED_GENERICS = `(
  SELECT *, CASE WHEN NOT (
    ${startsOutside("regexp_replace(name, '^[<&*(\\[]+(''\\w+ )?(mut |const |dyn )?', '')")} AND ${startsOutside("regexp_extract(name, '^<.*? as (.*)', 1)")}
  ) THEN unit END AS owner FROM stored.generics)`;

export const generics: DefineTable = (_reader, { unit }) => ({
  columns: [
    { key: 'name', label: 'Function', kind: 'code' },
    column('count', 'Copies', 'count', 'reported', {
      description:
        'One for each set of types, in each crate that uses it. An inline function has one in each codegen unit.',
    }),
    column('size', 'Size', 'count', 'reported', {
      description: "rustc's estimate for all copies, in statements of MIR.",
    }),
    { ...shareColumn('Its size as a part of all the code that rustc gives LLVM.'), label: 'Of all code' },
    ...(unit === undefined ? [CRATES, MOST_IN] : []),
  ],
  sql: `
    SELECT name, sum(count) AS count, sum(size) AS size, sum(size) / nullif(sum(sum(size)) OVER (), 0) AS share, count(DISTINCT unit) AS crates,
      first(file ORDER BY size DESC, unit) AS file
    FROM ${OWNED_GENERICS} JOIN (SELECT unit, file FROM ${UNIT_NAMES}) USING (unit) WHERE $unit < 0 OR unit = $unit GROUP BY name, owner`,
  parameters: { unit: unit ?? -1 },
  sort: descending('size'),
  identity: 'name, count, file',
  searched: ['name', 'file'],
  summed: 'size',
});

const ONLY_PROCEDURAL = 'rustc times only procedural macros.';
const NO_SIZE = 'Sizes come with the counters, from rustc 1.90 on.';

export const macros: DefineTable = () => ({
  columns: [
    { key: 'name', label: 'Macro', kind: 'code' },
    timeColumn('total_us', 'Time', 'Running the macro, without compiling what it wrote.', ONLY_PROCEDURAL),
    shareColumn('Its time as a part of the compile time.', ONLY_PROCEDURAL),
    column('uses', 'Uses', 'count', 'reported', { absence: NO_SIZE }),
    column('bytes', 'Expands to', 'bytes', 'reported', {
      description: 'The code of all its uses.',
      absence: NO_SIZE,
    }),
    CRATES,
  ],
  sql: `
    SELECT name, sum(total_us) AS total_us, sum(total_us) / ${WHOLE_US} AS share, sum(uses) AS uses, sum(bytes) AS bytes, count(DISTINCT unit) AS crates
    FROM stored.macros GROUP BY name`,
  sort: descending('bytes'),
  identity: 'total_us DESC, name',
  searched: ['name'],
  summed: 'bytes',
});

export const items: DefineTable = () => ({
  columns: [
    { key: 'function', label: 'Item', kind: 'code' },
    { key: 'file', label: 'Crate', kind: 'code' },
    timeColumn(
      'total_us',
      'Front end',
      'Checking its types and borrows, building and optimising its MIR, and evaluating its constants.',
    ),
    shareColumn('Its time as a part of the compile time.'),
  ],
  sql: `
    SELECT unit, function_id, symbol, function, file, whole_us AS total_us, whole_us / ${WHOLE_US} AS share
    FROM stored.functions JOIN ${UNIT_NAMES} USING (unit)
    WHERE ${IS_ITEM}`,
  ...functionsBy('total_us'),
});
