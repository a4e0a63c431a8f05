// Develops a photo on an NVIDIA GPU, and compares the result with the CPU's.
//   photo-gpu OUTPUT.png [PICTURE]
#include "kernels.h"

#include "picture.h"

#include <string.h>

static void check(cudaError_t error) {
  if (error != cudaSuccess) {
    fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
    exit(1);
  }
}

// Returns the best of a few runs, in milliseconds.
template <class Launch> static float best_time(Launch launch) {
  cudaEvent_t start, end;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  float best = INFINITY, time;
  for (int attempt = 0; attempt < 5; ++attempt) {
    check(cudaEventRecord(start));
    check(launch());
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    check(cudaEventElapsedTime(&time, start, end));
    best = fminf(best, time);
  }
  return best;
}

int main(int argc, char **argv) {
  if (argc < 2 || argc > 3)
    return fputs("usage: photo-gpu OUTPUT.png [PICTURE]\n", stderr), 2;
  cudaDeviceProp card;
  check(cudaGetDeviceProperties(&card, 0));

  picture in = read_picture(argc == 3 ? argv[2] : ""), expected = new_picture(in.width, in.height);
  size_t bytes = pixel_count(in) * sizeof(rgba);
  rgba *source, *developed;
  levels *histogram, expected_histogram;
  check(cudaMallocManaged(&source, bytes));
  check(cudaMallocManaged(&developed, bytes));
  check(cudaMallocManaged(&histogram, sizeof *histogram));
  memcpy(source, in.pixels, bytes);

  look k = warm_look(in.width, in.height);
  kerf_range all = kerf_2d(in.width, in.height);
  float map_time = best_time([&] { return kerf_map_with_on(0, develop, &k, all, developed, source); });
  float reduce_time = best_time([&] { return kerf_reduce_on(0, brightness, all, histogram, developed); });

  kerf_map_with(develop, &k, all, expected.pixels, in.pixels);
  kerf_reduce(brightness, all, &expected_histogram, expected.pixels);
  if (memcmp(developed, expected.pixels, bytes) != 0 || memcmp(histogram, &expected_histogram, sizeof *histogram) != 0)
    return fputs("the GPU's and the CPU's results differ\n", stderr), 1;

  printf("%d x %d pixels on %s; the results are identical to the CPU's\n", in.width, in.height, card.name);
  printf("6 stages   %6.3f ms\nhistogram  %6.3f ms\n", map_time, reduce_time);
  print_levels(histogram);
  write_picture(argv[1], picture{in.width, in.height, developed});
}
