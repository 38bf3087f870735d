// Ranges of the host's addresses.

#ifndef FERRITE_BYTES_H
#define FERRITE_BYTES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uintptr_t begin;
  uintptr_t end;
} Bytes;

static inline Bytes bytes_at(const void *address, int64_t size) {
  return (Bytes){(uintptr_t)address, (uintptr_t)address + (uintptr_t)size};
}

static inline void *pointer_to(uintptr_t address) {
  return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

static inline uintptr_t length(Bytes bytes) { return bytes.end - bytes.begin; }

static inline Bytes common(Bytes a, Bytes b) {
  return (Bytes){a.begin > b.begin ? a.begin : b.begin, a.end < b.end ? a.end : b.end};
}

static inline Bytes hull(Bytes a, Bytes b) {
  return (Bytes){a.begin < b.begin ? a.begin : b.begin, a.end > b.end ? a.end : b.end};
}

static inline bool overlap(Bytes a, Bytes b) { return common(a, b).begin < common(a, b).end; }

static inline bool contains(Bytes outer, Bytes inner) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}

#endif
