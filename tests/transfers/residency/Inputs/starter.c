// A library that is built without the plugin, and starts a thread.

#include <pthread.h>

static pthread_t thread;

static void *run(void *routine) { return ((void (*)(void))routine)(), NULL; }

void start_in_library(void (*routine)(void)) { pthread_create(&thread, NULL, run, (void *)routine); }
void join_in_library(void) { pthread_join(thread, NULL); }
