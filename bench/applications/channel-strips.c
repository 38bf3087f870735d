// A four-band equalizer and a soft-knee compressor on each channel of a mixing desk.
#include "driver.h"

#include <math.h>
#include <stdlib.h>

enum { BANDS = 4, SAMPLE_RATE = 48000 };

typedef struct {
  float b0, b1, b2, a1, a2;
} Biquad;

typedef struct {
  Biquad bands[BANDS];
  float threshold_db, knee_db, ratio, attack, release, makeup;
} Strip;

static float gain_for(const Strip *strip, float envelope) {
  float over = 20 * log10f(envelope + 1e-9f) - strip->threshold_db;
  if (over <= -strip->knee_db / 2)
    return 1;
  if (over < strip->knee_db / 2) {
    float into_knee = over + strip->knee_db / 2;
    over = into_knee * into_knee / (2 * strip->knee_db);
  }
  return powf(10, over * (1 / strip->ratio - 1) / 20);
}

// The samples are interleaved.
KERNEL void process(const Strip *strips, int channels, int frames, const float *in, float *out,
                    float *peaks) {
  for (int c = 0; c < channels; c++) {
    const Strip *strip = &strips[c];
    float z1[BANDS] = {0}, z2[BANDS] = {0}, envelope = 0, peak = 0;
    for (int n = 0; n < frames; n++) {
      float x = in[n * channels + c];
      for (int b = 0; b < BANDS; b++) {
        const Biquad *f = &strip->bands[b];
        float y = f->b0 * x + z1[b];
        z1[b] = f->b1 * x - f->a1 * y + z2[b];
        z2[b] = f->b2 * x - f->a2 * y;
        x = y;
      }
      float level = fabsf(x);
      if (level > envelope)
        envelope += strip->attack * (level - envelope);
      else
        envelope += strip->release * (level - envelope);
      x *= gain_for(strip, envelope) * strip->makeup;
      if (fabsf(x) > peak)
        peak = fabsf(x);
      out[n * channels + c] = x;
    }
    peaks[c] = peak;
  }
}

static Biquad bell(double hertz, double gain_db) {
  double w = 2 * M_PI * hertz / SAMPLE_RATE, a = pow(10, gain_db / 40), alpha = sin(w) / 2;
  double a0 = 1 + alpha / a, middle = -2 * cos(w) / a0;
  return (Biquad){(1 + alpha * a) / a0, middle, (1 - alpha * a) / a0, middle, (1 - alpha / a) / a0};
}

void benchmark(void) {
  int channels = opaque(48), frames = SIZE(24000);
  Strip *strips = malloc(channels * sizeof *strips);
  float *in = new_input(F32, frames, channels);
  for (int c = 0; c < channels; c++) {
    strips[c] = (Strip){.threshold_db = -12 - c % 7, .knee_db = 6, .ratio = 2 + c % 4};
    strips[c].attack = 0.01f;
    strips[c].release = 0.0005f;
    strips[c].makeup = 1.4f;
    for (int b = 0; b < BANDS; b++)
      strips[c].bands[b] = bell((120 + 2 * c) * pow(4, b), 5 * sin(c + 2 * b));
    // Plucked notes over a little hiss.
    for (int n = 0; n < frames; n++) {
      double loudness = 0.6 * exp(-((n + 700 * c) % 12000) / 4000.0);
      double phase = 2 * M_PI * 82 * pow(2, c / 12.0) * n / SAMPLE_RATE;
      float *sample = &in[n * channels + c];
      *sample = loudness * (sin(phase) + 0.3 * sin(3 * phase)) + 0.002 * *sample;
    }
  }
  float *out = new_output(F32, frames, channels), *peaks = new_output(F32, 1, channels);
  TIME(process(strips, channels, frames, in, out, peaks));
}
