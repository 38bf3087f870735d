// The original's set-up and outputs, with the ISPC version in place of the timed statement.
#include "driver.h"

struct database;
struct scoring;
struct hit;
int search_ispc(const uint8_t *query, int length, const struct database *db,
                const struct scoring *scoring, struct hit *hits);

#undef TIME
#define TIME(original)                                                                             \
  while (next_run())                                                                               \
  *best = search_ispc(query, length, &db, &scoring, hits)

#include "../applications/protein-search.c"
