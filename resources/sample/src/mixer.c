#include "audio.h"

#define EACH_OF_EIGHT(f, n) f(n, 0) f(n, 1) f(n, 2) f(n, 3) f(n, 4) f(n, 5) f(n, 6) f(n, 7)
#define EACH_CHANNEL(f) EACH_OF_EIGHT(f, 0) EACH_OF_EIGHT(f, 1) EACH_OF_EIGHT(f, 2)

#define LOAD(bank, slot) int64_t level##bank##slot = levels[bank * 8 + slot];
#define FOLLOW(bank, slot) level##bank##slot += (frames[bank * 8 + slot] * next_sample() - level##bank##slot) / 8;
#define STORE(bank, slot) levels[bank * 8 + slot] = level##bank##slot;

/* All 24 levels are live across every call, and no processor saves that many registers. */
void mix_channels(const int32_t *frames, size_t count, int64_t *levels) {
  EACH_CHANNEL(LOAD)
  for (size_t frame = 0; frame < count; frame++, frames += CHANNELS) {
    EACH_CHANNEL(FOLLOW)
  }
  EACH_CHANNEL(STORE)
}
