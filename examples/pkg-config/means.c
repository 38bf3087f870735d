// The mean of each column of a table. Ferrite walks the rows instead.

#include <stdio.h>

enum { ROWS = 2000, COLUMNS = 1000 };

static double table[ROWS][COLUMNS], means[COLUMNS];

int main(void) {
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++) table[i][j] = i + 2 * j;

  for (int j = 0; j < COLUMNS; j++) {
    double sum = 0;
    for (int i = 0; i < ROWS; i++) sum += table[i][j];
    means[j] = sum / ROWS;
  }
  printf("the means go from %g to %g\n", means[0], means[COLUMNS - 1]);
}
