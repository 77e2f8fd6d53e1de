import fc from 'fast-check';
import { expect, test } from 'vitest';
import { StringPool, textsIn } from '../../../src/main/kernels/string-pool';

const texts = fc.array(
  fc.oneof(fc.string({ unit: fc.constantFrom('a', 'b'), maxLength: 40 }), fc.string({ unit: 'binary' })),
  { maxLength: 200, size: 'max' },
);

test('equal strings share an id, and every id reads back, in its pool and in another', () => {
  fc.assert(
    fc.property(texts, texts, (own, others) => {
      const [pool, other] = [new StringPool(), new StringPool()];
      const distinct = [...new Set(own)];
      expect(own.map((text) => pool.encode(text))).toEqual(own.map((text) => distinct.indexOf(text)));
      expect([...distinct.keys()].map(textsIn(pool.list()))).toEqual(distinct);
      for (const text of others) other.encode(text);
      expect(Array.from(other.internList(pool.list()), (id) => other.decode(id))).toEqual(distinct);
    }),
  );
});

test('a search finds the strings that hold a text, and no match across two of them', () => {
  fc.assert(
    fc.property(texts, fc.constantFrom('ab', 'bba', 'a\u0001', '\0'), (own, wanted) => {
      const pool = new StringPool();
      for (const text of own) pool.encode(text);
      expect(pool.idsContaining(wanted).map((id) => pool.decode(id))).toEqual(
        [...new Set(own)].filter((text) => text.includes(wanted)),
      );
    }),
  );
});
