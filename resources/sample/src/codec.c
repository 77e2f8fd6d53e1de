#include "audio.h"

typedef struct {
  uint8_t *next;
  uint32_t bits;
  int used;
} BitWriter;

static void put_bits(BitWriter *writer, uint32_t value, int width) {
  writer->bits |= value << writer->used;
  for (writer->used += width; writer->used >= 8; writer->used -= 8) {
    *writer->next++ = (uint8_t)writer->bits;
    writer->bits >>= 8;
  }
}

static uint32_t fold_sign(int32_t difference) { return difference < 0 ? -2 * difference - 1 : 2 * difference; }

static int best_shift(const int16_t *samples, size_t count) {
  uint64_t sum = 0;
  for (size_t at = 1; at < count; at++) sum += fold_sign(samples[at] - samples[at - 1]);
  int shift = 0;
  while (shift < 16 && (uint64_t)count << shift < sum) shift++;
  return shift;
}

/* Ordinary code, for comparison: Rice coding of the differences between samples. */
size_t encode(const int16_t *samples, size_t count, uint8_t *packed) {
  BitWriter writer = {packed, 0, 0};
  const int shift = best_shift(samples, count);
  put_bits(&writer, shift, 5);
  for (size_t at = 0; at < count; at++) {
    const uint32_t folded = fold_sign(samples[at] - (at > 0 ? samples[at - 1] : 0));
    for (uint32_t high = folded >> shift; high > 0; high--) put_bits(&writer, 1, 1);
    put_bits(&writer, 0, 1);
    put_bits(&writer, folded & ((1u << shift) - 1), shift);
  }
  put_bits(&writer, 0, 7);
  return writer.next - packed;
}
