// Calls a nest that is written in IR, on rows of 200 elements: a large, a small and an empty call.
#include "arrays.h"

double update(long n, double a[][200]);

int main(void) {
  COMPARE(printf("%a\n", update(191, A)));
  COMPARE(printf("%a\n", update(5, A)));
  COMPARE(printf("%a\n", update(0, A)));
}
