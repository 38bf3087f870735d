// Finds out whether a call of the C or C++ library may run the program's code, or use its memory.

#ifndef FERRITE_HOOKS_H
#define FERRITE_HOOKS_H

#include "libraries.h"

#include <signal.h>
#include <stdio.h>

/// What a library call does. src/transfers/host/library_calls.rs has the twin.
typedef enum { COMPUTES, PRINTS, INSERTS, ALLOCATES, IS_FORTRANS } LibraryKind;

/// The standard streams that a call may print to.
enum { TO_STDOUT = 1, TO_STDERR = 2, TO_COUT = 4, TO_CERR = 8, TO_CLOG = 16 };

/// libstdc++'s `std::basic_ios<char>`. Its layout is part of that library's stable ABI.
typedef struct {
  void *before_flags[3];
  int flags;
  /// The states that throw.
  int exceptions;
  void *before_locale[22];
  const struct {
    void *before_names[4];
    /// The first is null if a facet has been replaced.
    const char **names;
  } *locale;
  const void *tied;
  void *fill;
  const void *buffer;
} Ios;

/// What precedes a table of virtual functions, in the Itanium C++ ABI.
typedef struct {
  intptr_t virtual_base_offset;
  intptr_t top_offset;
  const struct {
    void *functions;
    const char *name;
  } *type;
} ClassHeader;

// These are null in a program that does not use them.
extern const char cxx_cout[] __asm__("_ZSt4cout") __attribute__((weak));
extern const char cxx_cerr[] __asm__("_ZSt4cerr") __attribute__((weak));
extern const char cxx_clog[] __asm__("_ZSt4clog") __attribute__((weak));
void *cxx_new_handler(void) __asm__("_ZSt15get_new_handlerv") __attribute__((weak));
void *cxx_terminate_handler(void) __asm__("_ZSt13get_terminatev") __attribute__((weak));
void cxx_default_terminate(void) __asm__("_ZN9__gnu_cxx27__verbose_terminate_handlerEv")
    __attribute__((weak));

/// Whether the program has given a stream its buffer, which a section may span.
static inline bool has_programs_buffer(const FILE *stream) {
#ifdef __GLIBC__
  enum { USER_BUFFER = 1, UNBUFFERED = 2 };
  return (stream->_flags & (USER_BUFFER | UNBUFFERED)) == USER_BUFFER;
#else
  return true;
#endif
}

/// Any other stream may be on the program's memory, or call its functions.
static inline bool is_on_file(FILE *stream) {
  // A program may well have a variable that is called `fileno`.
  return stream && fileno_unlocked(stream) >= 0 && !has_programs_buffer(stream);
}

static inline const ClassHeader *class_of(const void *object) {
  const ClassHeader *functions = object ? *(const ClassHeader *const *)object : NULL;
  return functions ? functions - 1 : NULL;
}

static inline const Ios *ios_of(const char *stream) {
  return (const Ios *)(stream + class_of(stream)->virtual_base_offset);
}

static inline bool is_standard_buffer(const void *buffer) {
  const ClassHeader *header = class_of(buffer);
  const char *name = header && header->type ? header->type->name : "";
  return strcmp(name, "N9__gnu_cxx18stdio_sync_filebufIcSt11char_traitsIcEEE") == 0 ||
         strcmp(name, "N9__gnu_cxx13stdio_filebufIcSt11char_traitsIcEEE") == 0;
}

/// Whether it writes to one of C's streams, with the library's facets, and flushes at most `cout`
/// first.
static inline bool is_plain_ostream(const char *stream) {
  if (!class_of(stream))
    return false;
  const Ios *ios = ios_of(stream);
  return is_standard_buffer(ios->buffer) && ios->locale->names[0] &&
         (!ios->tied ||
          (ios->tied == cxx_cout && stream != cxx_cout && is_plain_ostream(cxx_cout)));
}

/// Whether a test holds for any of those among some streams that are C++'s.
static inline bool any_ostream(int64_t streams, bool (*test)(const char *)) {
  return ((streams & TO_COUT) && test(cxx_cout)) || ((streams & TO_CERR) && test(cxx_cerr)) ||
         ((streams & TO_CLOG) && test(cxx_clog));
}

static inline bool is_hooked_ostream(const char *stream) { return !is_plain_ostream(stream); }

static inline bool throws(const char *stream) { return ios_of(stream)->exceptions; }

/// A plain store can change these, so they are tested each time. C++'s streams write to C's.
static inline bool are_plain_streams(int64_t streams) {
  return (!(streams & ~TO_STDERR) || is_on_file(stdout)) &&
         (!(streams & (TO_STDERR | TO_CERR | TO_CLOG)) || is_on_file(stderr)) &&
         !any_ostream(streams, is_hooked_ostream);
}

/// Takes plain streams.
static inline bool may_throw(int64_t streams) { return any_ostream(streams, throws); }

static inline bool is_handled(int signal) {
  struct sigaction action;
  return sigaction(signal, NULL, &action) != 0 ||
         (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN);
}

/// An exception that nothing catches runs no cleanup before these.
static inline bool has_terminate_handler(void) {
  return is_handled(SIGABRT) ||
         (cxx_terminate_handler && cxx_terminate_handler() != (void *)cxx_default_terminate);
}

static inline bool prints(LibraryKind kind) { return kind != COMPUTES && kind != ALLOCATES; }

/// Whether the function is the library's own, and calls no handler of the program's. Only a call of
/// unknown code can change the answer.
static inline bool is_unhooked(const void *function, LibraryKind kind) {
  // Fortran's runtime is linked statically, and its names are reserved.
  Owner owner = kind == IS_FORTRANS ? C_RUNTIME : owner_of((uintptr_t)function);
  if ((owner != C_RUNTIME && owner != OPENMP_RUNTIME && owner != DEVICE_RUNTIME) ||
      (imports() & HOOKS_LIBRARY))
    return false;
  // A thread that is cancelled in a print would leave its arrays mapped.
  if (prints(kind) && (is_handled(SIGPIPE) || is_handled(SIGXFSZ) || (imports() & CANCELS_THREADS)))
    return false;
  if (kind == ALLOCATES && cxx_new_handler && cxx_new_handler())
    return false;
  return kind == COMPUTES || kind == PRINTS || !has_terminate_handler();
}

#endif
