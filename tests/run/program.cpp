// Does what needs more of a loader than copying code, and prints it.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>

extern "C" int from_library(int);
extern "C" __attribute__((weak)) void absent();

struct Noisy {
  const char *name;
  Noisy(const char *name) : name(name) { std::printf("make %s\n", name); }
  ~Noisy() { std::printf("destroy %s\n", name); }
};

static Noisy global("global");
thread_local int counter = 5;
thread_local long zeros[100];

__attribute__((constructor(200))) static void second() { std::puts("second"); }
__attribute__((constructor(101))) static void first() { std::puts("first"); }
__attribute__((destructor)) static void last() { std::puts("last"); }

__attribute__((noinline)) static void raise(const std::string &text) {
  Noisy local("local");
  throw std::runtime_error(text);
}

int main(int count, char **arguments) {
  for (int index = 1; index < count; index++) std::printf("[%s]", arguments[index]);
  std::atexit([] { std::puts("at exit"); });
  try {
    raise("thrown");
  } catch (const std::exception &caught) {
    std::puts(caught.what());
  }
  counter += count;
  zeros[count] = 1;
  std::thread([count] { std::printf("thread %d %ld\n", counter, zeros[count]); }).join();
  std::printf("%d %.3f %d %d\n", counter, std::cbrt(count), from_library(count), absent != nullptr);
  return 42;
}
