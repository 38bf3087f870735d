void blur(long h, long w, const float in[h][w], float out[h][w]) {
  float sums[h][w];
  for (long y = 0; y < h; y++)
    for (long x = 1; x < w; x++)
      sums[y][x] = in[y][x - 1] + in[y][x];
  for (long y = 1; y < h; y++)
    for (long x = 1; x < w; x++)
      out[y][x] = sums[y - 1][x] + sums[y][x];
}
