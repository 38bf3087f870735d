// The electron density of a chain molecule on a grid, from contracted Gaussian orbitals.
#include "driver.h"

#include <cmath>
#include <vector>

struct Point {
  double x, y, z;
};

struct Primitive {
  double exponent, coefficient;
};

struct Shell {
  Point center;
  int momentum, first_function;
  double range2;
  std::vector<Primitive> primitives;
};

class Wavefunction {
public:
  void add_shell(Point center, int momentum, const std::vector<Primitive> &primitives) {
    shells.push_back({center, momentum, functions, 18 / primitives.back().exponent, primitives});
    functions += 2 * momentum + 1;
  }

  void evaluate_basis(const Point &p, std::vector<double> &values) const {
    for (const Shell &shell : shells) {
      double x = p.x - shell.center.x, y = p.y - shell.center.y, z = p.z - shell.center.z;
      double r2 = x * x + y * y + z * z, radial = 0;
      if (r2 < shell.range2)
        for (const Primitive &g : shell.primitives)
          if (g.exponent * r2 < 30)
            radial += g.coefficient * std::exp(-g.exponent * r2);
      double *out = &values[shell.first_function];
      switch (shell.momentum) {
      case 0:
        out[0] = radial;
        break;
      case 1:
        out[0] = radial * x;
        out[1] = radial * y;
        out[2] = radial * z;
        break;
      case 2:
        out[0] = radial * x * y;
        out[1] = radial * y * z;
        out[2] = radial * z * x;
        out[3] = radial * (x * x - y * y) / 2;
        out[4] = radial * (3 * z * z - r2) / std::sqrt(12.0);
        break;
      }
    }
  }

  std::vector<Shell> shells;
  int functions = 0;
  std::vector<std::vector<double>> orbitals;
};

// Returns the exchange energy in the local density approximation.
KERNEL double integrate(const Wavefunction &psi, const std::vector<Point> &grid, double weight,
                        std::vector<double> &density) {
  std::vector<double> basis(psi.functions);
  double exchange = 0;
  for (size_t g = 0; g < grid.size(); g++) {
    psi.evaluate_basis(grid[g], basis);
    double rho = 0;
    for (const std::vector<double> &orbital : psi.orbitals) {
      double amplitude = 0;
      for (int f = 0; f < psi.functions; f++)
        amplitude += orbital[f] * basis[f];
      rho += 2 * amplitude * amplitude;
    }
    density[g] = rho;
    if (rho > 1e-12)
      exchange -= 0.738559 * weight * std::pow(rho, 4.0 / 3);
  }
  return exchange;
}

void benchmark() {
  // Four carbon-like atoms in a zigzag, in atomic units.
  Wavefunction psi;
  for (int atom = 0; atom < 4; atom++) {
    Point center{2.4 * (atom - 1.5), atom % 2 ? 0.7 : -0.7, 0};
    psi.add_shell(center, 0, {{71.6, 2.71}, {13.0, 2.62}, {3.53, 0.82}});
    psi.add_shell(center, 0, {{2.94, -0.16}, {0.68, 0.21}, {0.22, 0.16}});
    psi.add_shell(center, 1, {{2.94, 0.86}, {0.68, 0.54}, {0.22, 0.085}});
    psi.add_shell(center, 2, {{0.8, 1.93}});
  }
  for (int o = 0; o < 12; o++) {
    std::vector<double> &orbital = psi.orbitals.emplace_back();
    for (int f = 0, n = psi.functions; f < n; f++)
      orbital.push_back(std::sqrt(2.0 / n) * std::cos(M_PI * (o + 0.5) * (f + 0.5) / n));
  }
  int nx = SIZE(50), side = opaque(30);
  double dx = 16.0 / nx, h = 10.0 / side;
  std::vector<Point> grid;
  for (int i = 0; i < nx; i++)
    for (int j = 0; j < side; j++)
      for (int k = 0; k < side; k++)
        grid.push_back({(i + 0.5) * dx - 8, (j + 0.5) * h - 5, (k + 0.5) * h - 5});
  static std::vector<double> density(grid.size());
  use_as_output(F64, density.data(), density.size() * sizeof(double));
  auto *exchange = static_cast<double *>(new_output(F64, 1, 1));
  TIME(*exchange = integrate(psi, grid, dx * h * h, density));
}
