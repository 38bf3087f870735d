// One subject in each lane. The result has the original's bits.
// Targets: avx2-i32x16 avx512skx-i32x16
// Tolerance: 0

#define RESIDUES 20

struct Scoring {
  int8 substitution[RESIDUES][RESIDUES];
  int gap_open, gap_extend;
};

struct Database {
  int count;
  int *starts;
  uint8 *residues;
};

struct Hit {
  int score, query_end, subject_end;
};

export uniform int search_ispc(const uniform uint8 query[], uniform int length,
                               const uniform Database *uniform db,
                               const uniform Scoring *uniform scoring, uniform Hit hits[]) {
  // Each lane needs work rows of its own.
  varying int16 *uniform scores = uniform new varying int16[length];
  varying int16 *uniform gaps = uniform new varying int16[length];
  uniform int gap_open = scoring->gap_open, gap_extend = scoring->gap_extend;

  foreach (s = 0 ... db->count) {
    int start = db->starts[s];
    int subject_length = db->starts[s + 1] - start;
    Hit hit = {0, -1, -1};
    for (uniform int i = 0; i < length; i++)
      scores[i] = gaps[i] = 0;
    for (int j = 0; j < subject_length; j++) {
      // Gathers the row once, so that the inner loop has only whole-vector loads.
      int residue = db->residues[start + j], profile[RESIDUES];
      for (uniform int r = 0; r < RESIDUES; r++)
        profile[r] = scoring->substitution[residue][r];
      int best = hit.score, best_end;
      // A lane whose subject has ended never reads its rows again, so the stores need no mask.
      unmasked {
        int diagonal = 0, gap = 0;
        best_end = -1;
        for (uniform int i = 0; i < length; i++) {
          int above = gaps[i];
          int score = max(max(diagonal + profile[query[i]], 0), max(above, gap));
          diagonal = scores[i];
          scores[i] = score;
          gaps[i] = max(above - gap_extend, score - gap_open);
          gap = max(gap - gap_extend, score - gap_open);
          best_end = select(score > best, i, best_end);
          best = max(best, score);
        }
      }
      if (best > hit.score) {
        hit.score = best;
        hit.query_end = best_end;
        hit.subject_end = j;
      }
    }
    hits[s] = hit;
  }
  delete[] scores;
  delete[] gaps;

  uniform int best_subject = -1, best_score = 0;
  for (uniform int s = 0; s < db->count; s++) {
    if (hits[s].score > best_score) {
      best_score = hits[s].score;
      best_subject = s;
    }
  }
  return best_subject;
}
