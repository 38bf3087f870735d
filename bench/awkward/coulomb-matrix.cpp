// The Coulomb matrix of a hydrogen cluster in an STO-3G basis, with screened two-electron integrals.
#include "driver.h"
#include <array>
#include <cmath>
#include <vector>

namespace {
using Point = std::array<double, 3>;
struct Primitive { double exponent, weight; Point centre; };
struct ShellPair { int a, b; double bound; std::vector<Primitive> primitives; };

double distance2(const Point &a, const Point &b) {
  double sum = 0;
  for (int c = 0; c < 3; c++)
    sum += (a[c] - b[c]) * (a[c] - b[c]);
  return sum;
}

double boys(double t) {
  if (t > 20)
    return 0.5 * std::sqrt(M_PI / t);
  double term = 1, sum = 1;
  for (int k = 1; term > 1e-10 * sum; k++) {
    term *= 2 * t / (2 * k + 1);
    sum += term;
  }
  return std::exp(-t) * sum;
}

double repulsion(const ShellPair &bra, const ShellPair &ket) {
  double sum = 0;
  for (const Primitive &p : bra.primitives)
    for (const Primitive &q : ket.primitives) {
      double total = p.exponent + q.exponent, product = p.exponent * q.exponent;
      sum += 34.98683665524972 * p.weight * q.weight / (product * std::sqrt(total)) *
             boys(product / total * distance2(p.centre, q.centre));
    }
  return sum;
}

KERNEL void coulomb(const std::vector<ShellPair> &pairs, int n, const double *density, double *j) {
  for (const ShellPair &bra : pairs) {
    double sum = 0;
    for (const ShellPair &ket : pairs) {
      double d = density[ket.a * n + ket.b] * (ket.a == ket.b ? 1 : 2);
      if (bra.bound * ket.bound * std::abs(d) > 1e-7)
        sum += d * repulsion(bra, ket);
    }
    j[bra.a * n + bra.b] = j[bra.b * n + bra.a] = sum;
  }
}
} // namespace

void benchmark() {
  const double exponent[] = {3.42525, 0.623914, 0.168855}, weight[] = {0.276934, 0.267839, 0.083474};
  int n = SIZE(10);
  auto *jitter = (double *)new_input(F64, n, 3), *density = (double *)new_input(F64, n, n);
  auto *j = (double *)new_output(F64, n, n);
  std::vector<Point> atoms;
  for (int a = 0; a < n; a++)
    atoms.push_back({1.6 * (a % 2) + 0.2 * jitter[3 * a], 4.0 * (a / 2 % 2) + 0.4 * jitter[3 * a + 1], 4.0 * (a / 4) + 0.4 * jitter[3 * a + 2]});
  std::vector<ShellPair> pairs;
  for (int a = 0; a < n; a++)
    for (int b = 0; b <= a; b++) {
      ShellPair pair{a, b, 0, {}};
      double r2 = distance2(atoms[a], atoms[b]);
      for (int s = 0; s < 3; s++)
        for (int t = 0; t < 3; t++) {
          double total = exponent[s] + exponent[t];
          Primitive p{total, weight[s] * weight[t] * std::exp(-exponent[s] * exponent[t] / total * r2), {}};
          for (int c = 0; c < 3; c++)
            p.centre[c] = (exponent[s] * atoms[a][c] + exponent[t] * atoms[b][c]) / total;
          if (p.weight > 1e-10)
            pair.primitives.push_back(p);
        }
      pair.bound = std::sqrt(repulsion(pair, pair));
      density[a * n + b] = (0.6 + 0.1 * density[a * n + b]) * std::exp(-0.3 * std::sqrt(r2));
      pairs.push_back(pair);
    }
  TIME(coulomb(pairs, n, density, j));
}
