// Adaptive differential coding of 16-bit sound to four bits a sample, in self-contained blocks.
#include "driver.h"

#include <math.h>
#include <stdlib.h>

enum { STEPS = 89, HEADER_BYTES = 4 };

static int16_t step_sizes[STEPS];
static const int8_t index_changes[8] = {-1, -1, -1, -1, 2, 4, 6, 8};

struct coder {
  int predicted, index;
};

static int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }

static uint8_t encode_sample(struct coder *coder, int16_t sample) {
  int step = step_sizes[coder->index], difference = sample - coder->predicted;
  int decoded = step >> 3;
  uint8_t code = 0;
  if (difference < 0) {
    code = 8;
    difference = -difference;
  }
  for (int bit = 4; bit; bit >>= 1) {
    if (difference >= step) {
      code |= bit;
      difference -= step;
      decoded += step;
    }
    step >>= 1;
  }
  coder->predicted = clamp(coder->predicted + (code & 8 ? -decoded : decoded), -32768, 32767);
  coder->index = clamp(coder->index + index_changes[code & 7], 0, STEPS - 1);
  return code;
}

// A block is a header with its first sample, then two samples in each byte.
KERNEL void encode(const int16_t *pcm, int blocks, int block_bytes, uint8_t *stream) {
  int block_samples = 1 + 2 * (block_bytes - HEADER_BYTES);
  for (int b = 0; b < blocks; b++) {
    const int16_t *in = pcm + (size_t)b * block_samples;
    uint8_t *out = stream + (size_t)b * block_bytes;
    struct coder coder = {in[0], 0};
    while (coder.index < STEPS - 1 && step_sizes[coder.index] < abs(in[1] - in[0]))
      coder.index++;
    *out++ = in[0] & 0xff;
    *out++ = (uint16_t)in[0] >> 8;
    *out++ = coder.index;
    *out++ = 0;
    for (int n = 1; n < block_samples; n += 2) {
      uint8_t low = encode_sample(&coder, in[n]);
      uint8_t high = encode_sample(&coder, in[n + 1]);
      *out++ = low | high << 4;
    }
  }
}

void benchmark(void) {
  for (int i = 0; i < STEPS; i++)
    step_sizes[i] = (int16_t)fmin(7.46 * pow(1.1, i), 32767);
  int blocks = SIZE(4000), block_bytes = opaque(256);
  int samples = blocks * (1 + 2 * (block_bytes - HEADER_BYTES));
  int8_t *hiss = new_input(I8, 1, samples);
  int16_t *pcm = malloc(samples * sizeof *pcm);
  for (int n = 0; n < samples; n++) {
    double loudness = 9000 * (1.05 + sin(n * 2e-4));
    pcm[n] = (int16_t)(loudness * (sin(n * 0.0627) + 0.4 * sin(n * 0.237)) + hiss[n]);
  }
  uint8_t *stream = new_output(I8, blocks, block_bytes);
  TIME(encode(pcm, blocks, block_bytes, stream));
}
