// Smooths the horizontal edges between the 8-by-8 blocks of decoded video frames.
#include "driver.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 8 };
enum edge_kind { EDGE_SKIPPED, EDGE_INTER, EDGE_INTRA };

// Describes the edge at the top of a block.
struct block_info {
  uint8_t edge, quantizer;
};

static int clip(int x, int low, int high) { return x < low ? low : x > high ? high : x; }

// The pixel at q is the first one after the edge.
static void filter_across(uint8_t *q, ptrdiff_t stride, struct block_info block) {
  int p2 = q[-3 * stride], p1 = q[-2 * stride], p0 = q[-stride];
  int q0 = q[0], q1 = q[stride], q2 = q[2 * stride];
  int edge_limit = block.quantizer, flat_limit = block.quantizer / 4 + 1;
  if (abs(p0 - q0) >= edge_limit || abs(p1 - p0) >= flat_limit || abs(q1 - q0) >= flat_limit)
    return; // The edge belongs to the picture.
  bool p_flat = abs(p2 - p0) < flat_limit, q_flat = abs(q2 - q0) < flat_limit;

  if (block.edge == EDGE_INTRA && p_flat && q_flat) {
    q[-2 * stride] = (p2 + p1 + p0 + q0 + 2) >> 2;
    q[-stride] = (p2 + 2 * (p1 + p0 + q0) + q1 + 4) >> 3;
    q[0] = (p1 + 2 * (p0 + q0 + q1) + q2 + 4) >> 3;
    q[stride] = (p0 + q0 + q1 + q2 + 2) >> 2;
    return;
  }
  int limit = block.quantizer / 10 + 1, middle = (p0 + q0 + 1) >> 1;
  int reach = limit + p_flat + q_flat;
  int delta = clip((4 * (q0 - p0) + p1 - q1 + 4) >> 3, -reach, reach);
  q[-stride] = clip(p0 + delta, 0, 255);
  q[0] = clip(q0 - delta, 0, 255);
  if (p_flat)
    q[-2 * stride] = p1 + clip((p2 + middle - 2 * p1) >> 1, -limit, limit);
  if (q_flat)
    q[stride] = q1 + clip((q2 + middle - 2 * q1) >> 1, -limit, limit);
}

KERNEL void deblock(const uint8_t *decoded, const struct block_info *blocks, int width, int height,
                    uint8_t *picture) {
  memcpy(picture, decoded, (size_t)width * height);
  for (int y = BLOCK; y < height; y += BLOCK) {
    const struct block_info *row = &blocks[y / BLOCK * (width / BLOCK)];
    for (int x = 0; x < width; x++) {
      if (row[x / BLOCK].edge != EDGE_SKIPPED)
        filter_across(&picture[y * width + x], width, row[x / BLOCK]);
    }
  }
}

void benchmark(void) {
  int columns = SIZE(240), rows = SIZE(135) + 1, frames = opaque(10);
  int width = BLOCK * columns, height = BLOCK * rows, pixels = width * height;
  int count = columns * rows;
  float (*chance)[2] = new_input(F32, frames * count, 2);
  struct block_info *blocks = malloc(frames * count * sizeof *blocks);
  for (int b = 0; b < frames * count; b++) {
    float kind = chance[b][0] + sinf(0.07f * (b % columns));
    blocks[b].edge = kind < -1 ? EDGE_SKIPPED : kind < 0.6f ? EDGE_INTER : EDGE_INTRA;
    blocks[b].quantizer = 24 + b / 16 % 13;
  }
  // A panning scene with grain, and an error in the mean of each block.
  int8_t *grain = new_input(I8, frames, pixels);
  uint8_t *decoded = malloc(frames * pixels);
  for (int y = 0; y < frames * height; y++) {
    float shade = 60 * sinf(0.05f * (y % height));
    for (int x = 0; x < width; x++) {
      int across = x + 3 * (y / height);
      int stripe = (across + 2 * (y % height)) / 90 % 2 * 45;
      float ramp = abs(across % 400 - 200) / 200.0f;
      float error = 6 * chance[y / BLOCK * columns + x / BLOCK][1];
      decoded[y * width + x] =
          (uint8_t)(100 + shade * ramp + stripe + error) + grain[y * width + x] / 28;
    }
  }
  uint8_t *pictures = new_output(I8, frames, pixels);
  while (next_run())
    for (int f = 0; f < frames; f++)
      deblock(decoded + f * pixels, blocks + f * count, width, height, pictures + f * pixels);
}
