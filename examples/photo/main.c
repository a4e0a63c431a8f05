// Develops a photo and then filters it, each both stage by stage and fused, and compares the two.
//   photo OUTPUT.png [PICTURE]
#include "filters.h"

#include "picture.h"

#include <omp.h>
#include <string.h>

// What the unfused pipelines keep between their stages.
static colour *colours;
static float *grey, *soft, *spare;

static void develop_unfused(kerf_range all, rgba *out, const rgba *in) {
  look k = warm_look(all.x, all.y);
  kerf_map(unpack, all, colours, in);
  kerf_map_with(balance, &k, all, colours, colours);
  kerf_map_with(saturate, &k, all, colours, colours);
  kerf_map_with(stretch, &k, all, colours, colours);
  kerf_map_with(vignette, &k, all, colours, colours);
  kerf_map(pack, all, out, colours);
}

static void develop_fused(kerf_range all, rgba *out, const rgba *in) {
  look k = warm_look(all.x, all.y);
  kerf_map_with(develop, &k, all, out, in);
}

static void finish_unfused(kerf_range all, rgba *out, const rgba *in) {
  kerf_map(denoise, all, colours, in);
  kerf_map(luma_of, all, grey, colours);
  kerf_map(across, all, spare, grey);
  kerf_map(down, all, soft, spare);
  kerf_map(sharpen, all, colours, colours, grey, soft);
  kerf_map(sobel, all, spare, soft);
  kerf_map(ink, all, out, colours, spare);
}

static void finish_fused(kerf_range all, rgba *out, const rgba *in) { kerf_map(finish, all, out, in); }

typedef void pipeline(kerf_range all, rgba *out, const rgba *in);

static picture compare(const char *title, pipeline *unfused, pipeline *fused, picture in) {
  picture staged = new_picture(in.width, in.height), out = new_picture(in.width, in.height);
  double staged_time = 1e9, fused_time = 1e9;
  for (int run = 0; run < 5; ++run) {
    double start = omp_get_wtime();
    unfused(kerf_2d(in.width, in.height), staged.pixels, in.pixels);
    double middle = omp_get_wtime();
    fused(kerf_2d(in.width, in.height), out.pixels, in.pixels);
    fused_time = fmin(fused_time, omp_get_wtime() - middle);
    staged_time = fmin(staged_time, middle - start);
  }
  if (memcmp(staged.pixels, out.pixels, pixel_count(in) * sizeof(rgba)) != 0)
    fputs("the fused and unfused results differ\n", stderr), exit(1);
  printf("%s; fused and unfused results are identical\n", title);
  printf("  unfused  %8.2f ms\n  fused    %8.2f ms  (%.1fx)\n", 1e3 * staged_time, 1e3 * fused_time,
         staged_time / fused_time);
  free(staged.pixels);
  return out;
}

int main(int argc, char **argv) {
  if (argc < 2 || argc > 3)
    return fputs("usage: photo OUTPUT.png [PICTURE]\n", stderr), 2;
  picture in = read_picture(argc == 3 ? argv[2] : "");
  colours = allocate(pixel_count(in), sizeof(colour));
  grey = allocate(3 * pixel_count(in), sizeof(float)), soft = grey + pixel_count(in), spare = soft + pixel_count(in);

  printf("%d x %d pixels, %d threads\n", in.width, in.height, omp_get_max_threads());
  picture developed = compare("colour, in 6 stages", develop_unfused, develop_fused, in);
  picture finished = compare("denoise, sharpen and edges, in 7 stages", finish_unfused, finish_fused, developed);

  levels histogram;
  kerf_reduce(brightness, kerf_2d(in.width, in.height), &histogram, finished.pixels);
  print_levels(&histogram);
  write_picture(argv[1], finished);
}
