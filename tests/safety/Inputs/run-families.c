#include "families.c"

// The leak checker cannot run under a tracer, which some containers have.
const char *__asan_default_options(void) { return "detect_leaks=0"; }

int main(void) { printf("%016llx\n", (unsigned long long)run_all(opaque(101), 1)); }
