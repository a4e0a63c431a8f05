// Develops a photo on an NVIDIA GPU, and compares the result with the CPU's. Building it needs no CUDA toolkit.
//   photo-gpu KERNELS.ptx LAYOUT.json OUTPUT.png [PICTURE]
#include "kernels.h"

#include "driver.h"
#include "picture.h"

#include <cjson/cJSON.h>
#include <string.h>

// An entry point, with what the layout report says about launching it.
typedef struct {
  cuda_handle function;
  unsigned block_size, blocks;
  cuda_address scratch;
} entry;

static char *read_text(const char *path) {
  FILE *file = fopen(path, "r");
  char *text = NULL;
  size_t room = 0;
  if (!file || getdelim(&text, &room, '\0', file) < 0) {
    fprintf(stderr, "cannot read '%s'\n", path);
    exit(1);
  }
  fclose(file);
  return text;
}

static double number_in(const cJSON *object, const char *key) {
  return cJSON_GetNumberValue(cJSON_GetObjectItem(object, key));
}

static entry find_entry(cuda_handle module, const cJSON *layout, const char *name, size_t elements) {
  const cJSON *kernel;
  cJSON_ArrayForEach(kernel, cJSON_GetObjectItem(layout, "kernels")) {
    const cJSON *launch = cJSON_GetObjectItem(kernel, "launch");
    if (!launch || strcmp(cJSON_GetStringValue(cJSON_GetObjectItem(launch, "entry")), name) != 0)
      continue;
    double blocks = fmin(ceil(elements / number_in(launch, "elements_per_block")), number_in(launch, "max_blocks"));
    entry found = {NULL, number_in(launch, "block_size"), fmax(blocks, 1), zeroed(number_in(launch, "scratch_bytes"))};
    CUDA(cuModuleGetFunction, &found.function, module, name);
    return found;
  }
  fprintf(stderr, "the layout has no entry point '%s'\n", name);
  exit(1);
}

// Returns the best of a few runs, in milliseconds.
static float run(entry kernel, void **arguments) {
  cuda_handle start, end;
  CUDA(cuEventCreate, &start, 0);
  CUDA(cuEventCreate, &end, 0);
  float best = INFINITY, time;
  for (int attempt = 0; attempt < 5; ++attempt) {
    CUDA(cuEventRecord, start, NULL);
    CUDA(cuLaunchKernel, kernel.function, kernel.blocks, 1, 1, kernel.block_size, 1, 1, 0, NULL, arguments, NULL);
    CUDA(cuEventRecord, end, NULL);
    CUDA(cuEventSynchronize, end);
    CUDA(cuEventElapsedTime, &time, start, end);
    best = fminf(best, time);
  }
  return best;
}

int main(int argc, char **argv) {
  if (argc < 4 || argc > 5)
    return fputs("usage: photo-gpu KERNELS.ptx LAYOUT.json OUTPUT.png [PICTURE]\n", stderr), 2;
  const char *card = open_gpu();
  cuda_handle module;
  CUDA(cuModuleLoadData, &module, read_text(argv[1]));
  const cJSON *layout = cJSON_Parse(read_text(argv[2]));

  picture in = read_picture(argc == 5 ? argv[4] : ""), out = new_picture(in.width, in.height);
  size_t count = pixel_count(in), bytes = count * sizeof(rgba);
  cuda_address source = zeroed(bytes), developed = zeroed(bytes), counted = zeroed(sizeof(levels));
  CUDA(cuMemcpyHtoD_v2, source, in.pixels, bytes);

  // The arguments: the output or the result, the inputs, scratch memory, parameters, the size, two pitches per array.
  uint64_t x = in.width, y = in.height, z = 1, packed = 0;
  look k = warm_look(in.width, in.height);
  entry map = find_entry(module, layout, "develop", count), reduce = find_entry(module, layout, "brightness", count);
  float map_time = run(map, (void *[]){&developed, &source, &k, &x, &y, &z, &packed, &packed, &packed, &packed});
  float reduce_time = run(reduce, (void *[]){&counted, &developed, &reduce.scratch, &x, &y, &z, &packed, &packed});

  levels histogram, expected_histogram;
  CUDA(cuMemcpyDtoH_v2, out.pixels, developed, bytes);
  CUDA(cuMemcpyDtoH_v2, &histogram, counted, sizeof histogram);

  picture expected = new_picture(in.width, in.height);
  kerf_map_with(develop, &k, kerf_2d(x, y), expected.pixels, in.pixels);
  kerf_reduce(brightness, kerf_2d(x, y), &expected_histogram, expected.pixels);
  if (memcmp(out.pixels, expected.pixels, bytes) != 0 || memcmp(&histogram, &expected_histogram, sizeof histogram) != 0)
    return fputs("the GPU's and the CPU's results differ\n", stderr), 1;

  printf("%d x %d pixels on %s; the results are identical to the CPU's\n", in.width, in.height, card);
  printf("6 stages   %6.3f ms\nhistogram  %6.3f ms\n", map_time, reduce_time);
  print_levels(&histogram);
  write_picture(argv[3], out);
}
