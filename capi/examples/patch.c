// Compiles a function into memory, calls it, reads its maps, patches it and frees it.
#include <cairn.h>
#include <cairn_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char program[] =
    "declare i64 @twice(i64)\n"
    "declare i64 @llvm.experimental.patchpoint.i64(i64, i32, ptr, i32, ...)\n"
    "define i64 @apply(i64 %n) {\n"
    "  %r = call i64 (i64, i32, ptr, i32, ...)\n"
    "         @llvm.experimental.patchpoint.i64(i64 1, i32 16, ptr @twice, i32 1, i64 %n, i64 77)\n"
    "  %s = call i64 @twice(i64 %r) \"statepoint-id\"=\"2\" [\"deopt\"(i64 %n)]\n"
    "  ret i64 %s\n"
    "}\n";

static cairn_jit *jit;

static void check(cairn_error *error) {
  if (error) {
    fprintf(stderr, "%s\n", cairn_error_message(error));
    exit(1);
  }
}

static void show_caller(const void *maps, void *return_address) {
  cairn_statepoint found;
  if (cairn_find_statepoint(maps, return_address, &found) == CAIRN_OK)
    printf("called from safepoint %d\n", (int)found.id);
}

static int64_t twice(int64_t n) {
  check(cairn_jit_with_maps(jit, show_caller, __builtin_return_address(0)));
  return 2 * n;
}

static int64_t negate(int64_t n) { return -n; }

static size_t resolve(const char *name, void *context) {
  (void)context;
  return strcmp(name, "twice") == 0 ? (size_t)twice : 0;
}

int main(void) {
  cairn_options options = {.verify = true};
  cairn_code *code;
  size_t address;
  check(cairn_jit_new(&options, &jit));
  check(cairn_jit_set_resolver(jit, resolve, NULL));
  check(cairn_jit_compile(jit, program, strlen(program), &code));
  check(cairn_code_address(code, "apply", &address));
  int64_t (*apply)(int64_t) = (int64_t (*)(int64_t))address;

  cairn_site site;
  cairn_location value;
  check(cairn_code_site(code, 1, &site));
  check(cairn_site_value(code, 1, 0, &value));
  printf("%zu bytes, %zu value, constant %d\n", site.size, site.value_count, (int)value.offset);

  check(cairn_site_call(code, 1, (size_t)negate));
  printf("patched: %d\n", (int)apply(5));
  check(cairn_site_restore(code, 1));
  printf("restored: %d\n", (int)apply(5));
  cairn_code_free(code);

  cairn_error *error = cairn_jit_compile(jit, "define", 6, &code);
  printf("%.18s\n", cairn_error_message(error));
  cairn_error_free(error);
  cairn_jit_free(jit);

  cairn_object *object;
  check(cairn_compile_object(program, strlen(program), NULL, &object));
  printf("%.3s object\n", (const char *)cairn_object_bytes(object) + 1);
  cairn_object_free(object);
}
