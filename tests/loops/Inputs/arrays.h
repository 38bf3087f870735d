// Four arrays, A to D, that pass for any shape. Define ELEMENT or CAPACITY first to change them.
#include "check.h"

#ifndef ELEMENT
#define ELEMENT double
#endif
#ifndef CAPACITY
#define CAPACITY (200 * 200)
#endif

static ELEMENT arrays[4 * CAPACITY];
#define A ((void *)&arrays[0 * CAPACITY])
#define B ((void *)&arrays[1 * CAPACITY])
#define C ((void *)&arrays[2 * CAPACITY])
#define D ((void *)&arrays[3 * CAPACITY])

// Makes the call on new values, and prints a hash of all four arrays for %same to compare.
#define COMPARE(call)                                                                              \
  do {                                                                                             \
    fill(arrays, 4 * CAPACITY);                                                                    \
    call;                                                                                          \
    show(#call, arrays, sizeof arrays);                                                            \
  } while (0)
