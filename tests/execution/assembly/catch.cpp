#include <cstdio>

extern "C" void entry();
extern "C" void thrower() { throw 5; }

int main() {
  try {
    entry();
  } catch (int number) {
    std::printf("caught %d\n", number);
  }
}
