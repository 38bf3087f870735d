// Prepares and prints the memory of the host and the devices, for the programs of fuzz/offload.
#ifndef FERRITE_FUZZ_OFFLOAD_H
#define FERRITE_FUZZ_OFFLOAD_H

#include "unknown.h"

#include <omp.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unwind.h>

#ifdef UNIFIED
#pragma omp requires unified_shared_memory
#endif

#define NOINLINE __attribute__((noinline))

// The other parts have only helpers.
#if PART == 0
#include "lockstep.h"

// A kernel sets the one through the other.
void *chosen, **where_chosen = &chosen;

// Ferrite skips these too, and they are fast enough for megabytes.
#define BULK static __attribute__((noinline, minsize))

enum { DEVICES = 3 };

// Gives each call new values. Buffers are whole words.
BULK void scramble(void *buffer, size_t bytes) {
  static uint64_t calls;
  uint64_t word = ++calls * 6364136223846793005u;
  for (size_t at = 0; at < bytes; at += sizeof word) {
    word += 0x9e3779b97f4a7c15u;
    memcpy((char *)buffer + at, &word, sizeof word);
  }
}

BULK uint64_t digest(const void *buffer, size_t bytes) {
  uint64_t hash = 0, word;
  size_t at = 0;
  for (; at + sizeof word <= bytes; at += sizeof word) {
    memcpy(&word, (const char *)buffer + at, sizeof word);
    hash = (hash << 7 | hash >> 57) * 5 + word;
  }
  for (; at < bytes; at++)
    hash = hash * 257 + ((const unsigned char *)buffer)[at];
  return hash;
}

void __tgt_set_info_flag(uint32_t);
int __real___tgt_target_kernel(void *, int64_t, int32_t, int32_t, void *, void *);

static inline void log_copies(int logs) { __tgt_set_info_flag(logs ? 32 : 0); }

// The guest is a thread that OpenMP does not know of. Its turn comes at the end of one of the host's
// launches, where the compiler sees no synchronization.
enum { HALF = 16 };
unsigned long common[2 * HALF];

static pthread_t guest;
static sem_t guest_may_run, guest_has_run;
static int launches_to_guest, guest_device;
static _Thread_local bool is_guest;

UNOPTIMIZED static void *run_guest(void *unused) {
  is_guest = true;
  sem_wait(&guest_may_run);
#pragma omp target map(tofrom : common) device(guest_device)
  for (int i = HALF; i < 2 * HALF; i++)
    common[i] = (common[i] * 3) + 1;
  sem_post(&guest_has_run);
  return unused;
}

UNOPTIMIZED static void start_guest(int turn) {
  scramble(common, sizeof common);
  sem_init(&guest_may_run, 0, 0);
  sem_init(&guest_has_run, 0, 0);
  launches_to_guest = turn;
  __real_pthread_create(&guest, NULL, run_guest, NULL);
}

UNOPTIMIZED static void give_guest_its_turn(int64_t device) {
  guest_device = device < 0 ? omp_get_default_device() : (int)device;
  sem_post(&guest_may_run);
  sem_wait(&guest_has_run);
}

UNOPTIMIZED static void end_guest(void) {
  if (launches_to_guest > 0)
    give_guest_its_turn(0);
  launches_to_guest = 0;
  __real_pthread_join(guest, NULL);
  printf("common: %016lx\n", digest(common, sizeof common));
}

static int launches_to_failure;

int __wrap___tgt_target_kernel(void *location, int64_t device, int32_t teams, int32_t threads,
                               void *kernel, void *arguments) {
  if (!is_guest && --launches_to_failure == 0) {
    fputs("launch failed\n", stderr);
    return -1;
  }
  int status = __real___tgt_target_kernel(location, device, teams, threads, kernel, arguments);
  if (!is_guest && --launches_to_guest == 0)
    give_guest_its_turn(device);
  return status;
}

#ifdef THROWS
// An exception in C: it runs each cleanup on the way to CATCH.
static jmp_buf catcher;
static uintptr_t catcher_frame;

#define CATCH(statement)                                                                           \
  do {                                                                                             \
    catcher_frame = (uintptr_t)__builtin_frame_address(0);                                         \
    if (!setjmp(catcher))                                                                          \
      statement;                                                                                   \
    fputs("call ended\n", stderr);                                                                 \
  } while (0)

static _Unwind_Reason_Code stop_at_catcher(int version, _Unwind_Action actions, uint64_t kind,
                                           struct _Unwind_Exception *exception,
                                           struct _Unwind_Context *context, void *unused) {
  if (_Unwind_GetCFA(context) >= catcher_frame)
    longjmp(catcher, 1);
  return _URC_NO_REASON;
}

UNOPTIMIZED static void throw_out(void) {
  static struct _Unwind_Exception exception;
  _Unwind_ForcedUnwind(&exception, stop_at_catcher, NULL);
}

#define THROW() throw_out()
#else
// No array stays across unknown code in a program that imports longjmp.
#define CATCH(statement) (statement, fputs("call ended\n", stderr))
#define THROW() return sum
#endif

static void show_word(const void **watched) {
  uint64_t word;
  memcpy(&word, *watched, sizeof word);
  printf("cleanup %016lx\n", word);
}

// The host's devices keep their memory in this process.
UNOPTIMIZED static void show_device(int device, const void *host, size_t bytes) {
#ifndef UNIFIED
  printf("device %d: %016lx\n", device, digest(omp_get_mapped_ptr(host, device), bytes));
#endif
}

// Ends a mapping, and prints its reference count.
UNOPTIMIZED static void release(int device, const void *host) {
  const char *first = host;
  int count = 0;
  for (; omp_target_is_present(first, device); count++) {
#pragma omp target exit data map(release : first[0 : 1]) device(device)
  }
  printf("device %d: %d references\n", device, count);
}

// Also looks for mappings that should have ended.
UNOPTIMIZED static void show_host(const char *name, const void *buffer, size_t bytes) {
  printf("%s: %016lx\n", name, digest(buffer, bytes));
  for (int device = 0; device < DEVICES; device++)
    for (size_t at = 0; at < bytes; at += bytes / 8)
      if (omp_target_is_present((const char *)buffer + at, device))
        printf("%s: byte %zu is still on device %d\n", name, at, device);
}

#endif
#endif
