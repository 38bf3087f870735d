// Levenshtein distance with two rows that are swapped.
#include "driver.h"
#include <stdlib.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
KERNEL int levenshtein(const char *s, size_t n, const char *t, size_t m) {
  int *prev = malloc((m + 1) * sizeof(int)), *cur = malloc((m + 1) * sizeof(int));
  for (size_t j = 0; j <= m; j++)
    prev[j] = j;
  for (size_t i = 1; i <= n; i++) {
    cur[0] = i;
    for (size_t j = 1; j <= m; j++)
      cur[j] = MIN(MIN(prev[j] + 1, cur[j - 1] + 1), prev[j - 1] + (s[i - 1] != t[j - 1]));
    int *tmp = prev;
    prev = cur;
    cur = tmp;
  }
  int result = prev[m];
  free(prev);
  free(cur);
  return result;
}
void benchmark(void) {
  size_t n = SIZE(5000), m = SIZE(8000);
  char *s = new_input(I8, 1, n), *t = new_input(I8, 1, m);
  int *out = new_output(I32, 1, 1);
  TIME(*out = levenshtein(s, n, t, m));
}
