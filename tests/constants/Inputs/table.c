// A table of constants that is read at a run-time index.
#include "settings.h"

#define SET_ENTRY(n) table[n - 100] = n * n;

unsigned look_up(unsigned i) {
  unsigned table[300];
  EACH(SET_ENTRY)
#ifdef VARIABLE
  table[7] = i;
#endif
  return table[i];
}
