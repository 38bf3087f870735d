// Lennard-Jones forces and energy of a binary liquid in a periodic box, from neighbor lists.
#include "driver.h"

#include <math.h>
#include <stdlib.h>

struct atom {
  double x, y, z;
  int type;
};

struct pair_type {
  double epsilon, sigma2, cutoff2;
};

struct system {
  int count;
  double box[3];
  struct atom *atoms;
  int *first_neighbor, *neighbors;
  struct pair_type pairs[2][2];
};

static double nearest_image(double d, double length) {
  if (d > 0.5 * length)
    return d - length;
  if (d < -0.5 * length)
    return d + length;
  return d;
}

KERNEL double compute_forces(const struct system *sys, double (*force)[3]) {
  double energy = 0;
  for (int i = 0; i < sys->count; i++) {
    const struct atom *a = &sys->atoms[i];
    double fx = 0, fy = 0, fz = 0, potential = 0;
    for (int k = sys->first_neighbor[i]; k < sys->first_neighbor[i + 1]; k++) {
      const struct atom *b = &sys->atoms[sys->neighbors[k]];
      const struct pair_type *pair = &sys->pairs[a->type][b->type];
      double dx = nearest_image(a->x - b->x, sys->box[0]);
      double dy = nearest_image(a->y - b->y, sys->box[1]);
      double dz = nearest_image(a->z - b->z, sys->box[2]);
      double r2 = dx * dx + dy * dy + dz * dz;
      if (r2 > pair->cutoff2)
        continue;
      double s2 = pair->sigma2 / r2, s6 = s2 * s2 * s2;
      double f = 24 * pair->epsilon * s6 * (2 * s6 - 1) / r2;
      fx += f * dx;
      fy += f * dy;
      fz += f * dz;
      potential += 4 * pair->epsilon * s6 * (s6 - 1);
    }
    force[i][0] = fx;
    force[i][1] = fy;
    force[i][2] = fz;
    energy += 0.5 * potential;
  }
  return energy;
}

// The atoms lie near the sites of a cubic lattice, so only the sites within reach are searched.
enum { SIDE = 20, REACH = 3, WINDOW = 2 * REACH + 1, CANDIDATES = WINDOW * WINDOW * WINDOW };

static void build_lists(struct system *sys, int layers, double radius) {
  int total = 0;
  for (int i = 0; i < sys->count; i++) {
    sys->first_neighbor[i] = total;
    for (int c = 0; c < CANDIDATES; c++) {
      int x = (i % SIDE + c % WINDOW - REACH + SIDE) % SIDE;
      int y = (i / SIDE % SIDE + c / WINDOW % WINDOW - REACH + SIDE) % SIDE;
      int z = (i / (SIDE * SIDE) + c / (WINDOW * WINDOW) - REACH + layers) % layers;
      int j = (z * SIDE + y) * SIDE + x;
      double dx = nearest_image(sys->atoms[i].x - sys->atoms[j].x, sys->box[0]);
      double dy = nearest_image(sys->atoms[i].y - sys->atoms[j].y, sys->box[1]);
      double dz = nearest_image(sys->atoms[i].z - sys->atoms[j].z, sys->box[2]);
      if (j != i && dx * dx + dy * dy + dz * dz < radius * radius)
        sys->neighbors[total++] = j;
    }
  }
  sys->first_neighbor[sys->count] = total;
}

void benchmark(void) {
  const double spacing = 1.08;
  int layers = WINDOW + SIZE(90), n = SIDE * SIDE * layers;
  struct system sys = {
      .count = n,
      .box = {SIDE * spacing, SIDE * spacing, layers * spacing},
      .atoms = malloc(n * sizeof(struct atom)),
      .first_neighbor = malloc((n + 1) * sizeof(int)),
      .neighbors = malloc((size_t)n * CANDIDATES * sizeof(int)),
      .pairs = {{{1, 1, 6.25}, {1.5, 0.64, 4}}, {{1.5, 0.64, 4}, {0.5, 0.77, 4.84}}},
  };
  double (*noise)[4] = new_input(F64, n, 4);
  for (int i = 0; i < n; i++) {
    sys.atoms[i].x = spacing * (i % SIDE + 0.5 + 0.1 * noise[i][0]);
    sys.atoms[i].y = spacing * (i / SIDE % SIDE + 0.5 + 0.1 * noise[i][1]);
    sys.atoms[i].z = spacing * (i / (SIDE * SIDE) + 0.5 + 0.1 * noise[i][2]);
    sys.atoms[i].type = noise[i][3] > 0.6;
  }
  build_lists(&sys, layers, 2.8);
  double (*force)[3] = new_output(F64, n, 3), *energy = new_output(F64, 1, 1);
  TIME(*energy = compute_forces(&sys, force));
}
