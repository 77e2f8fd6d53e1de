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

/** The cells that are not NULL, then a 1 for each row that has one, and what is to be packed. */
static double values[MOST_ROWS];
static uint32_t levels[MOST_ROWS + GROUP], numbers[MOST_ROWS + GROUP];

static char page[10 * MOST_ROWS], *page_end;

static inline int width_of(uint32_t bits) { return bits ? 32 - __builtin_clz(bits) : 0; }

static void put_varint(uint64_t value) {
  for (; value >= 0x80; value >>= 7) *page_end++ = value | 0x80;
  *page_end++ = value;
}

static void put_zigzag(int64_t value) { put_varint((uint64_t)value << 1 ^ value >> 63); }

/** Packs values lowest bit first. Every eight fill whole bytes. */
static inline void put_packed(const uint32_t *from, int32_t count, int width) {
  char *to = page_end;
  uint64_t bits = 0;
  for (int32_t at = 0, filled = 0; at < count; at++) {
    bits |= (uint64_t)from[at] << filled;
    memcpy(to, &bits, sizeof bits);
    filled += width;
    to += filled >> 3;
    bits >>= filled & ~7;
    filled &= 7;
  }
  page_end = to;
}

/** One run of the hybrid encoding: the first value repeated, or else all of them packed. */
static void put_run(uint32_t *from, int32_t count, int width, bool are_all_equal) {
  int32_t octets = (count + 7) / 8;
  put_varint(are_all_equal ? 2 * count : 2 * octets + 1);
  if (are_all_equal) {
    for (int shift = 0; shift < width; shift += 8) *page_end++ = from[0] >> shift;
    return;
  }
  for (int32_t at = count; at < 8 * octets; at++) from[at] = 0;
  put_packed(from, 8 * octets, width);
}

/** `numbers` holds each value less the least. */
static void put_deltas(int32_t count) {
  put_varint(DELTA_BLOCK);
  put_varint(DELTA_BLOCK / GROUP);
  put_varint(count);
  put_zigzag(values[0]);
  for (int32_t first = 1; first < count; first += DELTA_BLOCK) {
    int32_t deltas[DELTA_BLOCK], least = INT32_MAX, length = count - first < DELTA_BLOCK ? count - first : DELTA_BLOCK;
    for (int32_t at = 0; at < length; at++) {
      deltas[at] = numbers[first + at] - numbers[first + at - 1];
      least = deltas[at] < least ? deltas[at] : least;
    }
    for (int32_t at = length; at < DELTA_BLOCK; at++) deltas[at] = least;
    put_zigzag(least);

    char *widths = memset(page_end, 0, DELTA_BLOCK / GROUP);
    page_end += DELTA_BLOCK / GROUP;
    for (int32_t from = 0; from < length; from += GROUP) {
      uint32_t rises[GROUP], bits = 0;
      for (int at = 0; at < GROUP; at++) bits |= rises[at] = (uint32_t)deltas[from + at] - least;
      widths[from / GROUP] = width_of(bits);
      if (bits) put_packed(rises, GROUP, width_of(bits));
    }
  }
}

static void put_plain(int32_t count, ColumnType type) {
  for (int32_t at = 0; at < count; at++, page_end += type == INTEGER ? 4 : 8) {
    int64_t whole = type == DOUBLE ? 0 : values[at];
    memcpy(page_end, type == DOUBLE ? (void *)&values[at] : &whole, 8);
  }
}

static void put_indices(Pool *pool, int32_t count) {
  static Buffer dictionary;
  static int32_t ids[MOST_ROWS];
  int32_t distinct = 0;
  for (int32_t at = 0; at < count; at++) {
    int32_t id = values[at], *index = &pool->entries[id].dictionary_index;
    if (!*index) ids[distinct] = id, *index = ++distinct;
    numbers[at] = *index - 1;
  }
  for (int32_t at = 0; at < distinct; at++) pool->entries[ids[at]].dictionary_index = 0;

  dictionary.length = 0;
  for (int32_t at = 0; at < distinct; at++) {
    Text text = text_of(pool, ids[at]);
    append(&dictionary, (Text){text.bytes - 4, 4 + text.length});
  }
  encoded.distinct = distinct;
  encoded.dictionary = (uintptr_t)dictionary.bytes;
  encoded.dictionary_length = dictionary.length;

  // Whole bytes compress better than the fewest bits.
  int width = *page_end++ = (width_of(distinct) + 7) / 8 * 8;
  put_run(numbers, count, width, distinct == 1);
}

/** Rounds whole numbers. One that its column cannot hold becomes NULL, like NaN. */
static int32_t gather(const double *cells, int32_t rows, ColumnType type) {
  double limit = type == INTEGER ? 0x1p31 : type == BIGINT ? 0x1p63 : INFINITY;
  int32_t count = 0;
  for (int32_t row = 0; row < rows; row++) {
    double value = values[count] = type == DOUBLE ? cells[row] : rint(cells[row]);
    count += levels[row] = fabs(value) < limit;
  }
  return count;
}

static void find_range(int32_t count) {
  v128_t least = wasm_f64x2_splat(values[count - 1]), most = least;
  for (int32_t at = 0; at + 1 < count; at += 2) {
    least = wasm_f64x2_pmin(least, wasm_v128_load(values + at));
    most = wasm_f64x2_pmax(most, wasm_v128_load(values + at));
  }
  encoded.least = fmin(wasm_f64x2_extract_lane(least, 0), wasm_f64x2_extract_lane(least, 1));
  encoded.most = fmax(wasm_f64x2_extract_lane(most, 0), wasm_f64x2_extract_lane(most, 1));
}

/** A whole double from 0 to 2^32 has its value in the low bits of its sum with 2^52. */
static void number_from_least(int32_t count) {
  double least = encoded.least;
  for (int32_t at = 0; at < count; at++) {
    double shifted = values[at] - least + 0x1p52;
    memcpy(&numbers[at], &shifted, 4);
  }
}

EXPORT("encodeColumn") struct Encoded *encode_column(Pool *pool, const double *cells, int32_t rows, ColumnType type) {
  int32_t count = gather(cells, rows, type);
  encoded = (struct Encoded){.encoding = PLAIN, .count = count};
  page_end = page + 4;
  put_run(levels, rows, 1, count == 0 || count == rows);
  memcpy(page, &(int32_t){page_end - page - 4}, 4);

  if (count > 0 && type == VARCHAR) {
    encoded.encoding = RLE_DICTIONARY;
    put_indices(pool, count);
  } else if (count > 0) {
    find_range(count);
    if (type != DOUBLE && encoded.most - encoded.least <= INT32_MAX) {
      encoded.encoding = DELTA_BINARY_PACKED;
      number_from_least(count);
      put_deltas(count);
    } else put_plain(count, type);
  }
  encoded.page = (uintptr_t)page;
  encoded.page_length = page_end - page;
  return &encoded;
}
