// Develops a photo twice, stage by stage and fused, and compares the two.
//   photo OUTPUT.png [PICTURE]
#include "kernels.h"

#include "picture.h"

#include <omp.h>
#include <string.h>

static void develop_unfused(picture out, picture in, const look *k, colour *between) {
  kerf_range all = kerf_2d(in.width, in.height);
  kerf_map(unpack, all, between, in.pixels);
  kerf_map_with(balance, k, all, between, between);
  kerf_map_with(saturate, k, all, between, between);
  kerf_map_with(stretch, k, all, between, between);
  kerf_map_with(vignette, k, all, between, between);
  kerf_map(pack, all, out.pixels, between);
}

int main(int argc, char **argv) {
  if (argc < 2 || argc > 3)
    return fputs("usage: photo OUTPUT.png [PICTURE]\n", stderr), 2;
  picture in = read_picture(argc == 3 ? argv[2] : "");
  picture staged = new_picture(in.width, in.height), fused = new_picture(in.width, in.height);
  colour *between = allocate(pixel_count(in), sizeof(colour));
  kerf_range all = kerf_2d(in.width, in.height);
  look k = warm_look(in.width, in.height);

  double staged_time = 1e9, fused_time = 1e9;
  for (int run = 0; run < 5; ++run) {
    double start = omp_get_wtime();
    develop_unfused(staged, in, &k, between);
    double middle = omp_get_wtime();
    kerf_map_with(develop, &k, all, fused.pixels, in.pixels);
    fused_time = fmin(fused_time, omp_get_wtime() - middle);
    staged_time = fmin(staged_time, middle - start);
  }
  if (memcmp(staged.pixels, fused.pixels, pixel_count(in) * sizeof(rgba)) != 0)
    return fputs("the fused and unfused results differ\n", stderr), 1;

  levels histogram;
  kerf_reduce(brightness, all, &histogram, fused.pixels);

  printf("%d x %d pixels, 6 stages, %d threads; fused and unfused results are identical\n", in.width, in.height,
         omp_get_max_threads());
  printf("unfused  %8.2f ms\nfused    %8.2f ms  (%.1fx)\n", 1e3 * staged_time, 1e3 * fused_time,
         staged_time / fused_time);
  print_levels(&histogram);
  write_picture(argv[1], fused);
}
