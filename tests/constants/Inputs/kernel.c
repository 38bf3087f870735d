// A kernel with a settings struct. It includes no system header, so it compiles for any target.
#include "settings.h"

#ifndef ATTRIBUTE
#define ATTRIBUTE
#endif

ATTRIBUTE unsigned kernel(unsigned i) {
  struct settings s = {INITIAL_FIELDS};
  s.table[i & 15] = i;
  return SUM;
}
