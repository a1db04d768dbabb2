/* The C interface of cairn. Generated from src/lib.rs by cbindgen; don't edit it.
 *
 * A function that can fail returns null, or else an error that the caller frees; its results are then unchanged.
 * Pointers must be valid and strings must end in zero. A null one is an error unless it is said to be allowed. */

#ifndef CAIRN_H
#define CAIRN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Numbered as in LLVM's stack maps.
typedef enum cairn_location_kind {
  // The value is in the register.
  CAIRN_REGISTER = 1,
  // The value is the register plus the offset.
  CAIRN_DIRECT,
  // The value is in memory, at the register plus the offset.
  CAIRN_INDIRECT,
  // The value is the offset.
  CAIRN_CONSTANT,
} cairn_location_kind;

// A compiled module. It may outlive its JIT.
typedef struct cairn_code cairn_code;

// What went wrong.
typedef struct cairn_error cairn_error;

// Compiles into this process's memory. Any number of threads may use it at once.
typedef struct cairn_jit cairn_jit;

// The bytes of an object file.
typedef struct cairn_object cairn_object;

// Zero is the default of each field, and a null pointer to this is all the defaults.
typedef struct cairn_options {
  // By default the module's, or else the host's.
  const char *triple;
  // The processor, for functions that name none.
  const char *cpu;
  // Such as "+popcnt,-fma".
  const char *features;
  // Registers that no function allocates, with commas between them.
  const char *pinned_registers;
  // Leaves the optional passes out.
  bool unoptimised;
  // Lets references stay in callee-saved registers at a safepoint.
  bool roots_in_registers;
  // Gives an object compact stack maps, in place of LLVM's.
  bool compact_stack_maps;
  // Checks each function after every pass.
  bool verify;
  // Shows a JIT's code to gdb, with any debug information.
  bool gdb;
  // Keeps a JIT's code in pages that a child of `fork` doesn't share, at some cost in time.
  bool private_code;
} cairn_options;

// A patchpoint, a stack map's shadow or a safepoint that has bytes to patch.
typedef struct cairn_site {
  size_t address;
  size_t size;
  size_t value_count;
} cairn_site;

// Where a live value is.
typedef struct cairn_location {
  enum cairn_location_kind kind;
  uint16_t dwarf_register;
  uint16_t size;
  int64_t offset;
} cairn_location;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The message lasts as long as the error.
const char *cairn_error_message(const struct cairn_error *error);

// Null is allowed, as in each function that frees.
void cairn_error_free(struct cairn_error *_error);

// Compiles LLVM text or bitcode to an ELF object.
struct cairn_error *cairn_compile_object(const void *input,
                                         size_t size,
                                         const struct cairn_options *options,
                                         struct cairn_object **object);

// The bytes last as long as the object.
const uint8_t *cairn_object_bytes(const struct cairn_object *object);

size_t cairn_object_size(const struct cairn_object *object);

void cairn_object_free(struct cairn_object *_object);

struct cairn_error *cairn_jit_new(const struct cairn_options *options, struct cairn_jit **jit);

void cairn_jit_free(struct cairn_jit *_jit);

// Gives a name an address. Modules that call the name go there from now on, even while they run.
struct cairn_error *cairn_jit_define(const struct cairn_jit *jit, const char *name, size_t address);

// Sets the function that is asked for each import that has no address yet, and gives zero if it has none either. It is
// called on whichever thread is compiling, and may use the JIT.
struct cairn_error *cairn_jit_set_resolver(const struct cairn_jit *jit,
                                           size_t (*resolve)(const char *name, void *context),
                                           void *context);

// Compiles LLVM text or bitcode into memory. Nothing in it runs. Its definitions replace those of the same names.
struct cairn_error *cairn_jit_compile(const struct cairn_jit *jit,
                                      const void *input,
                                      size_t size,
                                      struct cairn_code **code);

// Calls `read` with the `cairn_maps` of all the JIT's code, for the functions of `cairn_runtime.h`. It may free
// code, but compiling any that has maps is an error.
struct cairn_error *cairn_jit_with_maps(const struct cairn_jit *jit,
                                        void (*read)(const void *maps, void *context),
                                        void *context);

// No thread may be running the code, or have a frame of it on its stack.
void cairn_code_free(struct cairn_code *_code);

// Finds a function or variable that the module exports.
struct cairn_error *cairn_code_address(const struct cairn_code *code,
                                       const char *name,
                                       size_t *address);

// Finds the site with this id.
struct cairn_error *cairn_code_site(const struct cairn_code *code,
                                    uint64_t id,
                                    struct cairn_site *site);

// Says where one of a site's live values is, at the site's first byte.
struct cairn_error *cairn_site_value(const struct cairn_code *code,
                                     uint64_t id,
                                     size_t index,
                                     struct cairn_location *location);

// Makes a site call `target`. No other thread may be running the site's own bytes.
struct cairn_error *cairn_site_call(const struct cairn_code *code, uint64_t id, size_t target);

// Makes a site jump to `target`. No other thread may be running the site's own bytes.
struct cairn_error *cairn_site_jump(const struct cairn_code *code, uint64_t id, size_t target);

// Fills a site with machine code, and nops after it. No thread may be running the site, or be in a call from it.
struct cairn_error *cairn_site_write(const struct cairn_code *code,
                                     uint64_t id,
                                     const void *instructions,
                                     size_t size);

// Changes where a site's patched call or jump leads. Other threads may be running it.
struct cairn_error *cairn_site_retarget(const struct cairn_code *code, uint64_t id, size_t target);

// Puts a site's first bytes back. No other thread may be running them.
struct cairn_error *cairn_site_restore(const struct cairn_code *code, uint64_t id);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CAIRN_H */
