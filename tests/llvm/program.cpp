// Gives the readers what clang really writes: exceptions, virtual calls, templates, atomics and debug information.
#include <atomic>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

struct Shape {
    virtual ~Shape() = default;
    virtual long double area() const = 0;
};

struct Square : Shape {
    float side = 2;
    long double area() const override { return side * side; }
};

thread_local std::map<std::string, int> counts;
std::atomic<long> total;

Shape *make() { return new Square; }

int tally(const std::vector<std::string> &words) {
    try {
        for (const auto &word : words) {
            if (__builtin_expect(word.empty(), 0)) throw std::runtime_error("empty");
            total += ++counts[word];
        }
    } catch (const std::exception &error) {
        return error.what()[0];
    }
    return 0;
}
