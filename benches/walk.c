/* Times one frame of a stack walk: through cairn-runtime with every root updated, and through the bare unwinder. */
#include <cairn_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unwind.h>

enum { ROUNDS = 2000 };

static cairn_maps *maps;
static cairn_stack_base *base;

static void *stay(void *object, void *context) { return (void)context, object; }

static bool count_frame(cairn_frame *frame, void *frames) { return (void)frame, ++*(unsigned *)frames; }

static bool update_frame(cairn_frame *frame, void *frames) {
  return count_frame(frame, frames) && cairn_frame_update_roots(frame, stay, NULL) == CAIRN_OK;
}

static _Unwind_Reason_Code count_context(struct _Unwind_Context *context, void *frames) {
  return (void)context, ++*(unsigned *)frames, _URC_NO_REASON;
}

static void walk(unsigned *frames) { cairn_walk(maps, base, count_frame, frames); }
static void walk_and_update(unsigned *frames) { cairn_walk(maps, base, update_frame, frames); }
static void unwind(unsigned *frames) { _Unwind_Backtrace(count_context, frames); }

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

/* The best of many rounds, so that other load on the machine doesn't count. */
static double per_frame(void (*method)(unsigned *)) {
  double best = 1e18;
  for (unsigned round = 0; round < ROUNDS; round++) {
    unsigned frames = 0;
    double start = nanoseconds();
    method(&frames);
    double time = (nanoseconds() - start) / frames;
    if (time < best) best = time;
  }
  return best;
}

void innermost(void) { printf("%f %f %f\n", per_frame(walk), per_frame(walk_and_update), per_frame(unwind)); }

void outermost(void *first, void *second);

int main(void) {
  cairn_stack_base marker = {0};
  base = &marker;
  if (!(maps = cairn_maps_of_executable())) abort();
  outermost(&maps, &base);
}
