// A kernel fills a shared buffer, and the program announces that on a pipe. The reader finds it.
//
// RUN: %same %s %offload %trace | FileCheck %s
// CHECK: stays on the device across the loop
// CHECK: ferrite: main:{{[0-9]+}}: array not kept; failed check: shared

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
enum { N = 1 << 18, FRAMES = 3 };
int main(void) {
  double *frame = mmap(0, 8 * N, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  // The reader answers here, so that no frame is overwritten too soon.
  long *seen = mmap(0, 8, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  int fd[2];
  if (pipe(fd)) return 1;
  if (!fork()) {
    close(fd[1]);
    for (char c; read(fd[0], &c, 1) == 1;) dprintf(1, "%g\n", frame[N / 2]), ++*seen;
    _exit(0);
  }
  FILE *viewer = fdopen(fd[1], "w");
  for (int t = 1; t <= FRAMES; t++) {
#pragma omp target map(tofrom: frame[0:N])
    for (int i = 0; i < N; i++) frame[i] += 1;
    fputc('\n', viewer), fflush(viewer);
    while (*seen < t) omp_get_wtime();
  }
  fclose(viewer), wait(0);
}
