// The containers of the programs in fuzz/classes.py, and their caller. ELEMENT is their type.
#ifndef FERRITE_FUZZ_CLASSES_H
#define FERRITE_FUZZ_CLASSES_H

#include "check.h"

#include <cassert>
#include <csetjmp>
#include <csignal>
#include <utility>
#include <vector>

#ifdef IS_COMPLEX
#include <complex>
using Element = std::complex<ELEMENT>;
#else
using Element = ELEMENT;
#endif

using Row = std::vector<Element>;
using Table = std::vector<Row>;

inline Element times(const Element &left, const Element &right) { return left * right; }

enum Check { UNCHECKED, ASSERTS, THROWS, FLAT };
struct OutOfRange {};

template <Check check> struct Matrix {
  size_t rows, cols;
  Row cells;

  Element &operator()(size_t i, size_t j) {
    assert(check != ASSERTS || (i < rows && j < cols));
    if (check == THROWS && (i >= rows || j >= cols))
      throw OutOfRange();
    return check == FLAT ? cells.at(i * cols + j) : cells[i * cols + j];
  }
};

#define UNOPTIMIZED __attribute__((noinline, optnone))

// A flawed matrix lacks its last row or column. A flawed table lacks its last row, or half of one.
enum Flaw { NONE, FEWER_ROWS, SHORTER_ROW };

struct Shape {
  size_t rows, cols;
  Flaw flaw;
};

UNOPTIMIZED static void fill_row(Row &row, size_t count) {
  row.resize(count);
  fill((ELEMENT *)row.data(), count * sizeof(Element) / sizeof(ELEMENT));
}

// The sign and the payload of a NaN are not defined.
UNOPTIMIZED static void show_row(Row &row) {
  ELEMENT *parts = (ELEMENT *)row.data();
  size_t bytes = row.size() * sizeof(Element);
  for (size_t i = 0; i < bytes / sizeof(ELEMENT); i++)
    if (parts[i] != parts[i])
      parts[i] = 1;
  show("row", parts, bytes);
}

template <Check check> UNOPTIMIZED void make(Matrix<check> &matrix, Shape shape) {
  matrix.rows = shape.rows - (shape.rows && shape.flaw == FEWER_ROWS);
  matrix.cols = shape.cols - (shape.cols && shape.flaw == SHORTER_ROW);
  fill_row(matrix.cells, matrix.rows * matrix.cols);
}

UNOPTIMIZED static void make(Table &table, Shape shape) {
  table.resize(shape.rows - (shape.rows && shape.flaw == FEWER_ROWS));
  for (size_t i = 0; i < table.size(); i++)
    fill_row(table[i], shape.cols >> (shape.flaw == SHORTER_ROW && i == shape.rows / 2));
}

template <Check check> UNOPTIMIZED void print(Matrix<check> &matrix) { show_row(matrix.cells); }

UNOPTIMIZED static void print(Table &table) {
  for (Row &row : table)
    show_row(row);
}

static sigjmp_buf on_abort;

// Prints the operands even if the nest stopped halfway. With `is_shared`, c is passed for a too.
template <class Container>
UNOPTIMIZED void run(void (*nest)(Container &, Container &, Container &, int, int, int), int n,
                     int m, int p, Shape c_shape, Shape a_shape, Shape b_shape, bool is_shared) {
  Container c, a, b;
  make(c, c_shape), make(a, a_shape), make(b, b_shape);
  signal(SIGABRT, [](int) { siglongjmp(on_abort, 1); });
  try {
    if (sigsetjmp(on_abort, 1))
      puts("aborted");
    else
      nest(c, is_shared ? c : a, b, n, m, p);
  } catch (...) {
    puts("threw");
  }
  signal(SIGABRT, SIG_DFL);
  print(c), print(a), print(b);
}

#endif
