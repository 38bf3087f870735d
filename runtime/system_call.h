// System calls that need no library, and leave `errno` alone.

#ifndef FERRITE_SYSTEM_CALL_H
#define FERRITE_SYSTEM_CALL_H

#include <stdint.h>

// Linux's numbers for `mmap`, `munmap`, `gettid` and `rt_sigprocmask`, and the call of each.
#ifdef __x86_64__
enum { MAP = 9, UNMAP = 11, THREAD = 186, SIGNAL_MASK = 14 };

static inline int64_t system_call(int64_t number, void *address, uint64_t bytes, int64_t protection,
                                  int64_t flags) {
  register int64_t r10 __asm__("r10") = flags, r8 __asm__("r8") = -1, r9 __asm__("r9") = 0;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(address), "S"(bytes), "d"(protection), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}
#elif defined(__aarch64__)
enum { MAP = 222, UNMAP = 215, THREAD = 178, SIGNAL_MASK = 135 };

static inline int64_t system_call(int64_t number, void *address, uint64_t bytes, int64_t protection,
                                  int64_t flags) {
  register int64_t x0 __asm__("x0") = (int64_t)address, x1 __asm__("x1") = (int64_t)bytes;
  register int64_t x2 __asm__("x2") = protection, x3 __asm__("x3") = flags;
  register int64_t x4 __asm__("x4") = -1, x5 __asm__("x5") = 0, x8 __asm__("x8") = number;
  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
                   : "memory");
  return x0;
}
#else
// On other processors, each call fails.
enum { MAP, UNMAP, THREAD, SIGNAL_MASK };

static inline int64_t system_call(int64_t number, ...) { return -1; }
#endif

#endif
