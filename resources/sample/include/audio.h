#ifndef AUDIO_H
#define AUDIO_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { CHANNELS = 24, WINDOW = 8192 };

int next_sample(void);
void transform(float *real, float *imaginary, size_t count);

int drain_delay(void);
void mix_channels(const int32_t *frames, size_t count, int64_t *levels);
size_t loudest_bin(const int16_t *samples);
int nearest_note(int hertz);
size_t encode(const int16_t *samples, size_t count, uint8_t *packed);

#ifdef __cplusplus
}
#endif

#endif
