// Compiles a module through the C interface: client TRIPLE INPUT OUTPUT.
#include <cairn.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

int main(int argc, char **argv) {
  if (argc != 4)
    errx(1, "usage: client TRIPLE INPUT OUTPUT");
  struct stat status;
  int input = open(argv[2], O_RDONLY);
  if (input < 0 || fstat(input, &status) != 0)
    err(1, "%s", argv[2]);
  void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, input, 0);
  if (bytes == MAP_FAILED)
    err(1, "%s", argv[2]);

  cairn_options options = {.triple = argv[1]};
  cairn_object *object;
  cairn_error *error = cairn_compile_object(bytes, status.st_size, &options, &object);
  if (error)
    errx(1, "%s", cairn_error_message(error));

  FILE *output = fopen(argv[3], "wb");
  if (!output || fwrite(cairn_object_bytes(object), cairn_object_size(object), 1, output) != 1 || fclose(output) != 0)
    err(1, "%s", argv[3]);
  cairn_object_free(object);
}
