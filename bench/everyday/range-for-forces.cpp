// Forces between bodies, with range-for over a vector of structs.
#include "driver.h"

#include <vector>

struct Body {
  float x, y, z, mass;
};
struct Force {
  float x, y, z;
};

KERNEL void forces(const std::vector<Body> &bodies, std::vector<Force> &out) {
  size_t i = 0;
  for (const Body &a : bodies) {
    Force f{0, 0, 0};
    for (const Body &b : bodies) {
      float dx = b.x - a.x, dy = b.y - a.y, dz = b.z - a.z;
      float scale = b.mass / (dx * dx + dy * dy + dz * dz + 0.01f);
      f.x += dx * scale;
      f.y += dy * scale;
      f.z += dz * scale;
    }
    out[i++] = f;
  }
}

void benchmark() {
  size_t n = SIZE(5000);
  static std::vector<Body> bodies(n);
  static std::vector<Force> out(n);
  use_as_input(F32, bodies.data(), n * sizeof(Body));
  use_as_output(F32, out.data(), n * sizeof(Force));
  TIME(forces(bodies, out));
}
