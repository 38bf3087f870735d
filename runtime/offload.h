// The part of OpenMP's interface that the helpers use. It is declared here, so that building the
// plugin needs no OpenMP headers.

#ifndef FERRITE_OFFLOAD_H
#define FERRITE_OFFLOAD_H

#include <stddef.h>
#include <stdint.h>

/// The flags of a map entry.
enum {
  TO = 0x1,
  FROM = 0x2,
  ALWAYS = 0x4,
  DELETE = 0x8,
  PTR_AND_OBJ = 0x10,
  PRIVATE = 0x80,
  LITERAL = 0x100,
  IMPLICIT = 0x200,
  HOLD = 0x2000,
  ATTACH = 0x4000
};

typedef void Entry(void *location, int64_t device, int32_t count, void **bases, void **pointers,
                   int64_t *sizes, int64_t *types, void **names, void **mappers);

// NOLINTBEGIN(bugprone-reserved-identifier)
Entry __tgt_target_data_begin_mapper, __tgt_target_data_end_mapper, __tgt_target_data_update_mapper;
// NOLINTEND(bugprone-reserved-identifier)

/// How the last argument of a launch begins.
typedef struct {
  uint32_t version;
  uint32_t count;
  void **bases;
  void **pointers;
  int64_t *sizes;
  int64_t *types;
  void **names;
  void **mappers;
  /// The iterations of the kernel's `distribute` loop, or zero.
  uint64_t trip_count;
} LaunchBlock;

int omp_get_default_device(void);
int omp_get_num_devices(void);
int omp_in_parallel(void);
int omp_get_num_teams(void);
int omp_get_proc_bind(void);
int omp_get_num_places(void);
int omp_get_place_num_procs(int place);
void omp_get_place_proc_ids(int place, int *processors);

int omp_target_is_present(const void *address, int device);
void *omp_get_mapped_ptr(const void *address, int device);
void *omp_target_alloc(size_t size, int device);
void omp_target_free(void *buffer, int device);

/// `omp_get_num_devices` calls `dlsym` each time.
static inline int count_devices(void) {
  static _Atomic int known;
  int count = known;
  return count > 0 ? count : (known = omp_get_num_devices());
}

/// Has the calling thread load the device's images, as any construct would. Until then LLVM 19 does
/// not find their variables present, and another thread could wait for ever for the loader's lock.
/// Inlined into the program at a link step, this would look like a transfer of the program's own.
__attribute__((noinline)) static void load_images(void *location, int64_t device) {
  __tgt_target_data_update_mapper(location, device, 0, NULL, NULL, NULL, NULL, NULL, NULL);
}

#endif
