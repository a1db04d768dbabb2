// C++20 generators and tasks, as clang's front end leaves them.
#include <coroutine>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

static long live_frames;
static std::size_t last_frame_size;

struct Counted {
  static void *operator new(std::size_t size) { return live_frames++, std::malloc(last_frame_size = size); }
  // Poisons the frame, so that a later use of it shows.
  static void operator delete(void *frame, std::size_t size) {
    for (std::size_t index = 0; index < size; index++) static_cast<volatile char *>(frame)[index] = 0x5a;
    live_frames--, std::free(frame);
  }
};

template <class Promise> struct Owner {
  std::coroutine_handle<Promise> handle;
  Owner(Promise &promise) : handle(std::coroutine_handle<Promise>::from_promise(promise)) {}
  Owner(Owner &&other) : handle(std::exchange(other.handle, nullptr)) {}
  ~Owner() {
    if (handle) handle.destroy();
  }
};

struct Generator {
  struct promise_type : Counted {
    std::string value;
    Generator get_return_object() { return {*this}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(std::string next) { return value = std::move(next), std::suspend_always{}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  Owner<promise_type> owner;
  bool next() { return owner.handle.resume(), !owner.handle.done(); }
  const char *value() { return owner.handle.promise().value.c_str(); }
};

struct [[clang::coro_await_elidable]] Task {
  struct promise_type : Counted {
    std::coroutine_handle<> waiter = std::noop_coroutine();
    std::exception_ptr error;
    long result = 0;
    struct Final : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().waiter;
      }
    };
    Task get_return_object() { return {*this}; }
    std::suspend_always initial_suspend() { return {}; }
    Final final_suspend() noexcept { return {}; }
    void return_value(long value) { result = value; }
    void unhandled_exception() { error = std::current_exception(); }
  };
  Owner<promise_type> owner;
  bool await_ready() { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> waiter) {
    return owner.handle.promise().waiter = waiter, owner.handle;
  }
  long await_resume() {
    if (auto error = owner.handle.promise().error) std::rethrow_exception(error);
    return owner.handle.promise().result;
  }
  long run() { return owner.handle.resume(), await_resume(); }
};

// Ends, and frees its frame, before its ramp converts the object that it returns.
struct Eager {
  struct Pending {
    std::string text;
    operator Eager() { return {text}; }
  };
  struct promise_type : Counted {
    Pending get_return_object() { return {"made before the body ran, and kept after"}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::string text;
};

struct Refuses : std::suspend_always {
  bool await_suspend(std::coroutine_handle<>) { return false; }
};

struct Noisy {
  ~Noisy() { std::puts("unwound"); }
};

Generator words(std::string word, int count) {
  Noisy noisy;
  for (int index = 0; index < count; index++) co_yield word + std::to_string(index);
  throw std::runtime_error("no more words");
}

Generator scoped_buffers() {
  {
    char first[4000] = "first";
    co_yield "start";
    co_yield first;
  }
  {
    char second[4000] = "second";
    co_yield "middle";
    co_yield second;
  }
  alignas(128) char aligned[8] = "aligned";
  co_yield "late";
  co_yield reinterpret_cast<std::uintptr_t>(aligned) % 128 ? "misaligned" : aligned;
}

struct Large {
  long words[8];
};

Task leaf(long number) {
  if (number < 0) throw std::runtime_error("negative");
  co_await Refuses{};
  co_return number;
}

Task sum(long count, Large extra) {
  long total = 0;
  for (long index = 0; index < count; index++) total += co_await leaf(index);
  try {
    co_await leaf(-1);
  } catch (const std::exception &error) {
    std::puts(error.what());
  }
  co_return total + extra.words[7];
}

Eager eager() {
  co_await Refuses{};
}

int main() {
  try {
    for (auto all = words("a word too long to be stored inline ", 2); all.next();) std::puts(all.value());
  } catch (const std::exception &error) {
    std::puts(error.what());
  }
  words("abandoned", 5).next();
  for (auto all = scoped_buffers(); all.next();) std::puts(all.value());
  std::puts(last_frame_size < 6000 ? "shared" : "not shared");
  std::printf("%ld\n", sum(1000000, {{0, 0, 0, 0, 0, 0, 0, 7}}).run());
  std::puts(eager().text.c_str());
  std::printf("%ld frames left\n", live_frames);
}
