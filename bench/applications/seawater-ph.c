// The pH and dissolved carbon dioxide of the sea surface, from its alkalinity and total carbon.
#include "driver.h"

#include <math.h>
#include <stdlib.h>

struct ocean {
  int nx, ny;
  unsigned char *is_land;
  double *celsius, *salinity;
  double *carbon, *alkalinity; // In mol/kg.
};

struct equilibria {
  double k1, k2, borate, water;
};

static struct equilibria equilibria_at(double celsius, double salinity) {
  double t = celsius + 273.15, log_t = log(t), root_s = sqrt(salinity);
  struct equilibria k;
  k.k1 = pow(10, -(3633.86 / t - 61.2172 + 9.6777 * log_t - 0.011555 * salinity +
                   0.0001152 * salinity * salinity));
  k.k2 = pow(10, -(471.78 / t + 25.929 - 3.16967 * log_t - 0.01781 * salinity +
                   0.0001122 * salinity * salinity));
  k.borate = exp(-10.2 - 2970 / t + 0.06 * root_s);
  k.water = exp(-8.1 - 6900 / t + 0.14 * root_s);
  return k;
}

KERNEL void carbonate_system(const struct ocean *sea, double *ph, double *co2) {
  for (int j = 0; j < sea->ny; j++) {
    for (int i = 0; i < sea->nx; i++) {
      int cell = j * sea->nx + i;
      if (sea->is_land[cell]) {
        ph[cell] = co2[cell] = 0;
        continue;
      }
      struct equilibria k = equilibria_at(sea->celsius[cell], sea->salinity[cell]);
      double boron = 4.16e-4 * sea->salinity[cell] / 35, carbon = sea->carbon[cell];

      // Newton's method for the hydrogen ions, with bisection where it leaves the bracket.
      double low = 1e-10, high = 1e-6, h = 1e-8, step = h;
      for (int tries = 0; tries < 50 && fabs(step) > 1e-9 * h; tries++) {
        double above = k.k1 * (h + 2 * k.k2), below = h * h + k.k1 * (h + k.k2);
        double borate = boron * k.borate / (k.borate + h);
        double excess = carbon * above / below + borate + k.water / h - h - sea->alkalinity[cell];
        double slope = carbon * (k.k1 * below - above * (2 * h + k.k1)) / (below * below) -
                       borate / (k.borate + h) - k.water / (h * h) - 1;
        if (excess > 0)
          low = h;
        else
          high = h;
        double next = h - excess / slope;
        if (next < low || next > high)
          next = sqrt(low * high);
        step = next - h;
        h = next;
      }
      ph[cell] = -log10(h);
      co2[cell] = carbon * h * h / (h * h + k.k1 * (h + k.k2));
    }
  }
}

void benchmark(void) {
  int nx = SIZE(540), ny = SIZE(270), cells = nx * ny;
  size_t bytes = cells * sizeof(double);
  struct ocean sea = {nx,           ny, malloc(cells), malloc(bytes), malloc(bytes), malloc(bytes),
                      malloc(bytes)};
  for (int cell = 0; cell < cells; cell++) {
    double lon = 2 * M_PI * (cell % nx) / nx, lat = M_PI * ((cell / nx + 0.5) / ny - 0.5);
    double warmth = cos(lat) * cos(lat), eddy = sin(17 * lon) * sin(23 * lat);
    sea.is_land[cell] = sin(3 * lon + 2 * lat) * cos(2 * lat) + 0.2 * eddy > 0.35;
    sea.celsius[cell] = -1 + 29 * warmth + 0.7 * eddy;
    sea.salinity[cell] = 33.5 + 2.5 * warmth + 0.5 * sin(2 * lon);
    sea.alkalinity[cell] = 2.3e-3 * sea.salinity[cell] / 35;
    sea.carbon[cell] = sea.alkalinity[cell] * (0.93 - 0.08 * warmth + 0.01 * eddy);
  }
  double *ph = new_output(F64, ny, nx), *co2 = new_output(F64, ny, nx);
  TIME(carbonate_system(&sea, ph, co2));
}
