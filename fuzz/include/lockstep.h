// Runs the thread that Ferrite starts for transfers in lockstep with the host, through the linker's
// --wrap. Only one of the two runs at a time, so a race has the same outcome in every run.
#ifndef FERRITE_FUZZ_LOCKSTEP_H
#define FERRITE_FUZZ_LOCKSTEP_H

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define UNOPTIMIZED __attribute__((noinline, optnone))

// EAGER copies at the issue, which shows one that is too early. LAZY copies only when the host
// cannot go on without it, which shows a wait that is late or missing.
static enum pace { EAGER, LAZY } pace;

static enum { ABSENT, BUSY, IDLE, ENDED } worker_state;
static _Thread_local bool is_worker;
static sem_t host_turn, worker_turn;
static void *(*worker_routine)(void *);

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int __real_pthread_join(pthread_t, void **);
int __real_pthread_mutex_unlock(pthread_mutex_t *);

UNOPTIMIZED static void pass_turn(void) {
  sem_post(is_worker ? &host_turn : &worker_turn);
  sem_wait(is_worker ? &worker_turn : &host_turn);
}

UNOPTIMIZED static void let_worker_catch_up(void) {
  if (worker_state == IDLE)
    worker_state = BUSY;
  while (worker_state == BUSY)
    pass_turn();
}

UNOPTIMIZED static void expect_no_worker(void) {
  if (worker_state != ABSENT) {
    puts("a worker outlived its window");
    exit(1);
  }
}

UNOPTIMIZED static void *run_worker(void *argument) {
  is_worker = true;
  sem_wait(&worker_turn);
  void *result = worker_routine(argument);
  worker_state = ENDED;
  sem_post(&host_turn);
  return result;
}

// The threads of libomp do not come through here, because it is a shared library.
UNOPTIMIZED int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                      void *(*routine)(void *), void *argument) {
  expect_no_worker();
  sem_init(&host_turn, 0, 0);
  sem_init(&worker_turn, 0, 0);
  worker_routine = routine;
  int error = __real_pthread_create(thread, attributes, run_worker, argument);
  worker_state = error ? ABSENT : BUSY;
  if (pace == EAGER)
    let_worker_catch_up();
  return error;
}

// The worker unlocks before each copy, and the host after each issue.
UNOPTIMIZED int __wrap_pthread_mutex_unlock(pthread_mutex_t *lock) {
  int error = __real_pthread_mutex_unlock(lock);
  if (is_worker)
    pass_turn();
  else if (pace == EAGER)
    let_worker_catch_up();
  return error;
}

// A wait may end without a signal, so each is one step of the other thread.
UNOPTIMIZED int __wrap_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *lock) {
  __real_pthread_mutex_unlock(lock);
  worker_state = is_worker ? IDLE : BUSY;
  pass_turn();
  return pthread_mutex_lock(lock);
}

UNOPTIMIZED int __wrap_pthread_join(pthread_t thread, void **result) {
  while (worker_state != ENDED)
    pass_turn();
  worker_state = ABSENT;
  return __real_pthread_join(thread, result);
}

#endif
