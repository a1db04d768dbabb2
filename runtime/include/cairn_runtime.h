/* Reads cairn's stack maps and walks frames. Link with libcairn_runtime.a; docs/runtime.md has an example.
 *
 * No pointer may be null unless its function says so. Callbacks must return: no longjmp or exception may leave one.
 * Any number of threads may look up and walk through one cairn_maps while none adds to it. */
#ifndef CAIRN_RUNTIME_H
#define CAIRN_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  CAIRN_OK,
  CAIRN_NOT_FOUND,
  CAIRN_DAMAGED_TABLE,
  CAIRN_UNKNOWN_VERSION,
  CAIRN_BASE_NOT_REACHED
} cairn_status;

/* A sentence for a status, in static storage. */
const char *cairn_status_message(cairn_status status);

/* The tables of a process. */
typedef struct cairn_maps cairn_maps;

/* No tables yet. */
cairn_maps *cairn_maps_new(void);
/* The running executable's tables, in either format, found through /proc/self/exe. Null if they cannot be read. */
cairn_maps *cairn_maps_of_executable(void);
/* Accepts null. */
void cairn_maps_free(cairn_maps *maps);

/* Add loaded sections, which must outlive `maps`. The bounds of an empty section may be null. */
cairn_status cairn_maps_add_compact(cairn_maps *maps, const void *index_start, const void *index_end,
                                    const void *data_start, const void *data_end);
cairn_status cairn_maps_add_version3(cairn_maps *maps, const void *start, const void *end);

/* The linker defines these if there is a compact table. */
extern const char __start_cairn_stackmaps[] __attribute__((weak, visibility("hidden")));
extern const char __stop_cairn_stackmaps[] __attribute__((weak, visibility("hidden")));
extern const char __start_cairn_stackmaps_data[] __attribute__((weak, visibility("hidden")));
extern const char __stop_cairn_stackmaps_data[] __attribute__((weak, visibility("hidden")));

/* Adds the compact table of the executable or shared library that this call is linked into. It reads no file. */
static inline cairn_status cairn_maps_add_linked(cairn_maps *maps) {
  return cairn_maps_add_compact(maps, __start_cairn_stackmaps, __stop_cairn_stackmaps, __start_cairn_stackmaps_data,
                                __stop_cairn_stackmaps_data);
}

typedef struct {
  uint64_t id;
  uint64_t function; /* its address */
  uint32_t offset;   /* of the return address from the function */
  uint32_t calling_convention;
  uint32_t flags;
  uint32_t value_count; /* in the deopt state */
} cairn_statepoint;

cairn_status cairn_find_statepoint(const cairn_maps *maps, const void *return_address, cairn_statepoint *statepoint);

/* Marks, by its own address, how far out a thread's compiled frames can be. Make it a local variable, `= {0}`, of
 * the function that calls compiled code. That function must not use alloca or variable-length arrays. */
typedef struct {
  uintptr_t opaque[2];
} cairn_stack_base;

/* A frame that stands at a statepoint. It is valid until the visitor returns. */
typedef struct cairn_frame cairn_frame;

/* Visits the calling thread's frames, innermost first, until `visit` returns false or `base` is reached.
 * It allocates nothing. Native frames on the way need unwind tables. */
cairn_status cairn_walk(const cairn_maps *maps, cairn_stack_base *base,
                        bool (*visit)(cairn_frame *frame, void *context), void *context);

cairn_statepoint cairn_frame_statepoint(const cairn_frame *frame);
void *cairn_frame_stack_pointer(const cairn_frame *frame);

/* Calls `relocate` with the old address of each object that the frame refers to, and stores what it returns.
 * Derived pointers move with their bases. An object may be passed more than once. Null is not passed. */
cairn_status cairn_frame_update_roots(cairn_frame *frame, void *(*relocate)(void *object, void *context),
                                      void *context);

/* Visits the stack objects in an explicit gc-live bundle. */
cairn_status cairn_frame_visit_stack_objects(const cairn_frame *frame, void (*visit)(void *object, void *context),
                                             void *context);

/* Visits the deopt state in order. The bytes are little-endian and may be unaligned; only those of the value's type
 * count. A constant has 8 bytes whatever its type, and is sign-extended. */
cairn_status cairn_frame_visit_values(const cairn_frame *frame,
                                      void (*visit)(const void *bytes, size_t size, void *context), void *context);

#ifdef __cplusplus
}
#endif
#endif
