// Code that is never built with Ferrite. Each function reads and writes all that it can reach.
#ifndef FERRITE_FUZZ_UNKNOWN_H
#define FERRITE_FUZZ_UNKNOWN_H

#include <stddef.h>

// Reaches only the bytes that were noted last.
unsigned long tick(void);
// Keeps the address.
void note(void *bytes, size_t count);
// Does not keep it.
unsigned long borrow(void *bytes __attribute__((noescape)), size_t count);

#endif
