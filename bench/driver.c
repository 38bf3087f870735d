// Runs one kernel and prints its best time, its peak memory and a digest of its result.
#include "driver.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// A kernel is repeated for this long, because one short run says little.
static const double REPEAT_SECONDS = 0.2;

// A matrix may have an array for each row.
enum { MAX_OUTPUTS = 1 << 15 };

struct array {
  enum element type;
  void *data;
  size_t count;
  uint64_t seed;
};

static struct array outputs[MAX_OUTPUTS];
static int output_count;
static double best_seconds = INFINITY;

static _Noreturn void fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  exit(1);
}

int opaque(int value) { return value; }

int scaled(int size) { return CAPACITY(size); }

// Uniform in [-1, 1), with every bit in use, so that a reordered sum changes the result.
static double next_random(uint64_t *state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (double)(*state >> 11) * 0x1p-52 - 1;
}

static size_t element_size(enum element type) { return type == F64 ? 8 : type == I8 ? 1 : 4; }

static void fill(struct array array) {
  for (size_t i = 0; i < array.count; i++) {
    double value = next_random(&array.seed);
    if (array.type == F64)
      ((double *)array.data)[i] = value;
    else if (array.type == F32)
      ((float *)array.data)[i] = (float)value;
    else if (array.type == I8)
      ((int8_t *)array.data)[i] = (int8_t)(value * 127);
    else // Small enough that sums of products do not overflow.
      ((int32_t *)array.data)[i] = (int32_t)(value * 100);
  }
}

static double element_at(struct array array, size_t i) {
  if (array.type == F64)
    return ((double *)array.data)[i];
  if (array.type == F32)
    return ((float *)array.data)[i];
  if (array.type == I8)
    return ((int8_t *)array.data)[i];
  return ((int32_t *)array.data)[i];
}

static struct array describe(enum element type, void *data, size_t bytes) {
  static uint64_t arrays;
  return (struct array){type, data, bytes / element_size(type), ++arrays * 0x9e3779b97f4a7c15u};
}

void use_as_input(enum element type, void *data, size_t bytes) {
  fill(describe(type, data, bytes));
}

void use_as_output(enum element type, void *data, size_t bytes) {
  if (output_count == MAX_OUTPUTS)
    fail("too many output arrays");
  outputs[output_count++] = describe(type, data, bytes);
}

static void *allocate(size_t bytes) {
  void *data = malloc(bytes);
  if (!data)
    fail("out of memory");
  return data;
}

void *new_input(enum element type, size_t rows, size_t columns) {
  size_t bytes = rows * columns * element_size(type);
  void *data = allocate(bytes);
  use_as_input(type, data, bytes);
  return data;
}

void *new_output(enum element type, size_t rows, size_t columns) {
  size_t bytes = rows * columns * element_size(type);
  void *data = allocate(bytes);
  use_as_output(type, data, bytes);
  return data;
}

void make_diagonally_dominant(size_t n, double *matrix) {
  for (size_t i = 0; i < n; i++)
    matrix[i * n + i] += n + 1;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

bool next_run(void) {
  static bool running;
  static double run_start, deadline;
  double time = now();
  if (running) {
    best_seconds = fmin(best_seconds, time - run_start);
    if (time > deadline)
      return false;
  } else {
    running = true;
    deadline = time + REPEAT_SECONDS;
  }
  for (int i = 0; i < output_count; i++)
    fill(outputs[i]);
  run_start = now();
  return true;
}

// getrusage would also count the memory of the process that started this one.
static long peak_kib(void) {
  FILE *status = fopen("/proc/self/status", "r");
  if (!status)
    fail("cannot read /proc/self/status");
  long kib = 0;
  for (char line[256]; fgets(line, sizeof line, status);)
    sscanf(line, "VmHWM: %ld", &kib);
  fclose(status);
  return kib;
}

// The hash tells whether two results have the same bits. Their projections on one random vector
// differ by about the distance between them, which tells whether they are close.
static void report(void) {
  uint64_t hash = 14695981039346656037u, weights = 1;
  double projection = 0, squares = 0;
  for (const struct array *array = outputs; array < outputs + output_count; array++) {
    for (size_t i = 0; i < array->count * element_size(array->type); i++)
      hash = (hash ^ ((unsigned char *)array->data)[i]) * 1099511628211u;
    for (size_t i = 0; i < array->count; i++) {
      double value = element_at(*array, i);
      projection += value * next_random(&weights);
      squares += value * value;
    }
  }
  printf("%.9f %ld %016" PRIx64 " %.17g %.17g\n", best_seconds, peak_kib(), hash, projection,
         sqrt(squares));
}

int main(void) {
  benchmark();
  report();
}
