// Finds out whether another process can see some bytes, or change them.

#ifndef FERRITE_ADDRESS_SPACE_H
#define FERRITE_ADDRESS_SPACE_H

#include "libraries.h"
#include "procfs.h"

enum { KNOWN_RUNS = 4 };

/// The last few runs of unshared pages that were found. They stay so until the program's next call
/// of unknown code, which may be `mmap`.
typedef struct {
  Bytes runs[KNOWN_RUNS];
  /// How often the kernel's list was read.
  uint64_t searches;
} AddressSpace;

/// Reads one line of /proc/self/maps, and returns whether those pages are this process's alone. A
/// private mapping of a file shows what others write to the file, so it counts as shared unless it
/// is part of a loaded object.
static inline bool read_pages(Reader *maps, Bytes *pages) {
  pages->begin = next_number(maps, 16);
  pages->end = next_number(maps, 16);
  int sharing = 0;
  for (int permission = 0; permission < 4; permission++)
    sharing = next_character(maps);
  for (int field = 0; field < 3; field++)
    skip_past(maps, ' ');
  uintptr_t inode = next_number(maps, 10);
  skip_past(maps, '\n');
  return sharing == 'p' &&
         (!inode || owner_of(pages->begin) != NO_OWNER || owner_of(pages->end - 1) != NO_OWNER);
}

/// Adjacent pages of this process alone, from below `bytes` up to their end at least. It is empty
/// if there are none, or if the kernel does not tell.
static inline Bytes find_unshared_run(Bytes bytes) {
  Reader maps = {.file = open_at(AT_FDCWD, "/proc/self/maps")};
  Bytes run = {0, 0}, pages;
  do {
    if (read_pages(&maps, &pages))
      run = (Bytes){pages.begin == run.end ? run.begin : pages.begin, pages.end};
  } while (pages.end != 0 && pages.end < bytes.end);
  close_file(maps.file);
  return contains(run, bytes) ? run : (Bytes){0, 0};
}

/// The same, from what is known already if that has it.
static inline Bytes unshared_run(AddressSpace *space, Bytes bytes) {
  for (int index = 0; index < KNOWN_RUNS; index++)
    if (contains(space->runs[index], bytes))
      return space->runs[index];
  return space->runs[space->searches++ % KNOWN_RUNS] = find_unshared_run(bytes);
}

static inline bool may_be_shared(AddressSpace *space, Bytes bytes) {
  return length(bytes) > 0 && length(unshared_run(space, bytes)) == 0;
}

#endif
