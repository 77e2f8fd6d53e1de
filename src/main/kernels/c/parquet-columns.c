// Encodes one column of a row group, as Encodings.md of the Parquet format gives it.
#include <math.h>

#include "strings.c"

// The orders of these are those of parquet-columns.ts.
typedef enum { INTEGER, BIGINT, DOUBLE, VARCHAR } ColumnType;
typedef enum { PLAIN, DELTA_BINARY_PACKED, RLE_DICTIONARY } Encoding;

enum { MOST_ROWS = 1 << 17, GROUP = 32, DELTA_BLOCK = 128 };

static struct Encoded {
  double encoding, count, least, most, distinct, page, page_length, dictionary, dictionary_length;
} encoded;

/** A bit for each row that has a value. */
static uint8_t presence[MOST_ROWS / 8];
/** What is to be packed. */
static uint32_t numbers[MOST_ROWS + DELTA_BLOCK + 1];

static char page[10 * MOST_ROWS], *page_end;

static inline int width_of(uint32_t bits) { return bits ? 32 - __builtin_clz(bits) : 0; }

static void put_varint(uint64_t value) {
  for (; value >= 0x80; value >>= 7) *page_end++ = value | 0x80;
  *page_end++ = value;
}

static void put_zigzag(int64_t value) { put_varint((uint64_t)value << 1 ^ value >> 63); }

/** The head of one run of the hybrid encoding: a value repeated, or else all of them packed, in eights. */
static void put_run_head(int32_t count, bool is_repeat) { put_varint(is_repeat ? 2 * count : 2 * ((count + 7) / 8) + 1); }

static void put_presence(int32_t rows, int32_t count) {
  bool is_repeat = count == 0 || count == rows;
  page_end = page + 4;
  put_run_head(rows, is_repeat);
  if (is_repeat) *page_end++ = count > 0;
  else page_end = (char *)memcpy(page_end, presence, (rows + 7) / 8) + (rows + 7) / 8;
  memcpy(page, &(int32_t){page_end - page - 4}, 4);
}

/** Packs a group, lowest bit first, `at_once` values in a step. They must fit 57 bits. */
static inline __attribute__((always_inline)) void put_group(const uint32_t *from, int width, int at_once) {
  char *to = page_end;
  uint64_t bits = 0;
  for (int at = 0, filled = 0; at < GROUP; at += at_once) {
    uint64_t some = from[at];
    for (int next = 1; next < at_once; next++) some |= (uint64_t)from[at + next] << next * width;
    bits |= some << filled;
    memcpy(to, &bits, sizeof bits);
    filled += at_once * width;
    to += filled >> 3;
    bits >>= filled & ~7;
    filled &= 7;
  }
  page_end = to;
}

/** Takes the steps from `from[-1]` on, of which `length` count. */
static void put_delta_block(const uint32_t *from, int32_t length) {
  int32_t deltas[DELTA_BLOCK], least = INT32_MAX;
  for (int32_t at = 0; at < DELTA_BLOCK; at++) deltas[at] = from[at] - from[at - 1];
  for (int32_t at = length; at < DELTA_BLOCK; at++) deltas[at] = deltas[0];
  for (int32_t at = 0; at < DELTA_BLOCK; at++) least = deltas[at] < least ? deltas[at] : least;
  put_zigzag(least);

  char *widths = memset(page_end, 0, DELTA_BLOCK / GROUP);
  page_end += DELTA_BLOCK / GROUP;
  for (int32_t first = 0; first < length; first += GROUP) {
    uint32_t rises[GROUP], bits = 0;
    for (int at = 0; at < GROUP; at++) bits |= rises[at] = (uint32_t)deltas[first + at] - least;
    int width = widths[first / GROUP] = width_of(bits);
    if (width > 28) put_group(rises, width, 1);
    else if (width > 14) put_group(rises, width, 2);
    else if (width > 0) put_group(rises, width, 4);
  }
}

/** A whole double from 0 to 2^32 has its value in the low bits of its sum with 2^52. */
static void number_from(double least, const double *values, int32_t count) {
  v128_t origin = wasm_f64x2_splat(least), shift = wasm_f64x2_splat(0x1p52);
  for (int32_t at = 0; at < count; at += 4) {
    v128_t low = wasm_f64x2_add(wasm_f64x2_sub(wasm_v128_load(values + at), origin), shift);
    v128_t high = wasm_f64x2_add(wasm_f64x2_sub(wasm_v128_load(values + at + 2), origin), shift);
    wasm_v128_store(numbers + at, wasm_i32x4_shuffle(low, high, 0, 2, 4, 6));
  }
}

static void put_deltas(const double *values, int32_t count) {
  put_varint(DELTA_BLOCK);
  put_varint(DELTA_BLOCK / GROUP);
  put_varint(count);
  put_zigzag(values[0]);
  number_from(encoded.least, values, count);
  for (int32_t first = 1; first < count; first += DELTA_BLOCK)
    put_delta_block(numbers + first, count - first < DELTA_BLOCK ? count - first : DELTA_BLOCK);
}

static void put_plain(const double *values, int32_t count, ColumnType type) {
  for (int32_t at = 0; at < count; at++, page_end += type == INTEGER ? 4 : 8) {
    int64_t whole = type == DOUBLE ? 0 : values[at];
    memcpy(page_end, type == DOUBLE ? (void *)&values[at] : &whole, 8);
  }
}

/** Turns the ids in `numbers` into indices of a dictionary, and gives its size. */
static int32_t make_dictionary(Pool *pool, int32_t count) {
  static Buffer dictionary;
  static int32_t ids[MOST_ROWS];
  Entry *entries = pool->entries;
  int32_t distinct = 0;
  for (int32_t at = 0; at < count; at++) {
    int32_t *index = &entries[numbers[at]].dictionary_index;
    if (!*index) ids[distinct] = numbers[at], *index = ++distinct;
    numbers[at] = *index - 1;
  }
  dictionary.length = 0;
  for (int32_t at = 0; at < distinct; at++) {
    Text text = text_of(pool, ids[at]);
    append(&dictionary, (Text){text.bytes - 4, 4 + text.length});
    entries[ids[at]].dictionary_index = 0;
  }
  encoded.dictionary = (uintptr_t)dictionary.bytes;
  encoded.dictionary_length = dictionary.length;
  return encoded.distinct = distinct;
}

static void put_indices(Pool *pool, const double *ids, int32_t count) {
  number_from(0, ids, count);
  int32_t distinct = make_dictionary(pool, count), written = distinct == 1 ? 1 : (count + 7) / 8 * 8;
  // Whole bytes compress better than the fewest bits.
  int bytes = (width_of(distinct) + 7) / 8;
  *page_end++ = 8 * bytes;
  put_run_head(count, distinct == 1);
  memset(numbers + count, 0, 8 * sizeof *numbers);
  char *to = page_end;
  for (int32_t at = 0; at < written; at++, to += bytes) memcpy(to, &numbers[at], 4);
  page_end = to;
}

/** Rounds whole numbers, and finds which are there and their range. One that its column cannot hold is NULL, like NaN. */
static int32_t survey(double *cells, int32_t rows, ColumnType type) {
  v128_t limit = wasm_f64x2_splat(type == INTEGER ? 0x1p31 : type == BIGINT ? 0x1p63 : INFINITY);
  v128_t least = wasm_f64x2_splat(INFINITY), most = wasm_f64x2_splat(-INFINITY);
  int32_t count = 0;
  for (int32_t row = rows; row % 8 > 0; row++) cells[row] = NAN;
  for (int32_t first = 0; first < rows; first += 8) {
    uint32_t bits = 0;
    v128_t pairs[4];
#pragma unroll
    for (int at = 0; at < 4; at++) {
      v128_t pair = wasm_v128_load(cells + first + 2 * at);
      if (type != DOUBLE) wasm_v128_store(cells + first + 2 * at, pair = wasm_f64x2_nearest(pair));
      v128_t fits = wasm_f64x2_lt(wasm_f64x2_abs(pair), limit);
      bits |= wasm_i64x2_bitmask(fits) << 2 * at;
      // All ones is a NaN, which pmin and pmax pass over.
      pairs[at] = wasm_v128_or(pair, wasm_v128_not(fits));
    }
#pragma unroll
    for (int at = 0; at < 4; at++) least = wasm_f64x2_pmin(least, pairs[at]), most = wasm_f64x2_pmax(most, pairs[at]);
    presence[first / 8] = bits;
    count += __builtin_popcount(bits);
  }
  encoded.least = fmin(wasm_f64x2_extract_lane(least, 0), wasm_f64x2_extract_lane(least, 1));
  encoded.most = fmax(wasm_f64x2_extract_lane(most, 0), wasm_f64x2_extract_lane(most, 1));
  return encoded.count = count;
}

static void drop_nulls(double *cells, int32_t rows) {
  double *to = cells;
  for (int32_t first = 0; first < rows; first += 8)
    for (uint32_t bits = presence[first / 8]; bits; bits &= bits - 1) *to++ = cells[first + __builtin_ctz(bits)];
}

/** Overwrites the cells. */
EXPORT("encodeColumn") struct Encoded *encode_column(Pool *pool, double *cells, int32_t rows, ColumnType type) {
  encoded = (struct Encoded){};
  int32_t count = survey(cells, rows, type);
  put_presence(rows, count);
  if (count < rows) drop_nulls(cells, rows);

  if (count == 0) encoded.encoding = PLAIN;
  else if (type == VARCHAR) encoded.encoding = RLE_DICTIONARY, put_indices(pool, cells, count);
  else if (type != DOUBLE && encoded.most - encoded.least <= INT32_MAX)
    encoded.encoding = DELTA_BINARY_PACKED, put_deltas(cells, count);
  else encoded.encoding = PLAIN, put_plain(cells, count, type);
  encoded.page = (uintptr_t)page;
  encoded.page_length = page_end - page;
  return &encoded;
}
