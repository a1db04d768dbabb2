/* A copying collector on cairn-runtime that moves every object at every allocation, and poisons what it leaves. */
#include <cairn_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(2)))

typedef struct Cell {
  struct Cell *next;
  int64_t value;
  struct Cell *moved_to;
} Cell;

enum { SPACES = 3, CELLS = 4096, INSPECTED_ID = 77 };

static Cell spaces[SPACES][CELLS];
static Cell *from_space, *to_space = spaces[0], *free_cell = spaces[0];
static unsigned collections, deepest_walk, heap_calls;
static cairn_maps *maps;
static cairn_stack_base *base;

/* Linked with --wrap, to count the runtime's allocations. */
void *__real_malloc(size_t);
void *__wrap_malloc(size_t size) { return heap_calls++, __real_malloc(size); }

static void *relocate(void *object, void *context) {
  Cell *cell = object;
  CHECK(context == &from_space && cell >= from_space && cell < from_space + CELLS);
  if (!cell->moved_to) {
    *free_cell = *cell;
    cell->moved_to = free_cell;
    free_cell += 1 + collections % 2; /* so that objects move by unequal distances */
  }
  return cell->moved_to;
}

static bool update_frame(cairn_frame *frame, void *depth) {
  ++*(unsigned *)depth;
  CHECK(cairn_frame_update_roots(frame, relocate, &from_space) == CAIRN_OK);
  return true;
}

static void collect(void) {
  from_space = to_space;
  free_cell = to_space = memset(spaces[++collections % SPACES], 0, sizeof spaces[0]);
  unsigned depth = 0, heap_calls_before = heap_calls;
  CHECK(cairn_walk(maps, base, update_frame, &depth) == CAIRN_OK);
  CHECK(heap_calls == heap_calls_before);
  if (depth > deepest_walk) deepest_walk = depth;
  for (Cell *cell = to_space; cell < free_cell; cell++)
    if (cell->next) cell->next = relocate(cell->next, &from_space);
  memset(from_space, 0xdb, sizeof spaces[0]);
}

Cell *allocate(int64_t value) {
  collect();
  free_cell->value = value;
  return free_cell++;
}

/* Puts a native frame, with its own saved registers, between compiled ones. */
__attribute__((noinline)) int64_t through_native(int64_t (*function)(int64_t), int64_t argument) {
  __builtin_unwind_init();
  volatile int64_t result = function(argument);
  return result;
}

typedef struct {
  unsigned count;
  uint64_t words[4];
} State;

static void keep_value(const void *bytes, size_t size, void *context) {
  State *state = context;
  CHECK(state->count < 4);
  memcpy(&state->words[state->count++], bytes, size < 8 ? size : 8);
}

static bool read_innermost(cairn_frame *frame, void *state) {
  cairn_statepoint statepoint = cairn_frame_statepoint(frame);
  CHECK(statepoint.id == INSPECTED_ID && statepoint.value_count == 4);
  CHECK(cairn_frame_visit_values(frame, keep_value, state) == CAIRN_OK);
  return false;
}

/* Collects, and then prints the caller's deopt state. */
void inspect(void) {
  cairn_statepoint statepoint;
  char *return_address = __builtin_return_address(0);
  CHECK(cairn_find_statepoint(maps, return_address, &statepoint) == CAIRN_OK);
  CHECK(statepoint.function + statepoint.offset == (uintptr_t)return_address);
  CHECK(cairn_find_statepoint(maps, return_address + 1, &statepoint) == CAIRN_NOT_FOUND);
  collect();
  State state = {0};
  CHECK(cairn_walk(maps, base, read_innermost, &state) == CAIRN_OK);
  double number;
  memcpy(&number, &state.words[2], sizeof number);
  printf("deopt %d %ld %.1f %ld\n", (int32_t)state.words[0], state.words[1], number, ((Cell *)state.words[3])->value);
}

static void *stay(void *object, void *context) { return (void)context, object; }

static void read_value(const void *bytes, size_t size, void *sum) {
  for (size_t index = 0; index < size; index++) *(volatile unsigned *)sum += ((const uint8_t *)bytes)[index];
}

static bool touch_frame(cairn_frame *frame, void *failed) {
  unsigned sum = 0;
  *(bool *)failed |= cairn_frame_update_roots(frame, stay, NULL) || cairn_frame_visit_values(frame, read_value, &sum);
  return true;
}

/* Walks with each byte of a section changed in turn. Returns how often that was noticed; it must never crash. */
static unsigned damage_section(const char *section_start, const char *section_end) {
  uint8_t *start = (uint8_t *)section_start, *end = (uint8_t *)section_end;
  if (!start) return 0;
  uint8_t *page = start - (uintptr_t)start % sysconf(_SC_PAGESIZE);
  CHECK(mprotect(page, end - page, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
  unsigned noticed = 0;
  for (uint8_t *byte = start; byte < end; byte++)
    for (unsigned bit = 0; bit < 8; bit++) {
      *byte ^= 1 << bit;
      bool failed = false;
      cairn_maps *fresh = cairn_maps_new(); /* `maps` remembers what it has read */
      noticed += cairn_maps_add_linked(fresh) || cairn_walk(fresh, base, touch_frame, &failed) || failed;
      cairn_maps_free(fresh);
      *byte ^= 1 << bit;
    }
  return noticed;
}

void damage_tables(void) {
  unsigned noticed = damage_section(__start_cairn_stackmaps, __stop_cairn_stackmaps) +
                     damage_section(__start_cairn_stackmaps_data, __stop_cairn_stackmaps_data);
  CHECK(noticed || !__start_cairn_stackmaps);
}

void run(void);

static bool count_frame(cairn_frame *frame, void *depth) { return (void)frame, ++*(unsigned *)depth; }

int main(int argc, char **argv) {
  if (argc > 1 && !strcmp(argv[1], "linked")) {
    maps = cairn_maps_new();
    CHECK(cairn_maps_add_linked(maps) == CAIRN_OK);
  } else {
    CHECK(maps = cairn_maps_of_executable());
  }
  CHECK(heap_calls > 0);
  cairn_stack_base marker = {0};
  base = &marker;
  run();
  printf("deepest walk %u\n", deepest_walk);

  unsigned depth = 0;
  CHECK(cairn_walk(maps, base, count_frame, &depth) == CAIRN_OK && depth == 0);
  cairn_maps_free(maps);
}
