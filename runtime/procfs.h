// Reads files under /proc, with no allocation and no cancellation point. ISO C leaves names such as
// `open` and `read` to the program, so this makes the system calls itself.

#ifndef FERRITE_PROCFS_H
#define FERRITE_PROCFS_H

#include <fcntl.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/// The kernel formats only as much of a file as is asked for, so the buffer is small.
typedef struct {
  long file;
  long next, end;
  char buffer[1024];
} Reader;

/// Returns a negative number if it fails. `folder` is an open one, or `AT_FDCWD`.
static inline long open_at(long folder, const char *path) {
  return syscall(SYS_openat, folder, path, (long)(O_RDONLY | O_CLOEXEC));
}

static inline void close_file(long file) {
  if (file >= 0)
    syscall(SYS_close, file);
}

/// Returns -1 at the end, and after an error.
static inline int next_character(Reader *reader) {
  if (reader->next >= reader->end) {
    reader->next = 0;
    reader->end = syscall(SYS_read, reader->file, reader->buffer, sizeof reader->buffer);
  }
  return reader->next < reader->end ? (unsigned char)reader->buffer[reader->next++] : -1;
}

static inline void skip_past(Reader *reader, char last) {
  for (int character = 0; character != last && character >= 0;)
    character = next_character(reader);
}

/// Also takes the character that follows the number.
static inline uintptr_t next_number(Reader *reader, unsigned base) {
  for (uintptr_t number = 0;;) {
    unsigned character = (unsigned)next_character(reader);
    unsigned digit = character >= 'a' ? character - 'a' + 10 : character - '0';
    if (digit >= base)
      return number;
    number = (number * base) + digit;
  }
}

#endif
