// Integers of 3 and 5 bytes lie closer in a vector than they do in these arrays.
//
// RUN: %same %s %trace %force %disable=scops | FileCheck %s

#include "check.h"

enum { N = 100 };
static int seeds[N];
static struct __attribute__((packed)) { unsigned colour : 24; volatile char alpha; } pixels[N];
static struct __attribute__((packed)) { unsigned long place : 40; volatile char rest[3]; } links[N];

static int reduced(int x) {
  while (x > 9) x = x / 3 + 1;
  return x;
}

NOINLINE void paint(int n) {
  for (int i = 0; i < n; i++) pixels[i].colour += reduced(seeds[i]);
}

NOINLINE void relink(int n) {
  for (int i = 0; i < n; i++) links[i].place = -(long)reduced(seeds[i]);
}

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N; i++) seeds[i] = 77 * i, pixels[i].colour = 9999 * i, pixels[i].alpha = i;
  // CHECK: ferrite: paint:{{[0-9]+}}: optimized version ran
  paint(N);
  // CHECK: ferrite: relink:{{[0-9]+}}: optimized version ran
  relink(N);
  show("pixels", pixels, sizeof pixels);
  show("links", links, sizeof links);
}
