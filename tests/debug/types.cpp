// What C++ has beyond C, with a variable of each kind in scope at the call to `stop`.

namespace shapes {
struct Base {
    virtual int sides() const { return 0; }
    int tag = 1;
};
struct Left : virtual Base {
    int left = 2;
};
class Square : public Left {
    int sides() const override { return 4; }
    unsigned small : 3 = 5;

public:
    static constexpr int corners = 4;
};
int count = 6;
} // namespace shapes

template <typename T, int N> struct Row {
    T cells[N];
};
struct Pair {
    long first, second;
};

using namespace shapes;
namespace alias = shapes;
thread_local int own = 7;
volatile long seed = 8;
volatile __int128 huge = (__int128)8 << 64 | 9;

__attribute__((noinline)) void stop(Base *base, Row<short, 2> &row) {
    seed = base->sides() + row.cells[1] + own++ + count++;
}

__attribute__((noinline)) long forgets(long gone) {
    Square square;
    Row<short, 2> row = {{9, 10}};
    Pair pair = {seed, seed};
    __int128 wide = huge;
    seed = gone;
    volatile long *global = &seed;
    stop(&square, row);
    seed = pair.first;
    huge = wide;
    return *global;
}

int main() {
    return forgets(11) == 0;
}
