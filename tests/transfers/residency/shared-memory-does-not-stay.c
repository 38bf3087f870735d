// Memory that another process, or another address, can reach is current after each kernel.
//
// RUN: %same %s %offload -D_GNU_SOURCE | FileCheck %s
// RUN: %same %s %offload -D_GNU_SOURCE -DOLD_KERNEL -Wl,--wrap=syscall | FileCheck %s

#include "Inputs/ports.h"

#include <fcntl.h>
#include <sys/shm.h>
#include <sys/syscall.h>

#ifdef OLD_KERNEL
// Before 6.11, Linux gives the address space only as text.
long __real_syscall(long, long, long, long, long, long, long);

long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
  return number == SYS_ioctl ? -1 : __real_syscall(number, a, b, c, d, e, f);
}
#endif

enum { BYTES = N * sizeof(double), BOTH = PROT_READ | PROT_WRITE };

// `view` stands for the other process.
NOINLINE void steps(double *a, double *view, long n) {
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n])) a[i] += 1;
    printf("%g\n", view[step]);
    view[step + 1] = -step;
  }
}

NOINLINE void reads(const double *a, double *view, long n) {
  for (int step = 0; step < 10; step++) {
    double sum = 0;
    EACH(map(to: a[0:n]) map(tofrom: sum)) sum += a[i];
    view[step] = sum + 1;
  }
  printf("%g\n", view[9]);
}

HELPER double *view_of(int file, int sharing) {
  return ftruncate(file, BYTES) == 0 ? mmap(NULL, BYTES, BOTH, sharing, file, 0) : NULL;
}

// All but its first element is shared.
HELPER void partly_shared(int file) {
  long page = sysconf(_SC_PAGESIZE);
  char *pages = mmap(NULL, page + BYTES, BOTH, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  double *view = view_of(file, MAP_SHARED);
  mmap(pages + page, BYTES, BOTH, MAP_SHARED | MAP_FIXED, file, 0);
  steps((double *)(pages + page) - 1, view, N);
}

double global[N] = {1};

int main(void) {
  int file = fileno(tmpfile()), memory = memfd_create("frames", 0);
  int segment = shmget(IPC_PRIVATE, BYTES, 0600);
  double *attached[] = {shmat(segment, NULL, 0), shmat(segment, NULL, 0)};
  shmctl(segment, IPC_RMID, NULL);
  // CHECK: anonymous: 1000 up, 1000 down
  COUNT("anonymous", steps(A, B, N));
  // CHECK: initialized: 1000 up, 1000 down
  COUNT("initialized", steps(global, B, N));
  // CHECK: file: 10000 up, 10000 down
  COUNT("file", steps(view_of(file, MAP_SHARED), view_of(file, MAP_SHARED), N));
  // CHECK: memory: 10000 up, 10000 down
  COUNT("memory", steps(view_of(memory, MAP_SHARED), view_of(memory, MAP_SHARED), N));
  // CHECK: System V: 10000 up, 10000 down
  COUNT("System V", steps(attached[0], attached[1], N));
  // CHECK: partly: 10000 up, 10000 down
  COUNT("partly", partly_shared(file));
  // CHECK: private view: 10010 up, 10 down
  COUNT("private view", reads(view_of(file, MAP_PRIVATE), view_of(file, MAP_SHARED), N));
}
