#include "audio.h"

static float taper(size_t at) {
  const float fromCentre = 2.0f * at / WINDOW - 1.0f;
  return 1.0f - fromCentre * fromCentre;
}

/* Both halves of the transform live on the stack: 64 KiB in one frame. */
size_t loudest_bin(const int16_t *samples) {
  float real[WINDOW], imaginary[WINDOW];
  for (size_t at = 0; at < WINDOW; at++) {
    real[at] = samples[at] * taper(at);
    imaginary[at] = 0;
  }
  transform(real, imaginary, WINDOW);

  size_t loudest = 0;
  float most = 0;
  for (size_t bin = 0; bin < WINDOW / 2; bin++) {
    const float power = real[bin] * real[bin] + imaginary[bin] * imaginary[bin];
    if (power > most) most = power, loudest = bin;
  }
  return loudest;
}
