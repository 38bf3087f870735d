// For programs that print values. The IR shows whether the compiler knew each one.
#include "check.h"
#include "settings.h"

#include <string.h>

#define OPAQUE __attribute__((noinline, optnone))

OPAQUE void observe(long value) { printf("%ld\n", value); }

// Reads the table at a run-time index, so that the stores to it stay.
#define OBSERVE_TABLE(i) printf("%ld\n", (long)s.table[(i) >> 4 & 15])

// Calls a function with indices that the optimizer cannot know.
#define TRY(function)                                                                              \
  _Pragma("nounroll") for (int k = 0; k < 40; k++) function(opaque(k * 7))
