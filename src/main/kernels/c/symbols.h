#pragma once
#include "strings.c"

static bool lists_several(Text detail) {
  for (int32_t at = 1; at < detail.length; at++)
    if (detail.bytes[at - 1] == ',' && detail.bytes[at] == ' ') return true;
  return false;
}

static bool names_no_one_function(Text detail) {
  for (int32_t at = 0; at < detail.length; at += 16) {
    v128_t bytes = wasm_v128_load(detail.bytes + at);
    v128_t is_slash = wasm_v128_or(wasm_i8x16_eq(bytes, wasm_i8x16_const_splat('/')),
                                   wasm_i8x16_eq(bytes, wasm_i8x16_const_splat('\\')));
    uint32_t slashes = wasm_i8x16_bitmask(is_slash);
    uint32_t commas = wasm_i8x16_bitmask(wasm_i8x16_eq(bytes, wasm_i8x16_const_splat(',')));
    uint32_t spaces = wasm_i8x16_bitmask(wasm_i8x16_eq(wasm_v128_load(detail.bytes + at + 1), wasm_i8x16_const_splat(' ')));
    uint32_t inside = detail.length - at > 16 ? 0x1ffff : (1 << (detail.length - at)) - 1;
    if ((slashes & inside) | (commas & spaces & inside >> 1)) return true;
  }
  return detail.length == 0 || (detail.length == 8 && starts_with(detail, TEXT("[module]")));
}

/**
 * The function that a pass's detail names, or NONE. A module is `[module]` or, in clang 14, its path.
 * A call-graph component is `(f)`, or `(f, g)`, which is no one function's time.
 * LLVM marks a name from an asm label with a leading byte 1, which the object does not have.
 */
static int32_t symbol_in_detail(Pool *pool, int32_t id) {
  Text detail = text_of(pool, id), symbol = detail;
  if (names_no_one_function(detail)) return NONE;
  if (symbol.bytes[0] == '(' && symbol.bytes[symbol.length - 1] == ')') symbol.bytes++, symbol.length -= 2;
  if (symbol.length > 0 && symbol.bytes[0] == 1) symbol.bytes++, symbol.length--;
  if (symbol.length == detail.length) return id;

  static Buffer outside_pool;
  copy(reserve(&outside_pool, symbol.length), symbol.bytes, symbol.length);
  return intern(pool, outside_pool.bytes, symbol.length);
}
