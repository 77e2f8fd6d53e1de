#pragma once
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wasm_simd128.h>

#define EXPORT(name) __attribute__((export_name(name)))
#define IMPORT(name) __attribute__((import_module("host"), import_name(name)))

/** Bytes are read and written sixteen at a time, so every block has this many to spare. */
enum { SPARE_BYTES = 64, NONE = -1 };
enum { PAGE_BYTES = 1 << 16, PAGES_TO_TRIPLE = 1 << 13 };

IMPORT("outOfMemory") [[noreturn]] void out_of_memory(void);

EXPORT("resize") void *resize(void *block, double bytes) {
  size_t pages = __builtin_wasm_memory_size(0);
  void *resized = bytes < UINT32_MAX - SPARE_BYTES ? realloc(block, (size_t)bytes + SPARE_BYTES) : NULL;
  if (!resized) out_of_memory();
  // V8 collects all its garbage whenever the memory grows, so it grows in large steps. Untouched pages cost nothing.
  if (__builtin_wasm_memory_size(0) > pages) {
    void *volatile ahead = malloc(pages < PAGES_TO_TRIPLE ? 2 * pages * PAGE_BYTES : 0);
    free(ahead);
  }
  return resized;
}

typedef struct {
  char *bytes;
  uint32_t length, capacity;
} Buffer;

/** Makes room for more bytes, and gives the place of the first. */
static inline char *reserve(Buffer *buffer, uint32_t more) {
  if (!buffer->bytes || more > buffer->capacity - buffer->length) {
    double capacity = 1.5 * buffer->length + more;
    buffer->bytes = resize(buffer->bytes, capacity);
    buffer->capacity = capacity;
  }
  return buffer->bytes + buffer->length;
}

/** memcpy leaves WebAssembly, which costs more than most names take to copy. This may write past the end. */
static inline void copy(char *to, const char *from, int32_t length) {
  for (int32_t at = 0; at < length; at += 16) wasm_v128_store(to + at, wasm_v128_load(from + at));
}

static inline bool are_equal(const char *a, const char *b, int32_t length) {
  for (; length >= 16; a += 16, b += 16, length -= 16)
    if (wasm_v128_any_true(wasm_v128_xor(wasm_v128_load(a), wasm_v128_load(b)))) return false;
  return (wasm_i8x16_bitmask(wasm_i8x16_ne(wasm_v128_load(a), wasm_v128_load(b))) & ((1 << length) - 1)) == 0;
}

typedef struct {
  const char *bytes;
  int32_t length;
} Text;

#define TEXT(literal) ((Text){literal, sizeof literal - 1})

static inline bool starts_with(Text text, Text start) {
  return text.length >= start.length && are_equal(text.bytes, start.bytes, start.length);
}

static inline void append(Buffer *buffer, Text text) {
  copy(reserve(buffer, text.length), text.bytes, text.length);
  buffer->length += text.length;
}
