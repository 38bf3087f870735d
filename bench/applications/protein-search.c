// The best local alignment, with affine gaps, of one protein with each protein of a database.
#include "driver.h"

#include <stdlib.h>

enum { RESIDUES = 20 };

struct scoring {
  int8_t substitution[RESIDUES][RESIDUES];
  int gap_open, gap_extend;
};

struct database {
  int count;
  int *starts;
  uint8_t *residues;
};

struct hit {
  int score, query_end, subject_end;
};

static int max(int a, int b) { return a > b ? a : b; }

// The two work rows are as long as the query. Returns the number of the best subject.
KERNEL int search(const uint8_t *query, int length, const struct database *db,
                  const struct scoring *scoring, int16_t *scores, int16_t *gaps, struct hit *hits) {
  int best_subject = -1, best_score = 0;
  for (int s = 0; s < db->count; s++) {
    const uint8_t *subject = db->residues + db->starts[s];
    int subject_length = db->starts[s + 1] - db->starts[s];
    struct hit hit = {0, -1, -1};
    for (int i = 0; i < length; i++)
      scores[i] = gaps[i] = 0;
    for (int j = 0; j < subject_length; j++) {
      const int8_t *profile = scoring->substitution[subject[j]];
      int diagonal = 0, gap = 0;
      for (int i = 0; i < length; i++) {
        int score = max(max(diagonal + profile[query[i]], 0), max(gaps[i], gap));
        diagonal = scores[i];
        scores[i] = score;
        gaps[i] = max(gaps[i] - scoring->gap_extend, score - scoring->gap_open);
        gap = max(gap - scoring->gap_extend, score - scoring->gap_open);
        if (score > hit.score)
          hit = (struct hit){score, i, j};
      }
    }
    hits[s] = hit;
    if (hit.score > best_score) {
      best_score = hit.score;
      best_subject = s;
    }
  }
  return best_subject;
}

static uint8_t *random_residues(int length) {
  float *noise = new_input(F32, 1, length);
  uint8_t *residues = malloc(length);
  for (int i = 0; i < length; i++)
    residues[i] = (int)(1000 * (noise[i] + 1)) % RESIDUES;
  free(noise);
  return residues;
}

void benchmark(void) {
  // Residues come in families of four that replace each other easily.
  struct scoring scoring = {.gap_open = 12, .gap_extend = 1};
  for (int a = 0; a < RESIDUES; a++)
    for (int b = 0; b < RESIDUES; b++)
      scoring.substitution[a][b] = a == b ? 4 + a % 5 : a / 4 == b / 4 ? 1 : -1 - (a + b) % 3;

  int length = opaque(140), count = SIZE(110), *spread = new_input(I32, 1, count);
  struct database db = {count, calloc(count + 1, sizeof(int)), NULL};
  for (int s = 0; s < count; s++)
    db.starts[s + 1] = db.starts[s] + 220 + spread[s];
  db.residues = random_residues(db.starts[count]);
  // Some subjects share a mutated domain with the query, less three of its residues.
  uint8_t *query = random_residues(length);
  for (int s = 0; s < count; s += 9)
    for (int i = 0; i < 90; i++)
      if ((i + s) % 4)
        db.residues[db.starts[s] + 20 + i] = query[s % 40 + i + (i > 50 ? 3 : 0)];

  int16_t *scores = malloc(length * sizeof *scores), *gaps = malloc(length * sizeof *gaps);
  struct hit *hits = new_output(I32, count, 3);
  int *best = new_output(I32, 1, 1);
  TIME(*best = search(query, length, &db, &scoring, scores, gaps, hits));
}
