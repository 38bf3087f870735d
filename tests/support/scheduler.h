// Controls the threads that Ferrite starts for transfers. %offload links scheduler.c in.
//
// By default each call on such a thread starts late, so a missing or late wait shows in the
// results. Events go to stderr, between the lines of the trace.
#ifndef FERRITE_TESTS_SCHEDULER_H
#define FERRITE_TESTS_SCHEDULER_H

#ifdef __cplusplus
extern "C" {
#endif

// Holds the host at its first touch of this page until a copy has begun on another thread.
// Prints "order: copy began before work", or "order: work began first" if nothing was issued.
void hold_work_at(void *page);

// Holds the next issued copy until this value changes. Prints "order: work ended before copy".
void hold_copy_until_change(const double *last);

// Holds the next issued copy until the host waits for it.
void hold_copy_until_wait(void);

// Holds the next launch until a copy has begun on another thread, and prints "order: copy began
// before kernel", or "order: kernel began first" if nothing was issued.
void hold_next_kernel(void);

// Calls this before each launch, unless it is null.
void watch_launches(void (*watcher)(void));

// Fails one launch, counting from one.
void fail_launch(int number);

void fail_launches(int fail);
void fail_device_allocations(int fail);
void fail_threads(int fail);

// Each issued call prints "worker: device <number>".
void report_devices(void);

// Each issued call prints which signals its thread blocks.
void report_signals(void);

// Each issued call prints whether its thread may run where its creator may not.
void report_affinity(void);

#ifdef __cplusplus
}
#endif

#endif
