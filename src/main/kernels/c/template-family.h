// The same as templateFamily in shared/template-names.ts, which explains it. A property test holds the two together.
#pragma once
#include "strings.c"

static int32_t end_of_arguments(Text name, int32_t from) {
  int32_t angles = 0, rounds = 0, skipped_to = from;
  for (int32_t block = from; block < name.length; block += 16) {
    v128_t bytes = wasm_v128_load(name.bytes + block);
    // `<` and `>` differ in one bit, and `'`, `(` and `)` come in a row.
    v128_t is_angle = wasm_i8x16_eq(wasm_v128_or(bytes, wasm_i8x16_const_splat(2)), wasm_i8x16_const_splat('>'));
    v128_t is_other = wasm_u8x16_lt(wasm_i8x16_sub(bytes, wasm_i8x16_const_splat('\'')), wasm_i8x16_const_splat(3));
    for (uint32_t marks = wasm_i8x16_bitmask(wasm_v128_or(is_angle, is_other)); marks; marks &= marks - 1) {
      int32_t at = block + __builtin_ctz(marks);
      if (at >= name.length) return name.length;
      char letter = name.bytes[at];
      if (at < skipped_to) continue;
      if (letter == '\'') skipped_to = at + 2 < name.length && name.bytes[at + 2] == '\'' ? at + 3 : at;
      else if (letter < '<') rounds += letter == '(' ? 1 : -1;
      else if (rounds > 0) continue;
      else if (letter == '<') angles++;
      else if (name.bytes[at - 1] != '-' && --angles == 0) return at + 1;
    }
  }
  return name.length;
}

/** The length of the operator at the start of `rest`, if arguments or the end follow it. Otherwise 0. */
static int32_t operator_length(Text rest) {
  const Text operators[] = {TEXT("<=>"), TEXT("<<="), TEXT("<<"), TEXT("<="), TEXT("<")};
  for (const Text *one = operators; one < operators + 5; one++)
    if (starts_with(rest, *one) && (rest.length == one->length || rest.bytes[one->length] == '<')) return one->length;
  return 0;
}

static int32_t family_of(Pool *pool, int32_t id) {
  if (pool->entries[id].family) return pool->entries[id].family - 1;
  static Buffer family;
  const Text name = text_of(pool, id), keyword = TEXT("operator");
  family.length = 0;
  for (int32_t from = 0; ;) {
    const char *found = memchr(name.bytes + from, '<', name.length - from);
    int32_t angle = found ? found - name.bytes : name.length;
    bool follows_keyword = angle - from >= keyword.length && are_equal(name.bytes + angle - keyword.length, keyword.bytes, keyword.length);
    int32_t kept = follows_keyword ? operator_length((Text){name.bytes + angle, name.length - angle}) : 0;
    append(&family, (Text){name.bytes + from, angle + kept - from});
    if (!found) break;
    if (!kept) append(&family, TEXT("<…>"));
    from = kept ? angle + kept : end_of_arguments(name, angle);
  }
  int32_t family_id = intern(pool, family.bytes, family.length);
  pool->entries[id].family = family_id + 1;
  return family_id;
}
