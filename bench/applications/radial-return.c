// Stress at the integration points of a steel part, by von Mises plasticity with Voce hardening.
#include "driver.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  double bulk, shear;
  double initial_yield, saturation, rate, linear_hardening;
} Material;

// Tensors are stored as xx, yy, zz, xy, yz, zx.
typedef struct {
  double stress[6];
  double plastic_strain;
} PointState;

static double yield_stress(const Material *m, double strain, double *slope) {
  double remaining = m->saturation * exp(-m->rate * strain);
  *slope = m->linear_hardening + m->rate * remaining;
  return m->initial_yield + m->linear_hardening * strain + m->saturation - remaining;
}

// Returns whether the point yields.
static bool update_point(const Material *m, const PointState *old, const double strain[6],
                         PointState *now) {
  double dilation = strain[0] + strain[1] + strain[2];
  double old_mean = (old->stress[0] + old->stress[1] + old->stress[2]) / 3;
  double mean = old_mean + m->bulk * dilation;
  double deviator[6], norm2 = 0;
  for (int c = 0; c < 3; c++) {
    deviator[c] = old->stress[c] - old_mean + 2 * m->shear * (strain[c] - dilation / 3);
    deviator[c + 3] = old->stress[c + 3] + 2 * m->shear * strain[c + 3];
    norm2 += deviator[c] * deviator[c] + 2 * deviator[c + 3] * deviator[c + 3];
  }
  double trial = sqrt(1.5 * norm2), slope;
  double excess = trial - yield_stress(m, old->plastic_strain, &slope);
  if (excess <= 0) {
    for (int c = 0; c < 6; c++)
      now->stress[c] = deviator[c] + (c < 3 ? mean : 0);
    now->plastic_strain = old->plastic_strain;
    return false;
  }

  double flow = 0;
  for (int step = 0; step < 25; step++) {
    flow += excess / (3 * m->shear + slope);
    excess = trial - 3 * m->shear * flow - yield_stress(m, old->plastic_strain + flow, &slope);
    if (fabs(excess) < 1e-10 * m->initial_yield)
      break;
  }
  double scale = 1 - 3 * m->shear * flow / trial;
  for (int c = 0; c < 6; c++)
    now->stress[c] = scale * deviator[c] + (c < 3 ? mean : 0);
  now->plastic_strain = old->plastic_strain + flow;
  return true;
}

KERNEL int update_stresses(int points, const Material *materials, const int *material_of,
                           const PointState *old, const double *strain_step, PointState *now) {
  int yielding = 0;
  for (int p = 0; p < points; p++)
    if (update_point(&materials[material_of[p]], &old[p], &strain_step[6 * p], &now[p]))
      yielding++;
  return yielding;
}

void benchmark(void) {
  // In megapascals.
  static const Material steels[] = {{164e3, 80e3, 250, 180, 17, 130},
                                    {160e3, 77e3, 350, 220, 12, 300}};
  int points = SIZE(400000);
  int *material_of = malloc(points * sizeof *material_of);
  PointState *old = calloc(points, sizeof *old);
  double *strain_step = calloc(points, 6 * sizeof *strain_step);
  // Sections of 64 points through a beam under bending and shear.
  for (int p = 0; p < points; p++) {
    double height = p % 64 / 31.5 - 1, load = 0.8 + 0.2 * sin(0.01 * (p / 64));
    double axial = 2e-3 * height * load, *strain = &strain_step[6 * p];
    material_of[p] = p / 6400 % 2;
    old[p].stress[0] = 220 * height * load;
    old[p].stress[3] = 40 * (1 - height * height);
    old[p].plastic_strain = 0.02 * height * height * load;
    strain[0] = axial;
    strain[1] = strain[2] = -0.4 * axial;
    strain[3] = 2e-4 * (1 - height * height);
  }
  PointState *now = new_output(F64, points, 7);
  int *yielding = new_output(I32, 1, 1);
  TIME(*yielding = update_stresses(points, steels, material_of, old, strain_step, now));
}
