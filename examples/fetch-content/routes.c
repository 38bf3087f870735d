// The cheapest route with one stop, between each two of 500 towns along a road.

#include <stdio.h>

enum { TOWNS = 500 };

static int direct[TOWNS][TOWNS], with_stop[TOWNS][TOWNS];

int main(void) {
  for (int from = 0; from < TOWNS; from++)
    for (int to = 0; to < TOWNS; to++) direct[from][to] = (from - to) * (from - to);

  for (int from = 0; from < TOWNS; from++)
    for (int to = 0; to < TOWNS; to++) {
      int best = direct[from][to];
      for (int stop = 0; stop < TOWNS; stop++) {
        int cost = direct[from][stop] + direct[stop][to];
        best = cost < best ? cost : best;
      }
      with_stop[from][to] = best;
    }
  printf("from end to end costs %d\n", with_stop[0][TOWNS - 1]);
}
