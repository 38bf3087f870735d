// A diamond-difference neutron transport sweep of one octant: a 3-D wavefront for each angle.
#include "driver.h"
#include <math.h>

KERNEL void sweep(int na, int nz, int ny, int nx, double cosines[na][3], double sigma[nz][ny][nx],
                  double source[nz][ny][nx], double moments[4][nz][ny][nx]) {
  double west[nz][ny], south[nz][nx], below[ny][nx];
  for (int m = 0; m < 4; m++)
    for (int k = 0; k < nz; k++)
      for (int j = 0; j < ny; j++)
        for (int i = 0; i < nx; i++)
          moments[m][k][j][i] = 0;
  for (int a = 0; a < na; a++) {
    double mu = cosines[a][0], eta = cosines[a][1], xi = cosines[a][2], weight = 0.125 / na;
    for (int k = 0; k < nz; k++) {
      for (int j = 0; j < ny; j++)
        west[k][j] = 0;
      for (int i = 0; i < nx; i++)
        south[k][i] = 0;
    }
    for (int j = 0; j < ny; j++)
      for (int i = 0; i < nx; i++)
        below[j][i] = 0;
    for (int k = 0; k < nz; k++)
      for (int j = 0; j < ny; j++)
        for (int i = 0; i < nx; i++) {
          double psi = (source[k][j][i] + 2 * (mu * west[k][j] + eta * south[k][i] + xi * below[j][i])) /
                       (sigma[k][j][i] + 2 * (mu + eta + xi));
          west[k][j] = 2 * psi - west[k][j];
          south[k][i] = 2 * psi - south[k][i];
          below[j][i] = 2 * psi - below[j][i];
          moments[0][k][j][i] += weight * psi;
          moments[1][k][j][i] += weight * mu * psi;
          moments[2][k][j][i] += weight * eta * psi;
          moments[3][k][j][i] += weight * xi * psi;
        }
  }
}

void benchmark(void) {
  int na = opaque(12), nx = SIZE(50), ny = SIZE(44), nz = SIZE(40), cells = nx * ny * nz;
  double *cosines = new_input(F64, na, 3), *sigma = new_input(F64, 1, cells), *source = new_input(F64, 1, cells);
  double *moments = new_output(F64, 4, cells);
  for (int a = 0; a < na; a++) {
    double xi = (a / 4 + 0.5) / 3, phi = (a % 4 + 0.5) * M_PI / 8, r = sqrt(1 - xi * xi);
    cosines[3 * a] = r * cos(phi), cosines[3 * a + 1] = r * sin(phi), cosines[3 * a + 2] = xi;
  }
  for (int i = 0; i < cells; i++)
    sigma[i] = 0.5 + 0.2 * sigma[i], source[i] = 1 + 0.5 * source[i];
  TIME(sweep(na, nz, ny, nx, (void *)cosines, (void *)sigma, (void *)source, (void *)moments));
}
