import fc from 'fast-check';
import { expect, test } from 'vitest';
import { templateFamily } from '../../src/shared/template-names';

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
