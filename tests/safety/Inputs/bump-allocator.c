#include <stddef.h>

static _Alignas(64) char pool[64 << 20];
static size_t used;

void *malloc(size_t bytes) {
  void *block = pool + used;
  used += (bytes + 63) / 64 * 64;
  return block;
}

void free(void *block) {}
