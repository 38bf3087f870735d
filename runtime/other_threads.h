// Finds out whether another thread may run the program's code.
//
// Most processes have other threads that cannot: idle workers of OpenMP, and those of a device's
// driver. They are known by the library that has their start routine. Any other thread counts,
// whoever started it, and so does one that cannot be told.
//
// If there is none, then only the calling thread can start one, by a call of unknown code.

#ifndef FERRITE_OTHER_THREADS_H
#define FERRITE_OTHER_THREADS_H

#include "libraries.h"
#include "offload.h"
#include "procfs.h"

#include <dirent.h>
#include <sys/stat.h>
#include <sys/uio.h>

enum {
  /// The words of glibc's thread descriptor, from its list of robust mutexes on, that are searched.
  /// They end soon after the start routine and its argument.
  DESCRIPTOR_WORDS = 128,
  /// `PF_EXITING`, and the fields of a thread's `stat` between its name and its flags.
  IS_EXITING = 4,
  FIELDS_BEFORE_FLAGS = 6,
  /// The list of threads is read again if it changes meanwhile.
  MOST_LISTINGS = 4,
};

/// The kernel knows where each thread's descriptor is. A thread may end and take that away, so the
/// kernel also does the reading.
static inline bool belongs_to_runtime(long thread, long self) {
  uintptr_t words[DESCRIPTOR_WORDS + 1];
  size_t head_size;
  struct iovec to = {words, sizeof words}, from = {NULL, sizeof words};
  if (syscall(SYS_get_robust_list, thread, &from.iov_base, &head_size) != 0 ||
      syscall(SYS_process_vm_readv, self, &to, 1L, &from, 1L, 0L) != sizeof words)
    return false;
  Lookup start = {.addresses = words,
                  .count = DESCRIPTOR_WORDS,
                  .flags = PF_X,
                  .ignored = 1U << PROGRAM | 1U << C_RUNTIME};
  dl_iterate_phdr(look_in_object, &start);
  // Of OpenMP's threads, only the one that leads the team for `nowait` constructs has no argument.
  return start.found && (start.owner == DEVICE_RUNTIME || start.found[1]);
}

/// A thread stays in the list for a moment after it was joined.
static inline bool has_ended(long tasks, const char *name) {
  long folder = open_at(tasks, name);
  Reader status = {.file = open_at(folder, "stat")};
  bool is_read = next_character(&status) >= 0;
  close_file(status.file);
  close_file(folder);
  if (!is_read)
    return syscall(SYS_faccessat, tasks, name, (long)F_OK) != 0;
  // The thread's name is in parentheses, and may have more of them.
  for (status.next = status.end; status.next > 0 && status.buffer[status.next - 1] != ')';)
    status.next--;
  for (int field = 0; field <= FIELDS_BEFORE_FLAGS; field++)
    skip_past(&status, ' ');
  return next_number(&status, 10) & IS_EXITING;
}

/// Returns -1 if the kernel does not tell.
static inline long count_threads(long tasks) {
  struct stat status;
  return syscall(SYS_fstat, tasks, &status) == 0 ? (long)status.st_nlink - 2 : -1;
}

/// The number of threads in the list, or -1 if another may run the program's code.
static inline long count_harmless_threads(long tasks, long workers) {
  _Alignas(struct dirent64) char entries[1024];
  long count = 0, self = syscall(SYS_gettid), size;
  syscall(SYS_lseek, tasks, 0L, (long)SEEK_SET);
  while ((size = syscall(SYS_getdents64, tasks, entries, sizeof entries)) > 0)
    for (const char *next = entries; next < entries + size;) {
      const struct dirent64 *entry = (const struct dirent64 *)next;
      next += entry->d_reclen;
      long thread = 0;
      for (const char *digit = entry->d_name; *digit >= '0'; digit++)
        thread = (thread * 10) + (*digit - '0');
      if (thread && thread != self && !belongs_to_runtime(thread, self) &&
          !has_ended(tasks, entry->d_name) && workers-- == 0)
        return -1;
      count += thread != 0;
    }
  return count;
}

/// The caller has started some `workers` for its transfers. `threads` gets the number of all, which
/// the time for this depends on.
static inline bool is_only_thread(long workers, long *threads) {
  *threads = 0;
  if (omp_in_parallel() || omp_get_num_teams() > 1)
    return false;
  long tasks = open_at(AT_FDCWD, "/proc/self/task");
  bool is_alone = false;
  for (int listing = 0; listing < MOST_LISTINGS && !is_alone; listing++) {
    *threads = count_threads(tasks);
    long harmless = *threads > 1 ? count_harmless_threads(tasks, workers) : *threads;
    if (harmless < 1)
      break;
    is_alone = harmless == *threads && (harmless == 1 || harmless == count_threads(tasks));
  }
  close_file(tasks);
  return is_alone;
}

#endif
