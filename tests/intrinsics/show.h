// Prints a hash of what an expression gives for each of some random operands, called a, b and c in several types.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 24, OPERAND_BYTES = 64 };
static _Alignas(64) unsigned char operands[3][OPERAND_BYTES];

// Some rounds have small whole floats, and some have zeros or equal operands, which tests and searches look for.
static void fill(int round) {
  uint64_t state = round;
  for (int which = 0; which < 3; which++)
    for (int at = 0; at < OPERAND_BYTES; at += 4) {
      state = state * 6364136223846793005u + 1442695040888963407u;
      uint32_t word = state >> 32;
      float small = (int)(word % 9) - 3.5f;
      if (round % 4 == 1) memcpy(&word, &small, 4);
      if (round % 4 == 2) word &= at % 8 ? 0 : 0x23;
      memcpy(&operands[which][at], &word, 4);
    }
  if (round % 8 == 5) memcpy(operands[1], operands[0], OPERAND_BYTES);
  if (round == 3) memset(operands[1], 0, OPERAND_BYTES);
}

static __attribute__((noinline)) uint32_t mix(uint32_t hash, const void *bytes, size_t size) {
  for (size_t at = 0; at < size; at++) hash = (hash ^ ((const unsigned char *)bytes)[at]) * 16777619;
  return hash;
}

static __attribute__((noinline)) void show(const char *text, uint32_t (*step)(uint32_t)) {
  uint32_t hash = 0;
  for (int round = 0; round < ROUNDS; round++) fill(round), hash = step(hash);
  printf("%s %08x\n", text, hash);
}

#define A(type) (*(type *)operands[0])
#define B(type) (*(type *)operands[1])
#define C(type) (*(type *)operands[2])
#define JOIN(left, right) left##right
#define CASE(number, text, type, ...)                                                  \
  static uint32_t JOIN(step, number)(uint32_t hash) {                                  \
    __attribute__((unused)) type a = A(type), b = B(type), c = C(type);                \
    __auto_type result = __VA_ARGS__;                                                  \
    return mix(hash, &result, sizeof result);                                          \
  }                                                                                    \
  static __attribute__((constructor)) void JOIN(run, number)(void) { show(text, JOIN(step, number)); }
#define SHOW(type, ...) CASE(__COUNTER__, #__VA_ARGS__, type, __VA_ARGS__)

int main(void) { return 0; }
