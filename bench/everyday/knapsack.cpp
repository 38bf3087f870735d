// The 0/1 knapsack table in nested vectors.
#include "driver.h"
#include <algorithm>
#include <vector>

struct Item {
  int weight, value;
};
KERNEL std::vector<int> knapsack(const std::vector<Item> &items, int cap) {
  int n = items.size();
  std::vector<std::vector<int>> dp(n + 1, std::vector<int>(cap + 1, 0));
  for (int i = 1; i <= n; i++)
    for (int w = 0; w <= cap; w++) {
      dp[i][w] = dp[i - 1][w];
      if (items[i - 1].weight <= w)
        dp[i][w] = std::max(dp[i][w], dp[i - 1][w - items[i - 1].weight] + items[i - 1].value);
    }
  return dp[n];
}
void benchmark() {
  int n = SIZE(1500), cap = SIZE(20000);
  auto *raw = (int *)new_input(I32, n, 2), *out = (int *)new_output(I32, 1, cap + 1);
  std::vector<Item> items;
  for (int i = 0; i < n; i++)
    items.push_back({(raw[2 * i] & 127) + 1, raw[2 * i + 1] & 1023});
  TIME(auto r = knapsack(items, cap); std::copy(r.begin(), r.end(), out));
}
