// Finds out which vectors an x86-64 processor has, and its system has enabled. It needs no library.

#include <cpuid.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/// As in `Extension` of src/loops/ir/machine.rs, after zero for "not asked yet".
enum { BASELINE = 1, AVX2, AVX512 };

/// All modules of an executable or a library share it, since a hypervisor makes each question slow.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
_Atomic uint8_t __ferrite_processor
    __attribute__((selectany, visibility("hidden"), model("large"))) = 0;

static bool has_all(unsigned found, unsigned wanted) { return (found & wanted) == wanted; }

__attribute__((noinline, cold)) static uint8_t ask(void) {
  // The bits of XCR0 for XMM and YMM, and those for the masks and all of ZMM.
  enum { YMM_STATE = 0x06, ZMM_STATE = 0xe0, EXTENDED_FEATURES = 7 };
  unsigned a = 0, b = 0, c = 0, d = 0, features = 0, state = 0;
  __get_cpuid(1, &a, &b, &features, &d);
  if (!has_all(features, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_AVX | bit_OSXSAVE) ||
      !__get_cpuid_count(EXTENDED_FEATURES, 0, &a, &b, &c, &d))
    return BASELINE;
  __asm__ volatile("xgetbv" : "=a"(state), "=d"(d) : "c"(0));
  if (!has_all(state, YMM_STATE) || !has_all(b, bit_AVX2))
    return BASELINE;
  bool is_wide = has_all(state, ZMM_STATE) && has_all(features, bit_FMA | bit_F16C) &&
                 has_all(b, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
  return is_wide ? AVX512 : AVX2;
}

uint64_t ferrite_processor(void) {
  uint8_t known = atomic_load_explicit(&__ferrite_processor, memory_order_relaxed);
  if (!known) {
    known = ask();
    atomic_store_explicit(&__ferrite_processor, known, memory_order_relaxed);
  }
  return known;
}
