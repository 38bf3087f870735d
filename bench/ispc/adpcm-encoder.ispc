// One block in each lane. The result has the original's bits.
// Targets: avx2-i32x16 avx512skx-i32x16
// Tolerance: 0

#define STEPS 89
#define HEADER_BYTES 4

static const uniform int index_changes[8] = {-1, -1, -1, -1, 2, 4, 6, 8};

struct Coder {
  int predicted, index;
};

static inline int encode_sample(Coder &coder, int sample, const uniform int steps[]) {
  int step = steps[coder.index], difference = sample - coder.predicted;
  int decoded = step >> 3, code = 0;
  if (difference < 0) {
    code = 8;
    difference = -difference;
  }
  for (uniform int bit = 4; bit; bit >>= 1) {
    if (difference >= step) {
      code |= bit;
      difference -= step;
      decoded += step;
    }
    step >>= 1;
  }
  coder.predicted = clamp(coder.predicted + select(code >= 8, -decoded, decoded), -32768, 32767);
  coder.index = clamp(coder.index + index_changes[code & 7], 0, STEPS - 1);
  return code;
}

export void encode_ispc(const uniform int16 pcm[], uniform int blocks, uniform int block_bytes,
                        uniform uint8 stream[], const uniform int16 step_sizes[]) {
  // The processor gathers no element that is narrower than 32 bits.
  uniform int steps[STEPS];
  foreach (i = 0 ... STEPS)
    steps[i] = step_sizes[i];

  uniform int block_samples = 1 + 2 * (block_bytes - HEADER_BYTES);
  foreach (b = 0 ... blocks) {
    int start = b * block_samples, out = b * block_bytes;
    int first = pcm[start];
    int jump = abs(pcm[start + 1] - first);
    Coder coder = {first, 0};
    while (coder.index < STEPS - 1 && steps[coder.index] < jump)
      coder.index++;
    stream[out] = first & 0xff;
    stream[out + 1] = (first >> 8) & 0xff;
    stream[out + 2] = coder.index;
    stream[out + 3] = 0;
    for (uniform int n = 1; n < block_samples; n += 2) {
      int low = encode_sample(coder, pcm[start + n], steps);
      int high = encode_sample(coder, pcm[start + n + 1], steps);
      stream[out + HEADER_BYTES + n / 2] = low | high << 4;
    }
  }
}
