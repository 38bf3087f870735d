// Shares a loop among the threads of LLVM's OpenMP runtime. The loop optimizer links this into a
// module on demand.

#include <errno.h>
#include <stdint.h>

// The floating-point exception flags of this thread. <fenv.h> would need libm.
#ifdef __x86_64__
static uint32_t raised(void) { return __builtin_ia32_stmxcsr() & 0x3f; }
static void set_raised(uint32_t flags) {
  __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~0x3fU) | flags);
}
#elif defined(__aarch64__)
static uint32_t raised(void) { return __builtin_arm_rsr64("fpsr"); }
static void set_raised(uint32_t flags) { __builtin_arm_wsr64("fpsr", flags); }
#else
#include <fenv.h>
static uint32_t raised(void) { return fetestexcept(FE_ALL_EXCEPT); }
static void set_raised(uint32_t flags) { feclearexcept(FE_ALL_EXCEPT), feraiseexcept(flags); }
#endif

// Runs the iterations from `first` to `last` with the buffers of one thread.
typedef void work_function(void *inputs, int64_t first, int64_t last, int64_t thread);

struct loop {
  work_function *work;
  void *inputs;
  int64_t first, last, step, parts_per_thread;
};

// The runtime's description of a place in the source.
struct place {
  int32_t reserved, flags, more_reserved[2];
  const char *text;
};

typedef void team_function(int32_t *global_id, int32_t *team_id, const struct loop *loop,
                           _Atomic uint32_t *flags);

// NOLINTBEGIN(bugprone-reserved-identifier)
int32_t __kmpc_global_thread_num(const struct place *place);
void __kmpc_push_num_threads(const struct place *place, int32_t global_id, int32_t threads);
void __kmpc_fork_call(const struct place *place, int32_t arguments, team_function *run, ...);
// Programs often have serial stubs for the `omp_` forms of these two.
int32_t __kmpc_bound_thread_num(const struct place *place);
int32_t __kmpc_bound_num_threads(const struct place *place);
// NOLINTEND(bugprone-reserved-identifier)
int omp_get_max_threads(void);

static const struct place PLACE = {.flags = 2, .text = ";ferrite;ferrite;0;0;;"};

// With two parts, each thread has one from either end. That evens out a triangle.
// NOLINTNEXTLINE(readability-non-const-parameter)
static void run_share(int32_t *global_id, int32_t *team_id, const struct loop *loop,
                      _Atomic uint32_t *flags) {
  (void)global_id, (void)team_id;
  uint32_t own_flags = raised();
  set_raised(0);
  int64_t thread = __kmpc_bound_thread_num(&PLACE);
  int64_t parts = __kmpc_bound_num_threads(&PLACE) * loop->parts_per_thread;
  int64_t steps = (loop->last - loop->first) / loop->step + 1;
  int64_t each = steps / parts, longer = steps % parts;
  for (int64_t turn = 0; turn < loop->parts_per_thread; turn++) {
    int64_t part = turn == 0 ? thread : parts - 1 - thread;
    int64_t first = loop->first + (part * each + (part < longer ? part : longer)) * loop->step;
    int64_t last = first + (each + (part < longer)) * loop->step - 1;
    if (first <= last)
      loop->work(loop->inputs, first, last < loop->last ? last : loop->last, thread);
  }
  *flags |= raised();
  set_raised(own_flags);
}

int64_t ferrite_thread_count(void) {
  // The runtime computes in floating point when it starts.
  uint32_t flags = raised();
  int saved = errno, count = omp_get_max_threads();
  set_raised(flags);
  errno = saved;
  return count;
}

// No part starts between two steps.
void ferrite_share(const struct loop *loop, int64_t threads) {
  if (loop->first > loop->last)
    return;
  if (threads == 1) {
    loop->work(loop->inputs, loop->first, loop->last, 0);
    return;
  }
  int saved = errno;
  // The caller gets the flags that the others raise.
  _Atomic uint32_t flags = raised();
  __kmpc_push_num_threads(&PLACE, __kmpc_global_thread_num(&PLACE), (int32_t)threads);
  __kmpc_fork_call(&PLACE, 2, run_share, loop, &flags);
  set_raised(flags);
  errno = saved;
}
