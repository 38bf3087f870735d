// A nest with buffers runs in a signal handler that interrupts `malloc`.
//
// RUN: %same %s %trace | FileCheck %s
//
// CHECK: nest optimized: {{.*}}packed
// CHECK: optimized version ran

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
enum { N = 48 };
static volatile sig_atomic_t ticks;
static void control_step(int sig) {
  double a[N][N], b[N][N], c[N][N];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = i + j + sig, b[i][j] = i - j + ticks;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      double s = 0;
      for (int k = 0; k < N; k++) s += a[i][k] * b[j][k];
      c[i][j] = s;
    }
  ticks += c[ticks % N][sig] != 0.5;
}
static void *idle(void *p) { return p; }
int main(void) {
  pthread_t t;
  pthread_create(&t, 0, idle, 0), pthread_join(t, 0);
  signal(SIGALRM, control_step);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, 0);
  while (ticks < 200) {
    void *volatile p = malloc(5000);
    free(p);
  }
  puts("done");
}
