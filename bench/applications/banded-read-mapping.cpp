// The edit distance of each sequencing read from its candidate place in a genome, within a band.
#include "driver.h"

#include <algorithm>
#include <random>
#include <string>
#include <string_view>
#include <vector>

struct Read {
  std::string bases;
  size_t candidate;
};

struct Mapping {
  int edits, end;
};

constexpr Mapping UNMAPPED{-1, -1};

// The read may start anywhere in the first 2 * max_edits + 1 bases of the window.
static Mapping align(std::string_view read, std::string_view window, int max_edits) {
  const int band = 2 * max_edits + 1;
  std::vector<int> row(band, 0);
  for (size_t i = 0; i < read.size(); i++) {
    int least = max_edits + 1;
    for (int d = 0; d < band; d++) {
      bool matches = read[i] == window[i + d] || read[i] == 'N';
      int cost = row[d] + (matches ? 0 : 1);
      if (d + 1 < band)
        cost = std::min(cost, row[d + 1] + 1);
      if (d > 0)
        cost = std::min(cost, row[d - 1] + 1);
      row[d] = cost;
      least = std::min(least, cost);
    }
    if (least > max_edits)
      return UNMAPPED;
  }
  auto best = std::min_element(row.begin(), row.end());
  return {*best, int(read.size() + (best - row.begin()))};
}

// Returns the number of reads that map.
KERNEL int map_reads(std::string_view genome, const std::vector<Read> &reads, int max_edits,
                     std::vector<Mapping> &mappings) {
  int mapped = 0;
  for (size_t r = 0; r < reads.size(); r++) {
    const Read &read = reads[r];
    mappings[r] = UNMAPPED;
    if (read.candidate < size_t(max_edits) ||
        read.candidate + read.bases.size() + max_edits > genome.size())
      continue;
    size_t start = read.candidate - max_edits;
    Mapping mapping = align(read.bases, genome.substr(start), max_edits);
    if (mapping.edits < 0)
      continue;
    mappings[r] = {mapping.edits, int(start) + mapping.end};
    mapped++;
  }
  return mapped;
}

void benchmark() {
  std::mt19937 random(1);
  std::string genome(SIZE(500000) + 1000, 'A');
  for (char &base : genome)
    base = "ACGT"[random() % 4];

  std::vector<Read> reads(SIZE(7000));
  for (Read &read : reads) {
    size_t origin = random() % (genome.size() - 200), length = 120 + random() % 32;
    for (char base : genome.substr(origin, length)) {
      unsigned chance = random() % 1000;
      if (chance < 3) // A deletion.
        continue;
      if (chance < 6) // An insertion.
        read.bases += "ACGT"[random() % 4];
      read.bases += chance >= 980 ? "ACGTN"[random() % 5] : base;
    }
    // One candidate in five is false.
    read.candidate = random() % 5 ? origin : random() % genome.size();
  }
  static std::vector<Mapping> mappings(reads.size());
  use_as_output(I32, mappings.data(), mappings.size() * sizeof(Mapping));
  auto *mapped = static_cast<int *>(new_output(I32, 1, 1));
  TIME(*mapped = map_reads(genome, reads, opaque(7), mappings));
}
