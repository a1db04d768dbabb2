// Keeps more values alive across a call than any target has preserved registers, and calls from an inlined function.

enum colour { RED = -1, GREEN = 5 };
struct shape {
    int sides : 3;
    enum colour colour;
    char name[2][4];
};
struct shape square = {3, GREEN, {"ab", "cd"}};

volatile long seed = 100;

__attribute__((noinline)) void stop(struct shape *shape) {
    seed += shape->sides; // line 14
}

static inline void inlined(int sides) {
    struct shape local = {sides, RED, {"x", "y"}};
    stop(&local); // line 19
}

#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11) F(12) F(13) F(14) F(15) F(16) F(17) F(18) F(19)
#define READ(N) long v##N = seed++;
#define WRITE(N) seed = v##N;

__attribute__((noinline)) int crowded(int rounds) {
    EACH(READ)
    int total = 0;
    for (int round = 0; round < rounds; round++) {
        inlined(round); // line 30
        total += seed;
    }
    EACH(WRITE)
    return total;
}

int main(void) {
    return crowded(seed - 97) == 0; // line 38
}
