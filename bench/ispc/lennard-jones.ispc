// One neighbor in each lane. The sums are reordered, so the result is the original's within
// rounding.
// Targets: avx2-i32x16 avx512skx-i32x16
// Tolerance: 1e-12

struct Atom {
  double x, y, z;
  int type;
};

struct PairType {
  double epsilon, sigma2, cutoff2;
};

struct System {
  int count;
  double box[3];
  Atom *atoms;
  int *first_neighbor, *neighbors;
  PairType pairs[2][2];
};

static inline double nearest_image(double d, uniform double length) {
  return select(d > 0.5d * length, d - length, select(d < -0.5d * length, d + length, d));
}

export uniform double compute_forces_ispc(const uniform System *uniform sys,
                                          uniform double force[][3]) {
  const uniform Atom *uniform atoms = sys->atoms;
  double energy = 0;
  for (uniform int i = 0; i < sys->count; i++) {
    const uniform Atom a = atoms[i];
    const uniform PairType *uniform pairs = sys->pairs[a.type];
    double fx = 0, fy = 0, fz = 0, potential = 0;
    foreach (k = sys->first_neighbor[i] ... sys->first_neighbor[i + 1]) {
      int j = sys->neighbors[k];
      int type = atoms[j].type;
      double dx = nearest_image(a.x - atoms[j].x, sys->box[0]);
      double dy = nearest_image(a.y - atoms[j].y, sys->box[1]);
      double dz = nearest_image(a.z - atoms[j].z, sys->box[2]);
      double r2 = dx * dx + dy * dy + dz * dz;
      if (r2 <= pairs[type].cutoff2) {
        double epsilon = pairs[type].epsilon, s2 = pairs[type].sigma2 / r2;
        double s6 = s2 * s2 * s2;
        double f = 24 * epsilon * s6 * (2 * s6 - 1) / r2;
        fx += f * dx;
        fy += f * dy;
        fz += f * dz;
        potential += 4 * epsilon * s6 * (s6 - 1);
      }
    }
    force[i][0] = reduce_add(fx);
    force[i][1] = reduce_add(fy);
    force[i][2] = reduce_add(fz);
    energy += 0.5d * potential;
  }
  return reduce_add(energy);
}
