import fc from 'fast-check';
import { expect, test } from 'vitest';
import { templateFamily } from '../../src/shared/template-names';
import { event, rowsOf } from '../support/traces';

const argumentList = fc.letrec((tie) => ({
  list: fc.array(tie('one'), { maxLength: 3 }).map((some) => `<${some.join(', ')}>`),
  one: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('int', '(1 > 2)', "'>'", "'('", 'auto (int) -> int', '(lambda at a.cc:1:2)'),
    tie('list').map((list) => `std::box${list}`),
  ),
})).list;

test('whatever their arguments, instantiations of one template are one family', () => {
  fc.assert(
    fc.property(
      argumentList,
      argumentList,
      fc.constantFrom('push', 'operator<', 'operator<<', 'operator->', 'operator>=', 'operator()'),
      (outer, inner, member) => {
        expect(templateFamily(`std::vector${outer}::${member}${inner}`)).toBe(`std::vector<…>::${member}<…>`);
        expect(templateFamily(`std::vector${outer}::${member}`)).toBe(`std::vector<…>::${member}`);
      },
    ),
  );
});

test('the families that are stored are the same, even of names that no compiler would give', async () => {
  const piece = fc.constantFrom('<', '>', '(', ')', "'", '-', '=', 'operator', 'äö', 'a_name_of_some_length');
  const names = fc.sample(fc.string({ unit: piece, minLength: 1, maxLength: 24, size: 'max' }), 20_000);
  const rows = (await rowsOf(names.map((name, at) => event('InstantiateClass', 2 * at, 1, name))))(
    'templates',
  );
  expect(rows).toHaveLength(new Set(names).size);
  expect(rows.filter(({ name, family }) => family !== templateFamily(name))).toEqual([]);
});
