// Matrices whose rows are allocated one by one. Each row, and the table, lies against a fence.
#include "check.h"

static __attribute__((noinline, optnone)) double **new_rows(int rows, int cols, enum fence side) {
  double **table = allocate_fenced(rows * sizeof *table, side);
  for (int i = 0; i < rows; i++) {
    table[i] = allocate_fenced(cols * sizeof **table, side);
    fill(table[i], cols);
  }
  return table;
}

static __attribute__((noinline, optnone)) void show_rows(double **table, int rows, int cols) {
  for (int i = 0; i < rows; i++) show("row", table[i], cols * sizeof **table);
}
