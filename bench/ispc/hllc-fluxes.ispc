// One face in each lane. The result is the original's within rounding.
// Targets: avx2-i64x4 avx512skx-i32x8
// Tolerance: 1e-12

static const uniform double GAMMA = 1.4d;

struct State {
  double q[5], v, p, c;
};

static inline State load_state(const uniform double row[], int cell) {
  State s;
  for (uniform int m = 0; m < 5; m++)
    s.q[m] = row[5 * cell + m];
  s.v = s.q[1] / s.q[0];
  double momentum2 = s.q[1] * s.q[1] + s.q[2] * s.q[2] + s.q[3] * s.q[3];
  s.p = (GAMMA - 1) * (s.q[4] - 0.5d * momentum2 / s.q[0]);
  s.c = sqrt(GAMMA * s.p / s.q[0]);
  return s;
}

static inline void exact_flux(const State &s, double f[5]) {
  for (uniform int m = 0; m < 5; m++)
    f[m] = s.v * s.q[m];
  f[1] += s.p;
  f[4] += s.p * s.v;
}

static inline void star_flux(const State &s, double speed, double contact, double f[5]) {
  double compression = (speed - s.v) / (speed - contact), star[5];
  star[0] = compression * s.q[0];
  star[1] = star[0] * contact;
  star[2] = compression * s.q[2];
  star[3] = compression * s.q[3];
  star[4] = compression * (s.q[4] + (contact - s.v) * (s.q[0] * contact + s.p / (speed - s.v)));
  exact_flux(s, f);
  for (uniform int m = 0; m < 5; m++)
    f[m] += speed * (star[m] - s.q[m]);
}

// Fortran appends the underscore, and passes every argument by reference.
export void x_fluxes_ispc_(const uniform int &nx, const uniform int &ny, const uniform int &nz,
                           const uniform double u[], uniform double flux[],
                           uniform double &fastest) {
  double lane_fastest = 0;
  for (uniform int64 row = 0; row < ny * nz; row++) {
    const uniform double *uniform cells = u + row * 5 * (nx + 1);
    uniform double *uniform out = flux + row * 5 * nx;
    foreach (i = 0 ... nx) {
      State l = load_state(cells, i), r = load_state(cells, i + 1);
      double sl = min(l.v - l.c, r.v - r.c), sr = max(l.v + l.c, r.v + r.c);
      double contact = (r.p - l.p + l.q[1] * (sl - l.v) - r.q[1] * (sr - r.v)) /
                       (l.q[0] * (sl - l.v) - r.q[0] * (sr - r.v));
      double f[5];
      if (sl >= 0)
        exact_flux(l, f);
      else if (sr <= 0)
        exact_flux(r, f);
      else if (contact >= 0)
        star_flux(l, sl, contact, f);
      else
        star_flux(r, sr, contact, f);
      for (uniform int m = 0; m < 5; m++)
        out[5 * i + m] = f[m];
      lane_fastest = max(lane_fastest, max(abs(sl), abs(sr)));
    }
  }
  fastest = reduce_max(lane_fastest);
}
