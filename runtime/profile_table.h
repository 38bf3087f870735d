// Prints the counters of -ferrite-profile as one table.

#ifndef FERRITE_PROFILE_TABLE_H
#define FERRITE_PROFILE_TABLE_H

#include "profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROWS = 20, LEAST_SHARE = 1000 };

/// The probe of some kinds that has had the most visits, over all threads.
typedef struct {
  const Counter *counter;
  int64_t visits;
} Commonest;

typedef struct {
  const char *name;
  int64_t time, calls;
  Commonest success, failure;
} Row;

static int line_length(const char *text) { return (int)strcspn(text, "\n"); }

static const char *next_line(const char *text) {
  return text + line_length(text) + (text[line_length(text)] != 0);
}

static int by_text(const void *a, const void *b) {
  const char *first = (*(Counter *const *)a)->text, *second = (*(Counter *const *)b)->text;
  int order = strcmp(first + 1, second + 1);
  return order ? order : *first - *second;
}

static int by_time(const void *a, const void *b) {
  const Row *first = a, *second = b;
  return (first->time < second->time) - (first->time > second->time);
}

static void add_to(Row *row, const Counter *counter, int64_t visits, int64_t time) {
  char kind = counter->text[0];
  row->time += time;
  row->calls += kind == CALL || kind == RAN || kind == FAILED ? visits : 0;
  Commonest *best = kind == RAN || kind == EVENT ? &row->success : &row->failure;
  if (kind != CALL && kind != PART && visits > best->visits)
    *best = (Commonest){counter, visits};
}

/// From sorted counters. Returns the number of rows.
static size_t add_up(Counter *const *counters, size_t count, Row *rows) {
  size_t made = 0;
  for (size_t first = 0, end = 0; first < count; first = end) {
    int64_t visits = 0, time = 0;
    for (; end < count && strcmp(counters[first]->text, counters[end]->text) == 0; end++)
      visits += counters[end]->granted - counters[end]->left, time += counters[end]->time;
    const char *name = counters[first]->text + 1;
    if (made == 0 || strncmp(rows[made - 1].name, name, line_length(name) + 1) != 0)
      rows[made++].name = name;
    add_to(&rows[made - 1], counters[first], visits, time);
  }
  return made;
}

static void print_outcome(Commonest outcome) {
  if (!outcome.counter)
    return;
  const char *what = next_line(outcome.counter->text), *label = next_line(what);
  dprintf(STDERR_FILENO, "%23s%" PRId64 "x %.*s", "", outcome.visits, line_length(what), what);
  for (int at = 0; at < VALUES && *label; at++, label = next_line(label))
    dprintf(STDERR_FILENO, "%s %.*s = %" PRId64, at ? "," : ", with", line_length(label), label,
            outcome.counter->values[at]);
  dprintf(STDERR_FILENO, "\n");
}

static void print_rows(const Row *rows, size_t count, int64_t total) {
  dprintf(STDERR_FILENO,
          "ferrite: profile of %" PRId64 " ms. Times add up over threads.\n%8s %11s  %s\n",
          total / 1000000, "ms", "calls", "nest or transfer");
  size_t shown = 0;
  for (const Row *row = rows; shown < count && shown < ROWS; shown++, row++) {
    if (shown > 0 && row->time < total / LEAST_SHARE)
      break;
    int64_t tenths = row->time > 0 ? row->time / 100000 : 0;
    dprintf(STDERR_FILENO, "%6" PRId64 ".%d %11" PRId64 "  %.*s\n", tenths / 10, (int)(tenths % 10),
            row->calls, line_length(row->name), row->name);
    print_outcome(row->success);
    print_outcome(row->failure);
  }
  if (shown < count)
    dprintf(STDERR_FILENO, "%22s%zu more, which took less time\n", "", count - shown);
}

static void print_table(Counter *first, int64_t total, bool is_incomplete) {
  size_t count = 0;
  for (const Counter *each = first; each; each = each->next)
    count++;
  Counter **counters = (Counter **)calloc(count + 1, sizeof *counters);
  Row *rows = calloc(count + 1, sizeof *rows);
  if (counters && rows && count > 0) {
    for (size_t at = 0; at < count; at++, first = first->next)
      counters[at] = first;
    qsort((void *)counters, count, sizeof *counters, by_text);
    count = add_up(counters, count, rows);
    qsort(rows, count, sizeof *rows, by_time);
    print_rows(rows, count, total);
  }
  if (is_incomplete || !counters || !rows)
    dprintf(STDERR_FILENO, "ferrite: the profile is incomplete, for lack of memory\n");
  free((void *)counters);
  free(rows);
}

#endif
