// Ways for another file to have a library call use the program's array.

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <locale>
#include <new>
#include <string>
#include <unistd.h>

double *watched;

static void look() { dprintf(STDOUT_FILENO, "%g\n", watched[3]++); }
static void look_and_end() { look(), _exit(0); }

struct Buffer : std::streambuf {
  int overflow(int character) override { return look(), character; }
  int sync() override { return look(), 0; }
};

struct Facet : std::num_put<char> {
  iter_type do_put(iter_type to, std::ios_base &, char, long) const override { return look(), to; }
};

extern "C" long lrand48() noexcept { return look(), 0; }

void install(const std::string &hook) {
  if (hook == "stdout") {
    auto write = [](void *, const char *, size_t size) { return look(), ssize_t(size); };
    stdout = fopencookie(nullptr, "w", {nullptr, write, nullptr, nullptr});
    setvbuf(stdout, nullptr, _IONBF, 0);
  } else if (hook == "pipe") {
    int ends[2];
    if (pipe(ends) == 0) close(ends[0]), stdout = fdopen(ends[1], "w");
    setvbuf(stdout, nullptr, _IONBF, 0), signal(SIGPIPE, [](int) { look(); });
  } else if (hook == "buffer") {
    std::cout.rdbuf(new Buffer);
  } else if (hook == "tie") {
    std::cout.tie(new std::ostream(new Buffer));
  } else if (hook == "facet") {
    std::cout.imbue(std::locale(std::cout.getloc(), new Facet));
  } else if (hook == "new") {
    std::set_new_handler(look_and_end);
  } else if (hook == "terminate") {
    std::set_terminate(look_and_end);
  } else if (hook == "abort") {
    signal(SIGABRT, [](int) { look_and_end(); });
  }
}
