// The original's set-up and outputs, with the ISPC version in place of the timed statement.
#include "driver.h"

void encode_ispc(const int16_t *pcm, int blocks, int block_bytes, uint8_t *stream,
                 const int16_t *step_sizes);

#undef TIME
#define TIME(original)                                                                             \
  while (next_run())                                                                               \
  encode_ispc(pcm, blocks, block_bytes, stream, step_sizes)

#include "../applications/adpcm-encoder.c"
