// Stands between a program and its libraries, through the linker's --wrap. See scheduler.h.

#define _GNU_SOURCE

#include "scheduler.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

// The patience only turns a deadlock into a failure.
enum { DELAY_MILLISECONDS = 10, PATIENCE_MILLISECONDS = 20000 };

static _Thread_local bool is_worker;
static _Thread_local cpu_set_t creator_processors;
static atomic_bool was_issued, has_begun, needs_wait;
static bool launches_fail, threads_fail, reports_devices, reports_signals, reports_affinity;
static bool holds_kernel, allocations_fail;
static atomic_int launches_to_failure;
static void (*launch_watcher)(void);
static void *held_page;
static _Atomic(const volatile double *) watched;
static double watched_value;

static void say(const char *line) { (void)!write(STDERR_FILENO, line, strlen(line)); }

static void sleep_for(long milliseconds) {
  nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

static void be_patient(int *waited, const char *complaint) {
  if (++*waited > PATIENCE_MILLISECONDS) {
    say(complaint);
    _exit(1);
  }
  sleep_for(1);
}

static void on_fault(int number) {
  signal(number, SIG_DFL);
  for (int waited = 0; was_issued && !has_begun;)
    be_patient(&waited, "deadlock: the copy never began\n");
  say(was_issued ? "order: copy began before work\n" : "order: work began first\n");
  mprotect(held_page, 1, PROT_READ | PROT_WRITE);
}

void hold_work_at(void *page) {
  was_issued = has_begun = false;
  held_page = page;
  signal(SIGSEGV, on_fault);
  if (mprotect(page, 1, PROT_NONE) != 0)
    abort();
}

void hold_copy_until_change(const double *last) {
  watched_value = *last;
  watched = last;
}

void hold_next_kernel(void) {
  was_issued = has_begun = false;
  holds_kernel = true;
}

void hold_copy_until_wait(void) { needs_wait = true; }
void fail_launches(int fail) { launches_fail = fail; }
void watch_launches(void (*watcher)(void)) { launch_watcher = watcher; }
void fail_launch(int number) { launches_to_failure = number; }
void fail_device_allocations(int fail) { allocations_fail = fail; }
void fail_threads(int fail) { threads_fail = fail; }
void report_devices(void) { reports_devices = true; }
void report_signals(void) { reports_signals = true; }
void report_affinity(void) { reports_affinity = true; }

static void report(int64_t device) {
  if (reports_devices)
    dprintf(STDERR_FILENO, "worker: device %d\n", (int)device);
  if (reports_signals) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    dprintf(STDERR_FILENO, "worker: blocks SIGINT %d, SIGUSR1 %d, SIGSEGV %d, SIGBUS %d\n",
            sigismember(&mask, SIGINT), sigismember(&mask, SIGUSR1), sigismember(&mask, SIGSEGV),
            sigismember(&mask, SIGBUS));
  }
  if (reports_affinity) {
    cpu_set_t own, both;
    sched_getaffinity(0, sizeof own, &own);
    CPU_AND(&both, &own, &creator_processors);
    say(CPU_EQUAL(&both, &own) ? "worker: confined to its creator's processors\n"
                               : "worker: has other processors\n");
  }
}

static void before_copy(int64_t device) {
  if (!is_worker)
    return;
  has_begun = true;
  const volatile double *last = atomic_exchange(&watched, NULL);
  for (int waited = 0; last && *last == watched_value;)
    be_patient(&waited, "deadlock: the work never ended\n");
  if (last)
    say("order: work ended before copy\n");
  for (int waited = 0; needs_wait;)
    be_patient(&waited, "deadlock: the host never waited\n");
  report(device);
  sleep_for(DELAY_MILLISECONDS);
}

typedef void Mapper(void *, int64_t, int32_t, void **, void **, int64_t *, int64_t *, void **,
                    void **);

#define WRAP(name)                                                                                 \
  Mapper __real_##name;                                                                            \
  void __wrap_##name(void *location, int64_t device, int32_t count, void **bases, void **pointers, \
                     int64_t *sizes, int64_t *types, void **names, void **mappers) {               \
    before_copy(device);                                                                           \
    __real_##name(location, device, count, bases, pointers, sizes, types, names, mappers);         \
  }
WRAP(__tgt_target_data_begin_mapper)
WRAP(__tgt_target_data_end_mapper)
WRAP(__tgt_target_data_update_mapper)

int __real___tgt_target_kernel(void *, int64_t, int32_t, int32_t, void *, void *);

int __wrap___tgt_target_kernel(void *location, int64_t device, int32_t teams, int32_t threads,
                               void *kernel, void *arguments) {
  if (launches_fail || --launches_to_failure == 0)
    return -1;
  if (launch_watcher)
    launch_watcher();
  if (holds_kernel) {
    for (int waited = 0; was_issued && !has_begun;)
      be_patient(&waited, "deadlock: the copy never began\n");
    say(was_issued ? "order: copy began before kernel\n" : "order: kernel began first\n");
    holds_kernel = false;
  }
  return __real___tgt_target_kernel(location, device, teams, threads, kernel, arguments);
}

void *__real_omp_target_alloc(size_t, int);

void *__wrap_omp_target_alloc(size_t size, int device) {
  return allocations_fail ? NULL : __real_omp_target_alloc(size, device);
}

int __real_pthread_cond_wait(pthread_cond_t *, pthread_mutex_t *);

int __wrap_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *lock) {
  if (!is_worker)
    needs_wait = false;
  return __real_pthread_cond_wait(condition, lock);
}

typedef struct {
  void *(*routine)(void *);
  void *argument;
  cpu_set_t creator_processors;
} Start;

static void *start_worker(void *given) {
  Start start = *(Start *)given;
  free(given);
  is_worker = true;
  creator_processors = start.creator_processors;
  return start.routine(start.argument);
}

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

// The threads of libomp do not come through here, because it is a shared library.
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument) {
  // Any library call may change errno, even one that succeeds.
  errno = EAGAIN;
  if (threads_fail)
    return EAGAIN;
  Start *start = malloc(sizeof *start);
  *start = (Start){.routine = routine, .argument = argument};
  sched_getaffinity(0, sizeof start->creator_processors, &start->creator_processors);
  was_issued = true;
  return __real_pthread_create(thread, attributes, start_worker, start);
}
