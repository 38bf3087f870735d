// Linear prediction coefficients of each frame of speech, by the Levinson-Durbin recursion.
#include "driver.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_FRAME = 512, MAX_ORDER = 32 };

// Returns the energy that the predictor leaves unexplained.
static float levinson(const float *correlation, int order, float *a) {
  float error = correlation[0], previous[MAX_ORDER];
  for (int m = 0; m < order; m++) {
    float residue = correlation[m + 1];
    for (int j = 0; j < m; j++)
      residue -= a[j] * correlation[m - j];
    float reflection = residue / error;
    for (int j = 0; j < m; j++)
      previous[j] = a[j];
    for (int j = 0; j < m; j++)
      a[j] = previous[j] - reflection * previous[m - 1 - j];
    a[m] = reflection;
    error *= 1 - reflection * reflection;
    if (error < 1e-3f * correlation[0])
      break;
  }
  return error;
}

KERNEL void analyze(const int16_t *speech, int frames, int length, int hop, int order,
                    const float *window, float *coefficients, float *gains) {
  float frame[MAX_FRAME], correlation[MAX_ORDER + 1];
  for (int f = 0; f < frames; f++) {
    const int16_t *samples = speech + f * hop;
    float *a = coefficients + f * order, last = 0;
    for (int n = 0; n < length; n++) {
      float x = samples[n] / 32768.0f;
      frame[n] = (x - 0.95f * last) * window[n];
      last = x;
    }
    for (int lag = 0; lag <= order; lag++) {
      float sum = 0;
      for (int n = lag; n < length; n++)
        sum += frame[n] * frame[n - lag];
      correlation[lag] = sum;
    }
    for (int j = 0; j < order; j++)
      a[j] = 0;
    if (correlation[0] < 1e-6f) { // Silence.
      gains[f] = 0;
      continue;
    }
    correlation[0] *= 1.0001f;
    gains[f] = sqrtf(levinson(correlation, order, a) / length);
  }
}

void benchmark(void) {
  int frames = SIZE(5000), length = opaque(320), hop = opaque(160), order = opaque(16);
  int samples = frames * hop + length;
  float *window = malloc(length * sizeof *window), *breath = new_input(F32, 1, samples);
  for (int n = 0; n < length; n++)
    window[n] = 0.54 - 0.46 * cos(2 * M_PI * n / (length - 1));
  // Glottal pulses and breath through a moving resonance, with pauses between the words.
  int16_t *speech = malloc(samples * sizeof *speech);
  double y1 = 0, y2 = 0;
  for (int n = 0; n < samples; n++) {
    double loudness = fmax(0, 0.7 + sin(n * 7e-4)), formant = 0.3 + 0.1 * sin(n * 1.1e-3);
    double source = loudness * ((n % 128 == 0) + 0.03 * breath[n]) + 1e-4 * breath[n];
    double y = source + 1.92 * cos(formant) * y1 - 0.9216 * y2;
    y2 = y1;
    y1 = y;
    speech[n] = (int16_t)(2000 * y);
  }
  float *coefficients = new_output(F32, frames, order), *gains = new_output(F32, 1, frames);
  TIME(analyze(speech, frames, length, hop, order, window, coefficients, gains));
}
