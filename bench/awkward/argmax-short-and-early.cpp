// Argmax searches that suit scalar code: very short rows, a winner that comes first, and a bound
// that skips almost all of the work.
#include "driver.h"
#include <cmath>

KERNEL void classify(int samples, int classes, const float *logits, const float *bias, int *label) {
  for (int s = 0; s < samples; s++) {
    int best = 0;
    for (int c = 1; c < classes; c++)
      if (logits[s * classes + c] + bias[c] > logits[s * classes + best] + bias[best])
        best = c;
    label[s] = best;
  }
}

KERNEL void best_offer(int buyers, int offers, const double *value, const double *place, const double *home, int *choice, double *gain) {
  for (int b = 0; b < buyers; b++) {
    double best = -1;
    int where = -1;
    for (int o = 0; o < offers; o++)
      if (value[o] > best) {
        double d = place[o] - home[b], net = value[o] / std::sqrt(1 + 0.1 * d * d) / (1 + 0.05 * std::fabs(d));
        if (net > best)
          best = net, where = o;
      }
    choice[b] = where;
    gain[b] = best;
  }
}

void benchmark() {
  int samples = SIZE(600000), classes = opaque(3), buyers = SIZE(12000), offers = SIZE(400);
  auto *logits = (float *)new_input(F32, samples, classes), *bias = (float *)new_input(F32, 1, classes);
  auto *value = (double *)new_input(F64, 1, offers), *place = (double *)new_input(F64, 1, offers);
  auto *home = (double *)new_input(F64, 1, buyers), *gain = (double *)new_output(F64, 1, buyers);
  auto *label = (int *)new_output(I32, 1, samples), *choice = (int *)new_output(I32, 1, buyers);
  bias[0] = 1.6f, bias[1] *= 0.1f, bias[2] *= 0.1f;
  for (int o = 0; o < offers; o++)
    value[o] = (100 + 10 * value[o]) / (1 + 0.05 * o);
  TIME(classify(samples, classes, logits, bias, label); best_offer(buyers, offers, value, place, home, choice, gain));
}
