// flang's array descriptors.

#ifndef FERRITE_DESCRIPTOR_H
#define FERRITE_DESCRIPTOR_H

#include "bytes.h"

typedef struct {
  uintptr_t base;
  uintptr_t element_bytes;
  int32_t version;
  uint8_t rank;
  int8_t type;
  uint8_t attribute;
  /// Not zero for a derived type, which may have finalizers and pointers, or for another allocator.
  uint8_t extra;
  struct {
    int64_t lower, extent, stride;
  } dimensions[];
} Descriptor;

static inline Bytes described_bytes(const Descriptor *array) {
  Bytes bytes = {array->base, array->base + array->element_bytes};
  for (int index = 0; index < array->rank; index++) {
    int64_t extent = array->dimensions[index].extent;
    int64_t last = (extent - 1) * array->dimensions[index].stride;
    if (extent <= 0)
      return (Bytes){0, 0};
    *(last < 0 ? &bytes.begin : &bytes.end) += last;
  }
  return array->base ? bytes : (Bytes){0, 0};
}

/// Whether an assignment leaves its target where it is.
static inline bool conforms(const Descriptor *target, const Descriptor *source) {
  bool is_alike = target->base && target->element_bytes == source->element_bytes &&
                  (source->rank == 0 || source->rank == target->rank);
  for (int index = 0; is_alike && index < source->rank; index++)
    is_alike = target->dimensions[index].extent == source->dimensions[index].extent;
  return is_alike;
}

#endif
