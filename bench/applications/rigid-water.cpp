// Moves water molecules by one time step, then restores their bond lengths with SHAKE.
#include "driver.h"

#include <array>
#include <cmath>
#include <vector>

struct Vec3 {
  double x, y, z;
  Vec3 &operator+=(const Vec3 &o) { return *this = {x + o.x, y + o.y, z + o.z}; }
  Vec3 &operator-=(const Vec3 &o) { return *this = {x - o.x, y - o.y, z - o.z}; }
};

static Vec3 operator+(Vec3 a, const Vec3 &b) { return a += b; }
static Vec3 operator-(Vec3 a, const Vec3 &b) { return a -= b; }
static Vec3 operator*(double s, const Vec3 &v) { return {s * v.x, s * v.y, s * v.z}; }
static double dot(const Vec3 &a, const Vec3 &b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// Oxygen, then the two hydrogens. The units are nanometers, picoseconds and daltons.
struct Molecule {
  std::array<Vec3, 3> position, velocity;
};

struct Bond {
  int a, b;
  double length;
};

constexpr double MASSES[] = {15.999, 1.008, 1.008};
constexpr Bond BONDS[] = {{0, 1, 0.1}, {0, 2, 0.1}, {1, 2, 0.1633}};
constexpr int MAX_SWEEPS = 100;

// Returns the kinetic energy.
KERNEL double advance(const std::vector<Molecule> &before, double dt, double tolerance,
                      std::vector<Molecule> &after) {
  double kinetic = 0;
  for (size_t m = 0; m < before.size(); m++) {
    const Molecule &old = before[m];
    std::array<Vec3, 3> moved;
    for (int i = 0; i < 3; i++)
      moved[i] = old.position[i] + dt * old.velocity[i];

    bool converged = false;
    for (int sweep = 0; !converged && sweep < MAX_SWEEPS; sweep++) {
      converged = true;
      for (const auto &[a, b, length] : BONDS) {
        Vec3 bond = moved[a] - moved[b];
        double error = length * length - dot(bond, bond);
        if (std::abs(error) < 2 * tolerance * length * length)
          continue;
        Vec3 old_bond = old.position[a] - old.position[b];
        double multiplier = error / (2 * (1 / MASSES[a] + 1 / MASSES[b]) * dot(bond, old_bond));
        moved[a] += multiplier / MASSES[a] * old_bond;
        moved[b] -= multiplier / MASSES[b] * old_bond;
        converged = false;
      }
    }

    after[m].position = moved;
    for (int i = 0; i < 3; i++) {
      Vec3 velocity = 1 / dt * (moved[i] - old.position[i]);
      after[m].velocity[i] = velocity;
      kinetic += 0.5 * MASSES[i] * dot(velocity, velocity);
    }
  }
  return kinetic;
}

void benchmark() {
  int n = SIZE(12000);
  static std::vector<Molecule> before(n), after(n);
  use_as_input(F64, before.data(), n * sizeof(Molecule));
  double half = BONDS[2].length / 2, rise = std::sqrt(0.1 * 0.1 - half * half);
  for (int m = 0; m < n; m++) {
    // The random numbers become an orientation, and velocities at room temperature.
    auto &[position, velocity] = before[m];
    double tilt = std::acos(position[0].x), turn = M_PI * position[0].y;
    Vec3 axis{std::sin(tilt) * std::cos(turn), std::sin(tilt) * std::sin(turn), std::cos(tilt)};
    Vec3 across{-std::sin(turn), std::cos(turn), 0};
    Vec3 oxygen{0.31 * (m % 32), 0.31 * (m / 32 % 32), 0.31 * (m / 1024)};
    position = {oxygen, oxygen + rise * axis + half * across, oxygen + rise * axis - half * across};
    for (int i = 0; i < 3; i++)
      velocity[i] = std::sqrt(3 * 2.494 / MASSES[i]) * velocity[i];
  }
  use_as_output(F64, after.data(), n * sizeof(Molecule));
  auto *kinetic = static_cast<double *>(new_output(F64, 1, 1));
  TIME(*kinetic = advance(before, 0.002, 1e-8, after));
}
