// Times two builds of some nests against each other, on the shapes that a file lists.
//
// Usage: shape_driver <plain library> <library with Ferrite> <file of cases> <rounds>
// A case is a line: the nest, the density of its second array, four extents, and for each of three
// arrays its type, layout, rows and row length. For each it prints the two times of one call in ns,
// and whether the results are the same.
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ARRAYS = 3, EXTENTS = 4 };
enum layout { FLAT, TABLE, SHUFFLED_TABLE };
static const double BATCH_NS = 1e5;

typedef void Nest(int, int, int, int, void *, void *, void *, int, int, int);

struct array {
  char type, *data, **table;
  int layout, size;
  long rows, length;
};

static uint64_t state;
static uint32_t next(void) { return (state = state * 6364136223846793005u + 1) >> 40; }

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

static void fill(struct array *array, double density) {
  for (long at = 0; at < array->rows * array->length; at++) {
    int value = next() < density * (1 << 24) ? 1 + next() % 100 : 0;
    switch (array->type) {
    case 'd': ((double *)array->data)[at] = value / 127.0; break;
    case 'f': ((float *)array->data)[at] = value / 127.0f; break;
    case 'i': ((int32_t *)array->data)[at] = value; break;
    case 'h': ((int16_t *)array->data)[at] = value; break;
    default: array->data[at] = value;
    }
  }
}

static void *allocate(struct array *array, double density) {
  array->size = array->type == 'd' ? 8 : array->type == 'h' ? 2 : array->type == 'B' ? 1 : 4;
  array->data = malloc(array->rows * array->length * array->size);
  fill(array, density);
  if (array->layout == FLAT) return array->data;
  array->table = malloc(array->rows * sizeof(char *));
  for (long row = 0; row < array->rows; row++) {
    long other = array->layout == SHUFFLED_TABLE ? next() % (row + 1) : row;
    array->table[row] = array->table[other];
    array->table[other] = array->data + row * array->length * array->size;
  }
  return array->table;
}

static double time_calls(Nest *nest, long calls, const int *n, void **p, const struct array *a) {
  double start = now();
  for (long call = 0; call < calls; call++)
    nest(n[0], n[1], n[2], n[3], p[0], p[1], p[2], a[0].length, a[1].length, a[2].length);
  return (now() - start) / calls;
}

static void measure(Nest *builds[2], const int *n, struct array *arrays, double density, int rounds) {
  void *pointers[ARRAYS];
  for (int at = 0; at < ARRAYS; at++) pointers[at] = allocate(&arrays[at], at == 1 ? density : 1);
  size_t bytes = arrays->rows * arrays->length * arrays->size;
  char *first = memcpy(malloc(bytes), arrays->data, bytes), *expected = malloc(bytes);
  time_calls(builds[0], 1, n, pointers, arrays);
  memcpy(expected, arrays->data, bytes), memcpy(arrays->data, first, bytes);
  time_calls(builds[1], 1, n, pointers, arrays);
  int is_same = memcmp(expected, arrays->data, bytes) == 0;

  long calls = 1;
  while (calls * time_calls(builds[0], calls, n, pointers, arrays) < BATCH_NS / 2) calls *= 4;
  double best[2] = {1e18, 1e18};
  for (int turn = 0; turn < 2 * rounds; turn++) {
    memcpy(arrays->data, first, bytes);
    double time = time_calls(builds[turn % 2], calls, n, pointers, arrays);
    if (time < best[turn % 2]) best[turn % 2] = time;
  }
  printf("%.2f %.2f %d\n", best[0], best[1], is_same);
  free(first), free(expected);
  for (int at = 0; at < ARRAYS; at++) free(arrays[at].data), free(arrays[at].table);
}

int main(int count, char **arguments) {
  void *libraries[] = {dlopen(arguments[1], RTLD_NOW), dlopen(arguments[2], RTLD_NOW)};
  if (!libraries[0] || !libraries[1]) return fprintf(stderr, "%s\n", dlerror()), 1;
#ifdef __x86_64__
  // Repeated calls may drive values towards zero, where subnormal numbers would be slow.
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#endif
  FILE *cases = fopen(arguments[3], "r");
  char name[100];
  double density;
  for (int n[EXTENTS]; fscanf(cases, "%99s %lf %d %d %d %d", name, &density, n, n + 1, n + 2, n + 3) > 0;) {
    struct array arrays[ARRAYS] = {0};
    for (struct array *a = arrays; a < arrays + ARRAYS; a++)
      fscanf(cases, " %c %d %ld %ld", &a->type, &a->layout, &a->rows, &a->length);
    Nest *builds[] = {dlsym(libraries[0], name), dlsym(libraries[1], name)};
    state = 1;
    measure(builds, n, arrays, density, atoi(arguments[4]));
  }
}
