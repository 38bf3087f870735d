// Five kernels in a row and no loop. Each passes its result to the next.
#include "port.h"

static void blur(const double *in, double *out, long cells, long stride) {
#pragma omp target teams distribute parallel for map(to : in[0 : cells]) map(from : out[0 : cells])
  for (long i = 0; i < cells; i++)
    out[i] = i < stride || i + stride >= cells ? in[i]
                                               : (in[i - stride] + 2 * in[i] + in[i + stride]) / 4;
}

uint64_t run(long scale) {
  long n = 2048 * scale, cells = n * n;
  double *image = malloc(cells * sizeof *image), *edges = malloc(cells * sizeof *edges);
  double *across = malloc(cells * sizeof *across), *smooth = malloc(cells * sizeof *smooth);
  for (long i = 0; i < cells; i++)
    image[i] = value_at(i);
  HAND(data map(to : image [0:cells]) map(alloc : across [0:cells], smooth [0:cells])
           map(from : edges [0:cells])) {
    blur(image, across, cells, 1);
    blur(across, smooth, cells, n);
#pragma omp target teams distribute parallel for map(to : smooth[0 : cells])                       \
    map(from : across[0 : cells])
    for (long i = 0; i < cells; i++)
      across[i] =
          i + n >= cells ? 0 : fabs(smooth[i + 1] - smooth[i]) + fabs(smooth[i + n] - smooth[i]);
    blur(across, edges, cells, 1);
#pragma omp target teams distribute parallel for map(to : image[0 : cells])                        \
    map(tofrom : edges[0 : cells])
    for (long i = 0; i < cells; i++)
      edges[i] = edges[i] > 0.1 ? image[i] : 0;
  }
  uint64_t hash = hashed(edges, cells);
  free(image), free(edges), free(across), free(smooth);
  return hash;
}
