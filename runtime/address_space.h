// Finds out whether another process can see some bytes, or change them.

#ifndef FERRITE_ADDRESS_SPACE_H
#define FERRITE_ADDRESS_SPACE_H

#include "libraries.h"
#include "procfs.h"

#include <asm/ioctl.h>

enum { KNOWN_RUNS = 4 };

/// The last few runs of unshared pages that were found. They stay so until the program's next call
/// of unknown code, which may be `mmap`.
typedef struct {
  Bytes runs[KNOWN_RUNS];
  /// How often the kernel's list was opened, and how many of its entries were read.
  uint32_t searches;
  uint32_t entries;
} AddressSpace;

/// One entry of that list. It is empty after the last.
typedef struct {
  Bytes bytes;
  bool is_shared;
  bool has_file;
} Pages;

/// `struct procmap_query`, which Linux has since 6.11.
typedef struct {
  uint64_t size, flags, address;
  Bytes bytes;
  uint64_t permissions, page_size, offset, inode;
  uint64_t rest[4];
} PagesQuery;

static inline bool query_pages(long maps, uintptr_t address, Pages *pages) {
  enum { SHARED = 8 };
  PagesQuery query = {.size = sizeof query, .address = address};
  if (syscall(SYS_ioctl, maps, _IOWR('f', 17, PagesQuery), &query) != 0)
    return false;
  *pages = (Pages){query.bytes, query.permissions & SHARED, query.inode != 0};
  return true;
}

static inline Pages read_pages(Reader *maps) {
  Pages pages;
  pages.bytes.begin = next_number(maps, 16);
  pages.bytes.end = next_number(maps, 16);
  for (int permission = 0; permission < 4; permission++)
    pages.is_shared = next_character(maps) != 'p';
  for (int field = 0; field < 3; field++)
    skip_past(maps, ' ');
  pages.has_file = next_number(maps, 10) != 0;
  skip_past(maps, '\n');
  return pages;
}

/// The first entry that ends after an address. An older kernel has to list all before it, as text.
static inline Pages pages_at(AddressSpace *space, Reader *maps, uintptr_t address) {
  Pages pages;
  if (!query_pages(maps->file, address, &pages))
    while (pages = read_pages(maps), pages.bytes.end != 0 && pages.bytes.end <= address)
      space->entries++;
  space->entries++;
  return pages;
}

/// A private mapping of a file shows what others write to the file, so it counts as shared unless
/// it is part of a loaded object.
static inline bool is_unshared(Pages pages) {
  return !pages.is_shared && (!pages.has_file || owner_of(pages.bytes.begin) != NO_OWNER ||
                              owner_of(pages.bytes.end - 1) != NO_OWNER);
}

/// Adjacent pages of this process alone that hold `bytes`. It is empty if there are none, or if the
/// kernel does not tell.
static inline Bytes find_unshared_run(AddressSpace *space, Bytes bytes) {
  Reader maps = {.file = open_at(AT_FDCWD, "/proc/self/maps")};
  Bytes run = {bytes.begin, bytes.begin};
  while (run.end < bytes.end) {
    Pages pages = pages_at(space, &maps, run.end);
    if (!contains(pages.bytes, (Bytes){run.end, run.end + 1}) || !is_unshared(pages))
      break;
    run = hull(run, pages.bytes);
  }
  close_file(maps.file);
  return contains(run, bytes) ? run : (Bytes){0, 0};
}

/// The same, from what is known already if that has it.
static inline Bytes unshared_run(AddressSpace *space, Bytes bytes) {
  for (int index = 0; index < KNOWN_RUNS; index++)
    if (contains(space->runs[index], bytes))
      return space->runs[index];
  Bytes run = find_unshared_run(space, bytes);
  return space->runs[space->searches++ % KNOWN_RUNS] = run;
}

static inline bool may_be_shared(AddressSpace *space, Bytes bytes) {
  return bytes.begin < bytes.end && length(unshared_run(space, bytes)) == 0;
}

#endif
