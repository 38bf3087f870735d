// What the loaded objects say of the program: whose code an address is, and which functions of the
// libraries the program may call, from any of its files.

#ifndef FERRITE_LIBRARIES_H
#define FERRITE_LIBRARIES_H

#include "bytes.h"

#include <link.h>
#include <string.h>

typedef enum {
  /// The executable, and any library that is not listed here.
  PROGRAM,
  C_RUNTIME,
  OPENMP_RUNTIME,
  DEVICE_RUNTIME,
  /// The owner of an address that is in no loaded object.
  NO_OWNER,
} Owner;

static inline Owner owner_of_object(const struct dl_phdr_info *object) {
  static const struct {
    const char *prefix;
    Owner owner;
  } LIBRARIES[] = {
      {"ld-linux", C_RUNTIME},
      {"libLLVM", C_RUNTIME},
      {"libc.so", C_RUNTIME},
      {"libgcc_s.so", C_RUNTIME},
      {"libpthread.so", C_RUNTIME},
      {"libstdc++.so", C_RUNTIME},
      {"linux-vdso.so", C_RUNTIME},
      {"libomp.so", OPENMP_RUNTIME},
      {"libcuda.so", DEVICE_RUNTIME},
      {"libhsa-runtime64.so", DEVICE_RUNTIME},
      {"libnvidia-", DEVICE_RUNTIME},
      {"libomptarget.so", DEVICE_RUNTIME},
      // libLLVM needs it.
      {"libedit.so", C_RUNTIME},
  };
  const char *slash = strrchr(object->dlpi_name, '/'),
             *name = slash ? slash + 1 : object->dlpi_name;
  for (size_t index = 0; index < sizeof LIBRARIES / sizeof *LIBRARIES; index++)
    if (strncmp(name, LIBRARIES[index].prefix, strlen(LIBRARIES[index].prefix)) == 0)
      return LIBRARIES[index].owner;
  return PROGRAM;
}

/// A search for the first object that has a segment, with all of `flags`, at one of some addresses.
typedef struct {
  const uintptr_t *addresses;
  size_t count;
  unsigned flags;
  /// A mask of the owners whose objects are passed over.
  unsigned ignored;
  Owner owner;
  const uintptr_t *found;
} Lookup;

static inline int look_in_object(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  Lookup *lookup = data;
  for (int index = 0; index < object->dlpi_phnum; index++) {
    const Elf64_Phdr *segment = &object->dlpi_phdr[index];
    if (segment->p_type != PT_LOAD || (segment->p_flags & lookup->flags) != lookup->flags)
      continue;
    for (const uintptr_t *at = lookup->addresses; at < lookup->addresses + lookup->count; at++)
      if (*at - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz &&
          !(lookup->ignored & (1U << owner_of_object(object)))) {
        lookup->owner = owner_of_object(object);
        lookup->found = at;
        return 1;
      }
  }
  return 0;
}

static inline Owner owner_of(uintptr_t address) {
  Lookup lookup = {.addresses = &address, .count = 1, .owner = NO_OWNER};
  dl_iterate_phdr(look_in_object, &lookup);
  return lookup.owner;
}

/// What the program may have done, going by the names that it imports.
enum {
  /// A print may end its thread, with no cleanup.
  CANCELS_THREADS = 1,
  /// `printf` or `rand` may call the program, or use its memory.
  HOOKS_LIBRARY = 2,
  /// A kernel may reach some of the host's memory with no mapping.
  SHARES_WITH_DEVICE = 4,
  /// A call may never return to its caller's frame, or may return to it in another process.
  ABANDONS_FRAMES = 8,
  IMPORT_BITS = 4,
};

static inline unsigned meaning_of_import(const char *name) {
  static const struct {
    const char *name;
    unsigned meaning;
  } IMPORTS[] = {
      {"pthread_cancel", CANCELS_THREADS | ABANDONS_FRAMES},
      {"daemon", ABANDONS_FRAMES},
      {"fork", ABANDONS_FRAMES},
      {"longjmp", ABANDONS_FRAMES},
      {"_longjmp", ABANDONS_FRAMES},
      {"__longjmp_chk", ABANDONS_FRAMES},
      {"siglongjmp", ABANDONS_FRAMES},
      {"forkpty", ABANDONS_FRAMES},
      {"pthread_exit", ABANDONS_FRAMES},
      {"setcontext", ABANDONS_FRAMES},
      {"swapcontext", ABANDONS_FRAMES},
      {"thrd_exit", ABANDONS_FRAMES},
      {"initstate", HOOKS_LIBRARY},
      {"setstate", HOOKS_LIBRARY},
      {"register_printf_function", HOOKS_LIBRARY},
      {"register_printf_specifier", HOOKS_LIBRARY},
      {"__kmpc_aligned_alloc", SHARES_WITH_DEVICE},
      {"__kmpc_alloc", SHARES_WITH_DEVICE},
      {"cuMemAllocManaged", SHARES_WITH_DEVICE},
      {"cuMemHostAlloc", SHARES_WITH_DEVICE},
      {"cuMemHostRegister_v2", SHARES_WITH_DEVICE},
      {"cudaHostAlloc", SHARES_WITH_DEVICE},
      {"cudaHostRegister", SHARES_WITH_DEVICE},
      {"cudaMallocHost", SHARES_WITH_DEVICE},
      {"cudaMallocManaged", SHARES_WITH_DEVICE},
      {"hipHostMalloc", SHARES_WITH_DEVICE},
      {"hipHostRegister", SHARES_WITH_DEVICE},
      {"hipMallocManaged", SHARES_WITH_DEVICE},
      {"llvm_omp_target_alloc_host", SHARES_WITH_DEVICE},
      {"llvm_omp_target_alloc_shared", SHARES_WITH_DEVICE},
      {"llvm_omp_target_lock_mem", SHARES_WITH_DEVICE},
      {"omp_aligned_alloc", SHARES_WITH_DEVICE},
      {"omp_aligned_calloc", SHARES_WITH_DEVICE},
      {"omp_alloc", SHARES_WITH_DEVICE},
      {"omp_calloc", SHARES_WITH_DEVICE},
      {"omp_realloc", SHARES_WITH_DEVICE},
      {"omp_target_is_accessible", SHARES_WITH_DEVICE},
  };
  for (size_t index = 0; index < sizeof IMPORTS / sizeof *IMPORTS; index++)
    if (*name == *IMPORTS[index].name && strcmp(name, IMPORTS[index].name) == 0)
      return IMPORTS[index].meaning;
  return 0;
}

/// Each import has a relocation.
static inline int add_imports(struct dl_phdr_info *object, size_t size, void *imports) {
  (void)size;
  uintptr_t values[DT_JMPREL + 1] = {0};
  for (int index = 0; index < object->dlpi_phnum; index++) {
    const Elf64_Phdr *segment = &object->dlpi_phdr[index];
    if (segment->p_type != PT_DYNAMIC || owner_of_object(object) != PROGRAM)
      continue;
    const Elf64_Dyn *entry = pointer_to(object->dlpi_addr + segment->p_vaddr);
    for (; entry->d_tag != DT_NULL; entry++)
      if (entry->d_tag > 0 && entry->d_tag <= DT_JMPREL)
        values[entry->d_tag] = entry->d_un.d_val;
  }
  // Only some loaders relocate the entries.
  uintptr_t base = values[DT_STRTAB] < object->dlpi_addr ? object->dlpi_addr : 0;
  const char *names = pointer_to(base + values[DT_STRTAB]);
  const Elf64_Sym *symbols = pointer_to(base + values[DT_SYMTAB]);
  static const int TABLES[2][2] = {{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}};
  for (int table = 0; table < 2; table++) {
    const Elf64_Rela *all = pointer_to(base + values[TABLES[table][0]]);
    for (size_t index = 0; index < values[TABLES[table][1]] / sizeof *all; index++) {
      size_t symbol = ELF64_R_SYM(all[index].r_info);
      if (symbol && symbols[symbol].st_shndx == SHN_UNDEF)
        *(uint64_t *)imports |= meaning_of_import(names + symbols[symbol].st_name);
    }
  }
  return 0;
}

static inline int count_loads(struct dl_phdr_info *object, size_t size, void *loads) {
  (void)size;
  *(uint64_t *)loads = object->dlpi_adds;
  return 1;
}

/// The answer is kept until another object is loaded.
static inline unsigned imports(void) {
  static _Atomic uint64_t cache;
  uint64_t loads = 0, known = cache;
  dl_iterate_phdr(count_loads, &loads);
  if (known >> IMPORT_BITS != loads) {
    known = loads << IMPORT_BITS;
    dl_iterate_phdr(add_imports, &known);
    cache = known;
  }
  return known & ((1U << IMPORT_BITS) - 1);
}

#endif
