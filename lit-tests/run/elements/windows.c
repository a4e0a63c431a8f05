// Graphs as steps, windows in a chain, and which overlaps of an output a launch allows.
// RUN: %clang -O2 -fopenmp -fsanitize=address %s -o %t && %t
// RUN: %clang -O0 -x c++ %s -o %t && %t
// RUN: not --crash %t same 2>&1 | FileCheck %s
// RUN: not --crash %t one column shared 2>&1 | FileCheck %s
// CHECK: kerf: cannot launch 'blur': an output overlaps an input that a window looks at
#include <assert.h>
#include <kerf.h>
#include <string.h>

static int across(const int w[3]) { return w[0] + 2 * w[1] + 3 * w[2]; }
static int down(const int w[3][1]) { return w[0][0] - w[2][0]; }
static int mix(int a, int b) { return a + 5 * b; }
static void add(long *sum, int v) { *sum += v; }
KERF_KERNEL(int, across, KERF_WINDOW(int, 3, KERF_WRAP));
KERF_KERNEL(int, down, KERF_WINDOW(int, 1, 3, KERF_ZERO));
KERF_KERNEL(int, mix, int, int);
KERF_REDUCTION(long, total, KERF_ACCUMULATOR(add, int));
KERF_FUSE(blur, across, down);
KERF_FUSE(blurred_total, blur, total);
KERF_GRAPH(inner, KERF_INPUT(int, a), KERF_INPUT(int, b), KERF_STEP(soft, blur, a), KERF_STEP(out, mix, soft, b),
           KERF_OUTPUT(out, soft));
KERF_GRAPH(outer, KERF_INPUT(int, a), KERF_INPUT(int, b), KERF_STEP((out, soft), inner, a, b),
           KERF_STEP(sum, total, soft), KERF_OUTPUT(sum, out));

enum { W = 77, H = 9 };
static int image[H][2 * W], soft[H][W], other[H][W];

static int row_sum(int x, int y) {
  return y < 0 || y >= H ? 0 : image[y][(x + W - 1) % W] + 2 * image[y][x] + 3 * image[y][(x + 1) % W];
}

int main(int argc, char **argv) {
  long wanted = 0, sum;
  for (int i = 0; i < W * H; ++i)
    image[i / W][i % W] = rand() % 1000, other[i / W][i % W] = i;
  for (int i = 0; i < W * H; ++i)
    wanted += soft[i / W][i % W] = row_sum(i % W, i / W - 1) - row_sum(i % W, i / W + 1);

  // The two halves of one image share no byte.
  kerf_range halves = kerf_2d(W, H);
  halves.in[0].row = halves.out.row = sizeof image[0];
  kerf_map(blur, halves, &image[0][argc == 1 ? W : argc == 2 ? 0 : W - 1], image[0]);
  for (int y = 0; y < H; ++y)
    assert(memcmp(&image[y][W], soft[y], sizeof soft[y]) == 0);

  kerf_reduce(blurred_total, halves, &sum, image[0]);
  assert(sum == wanted);

  // No window looks at `other`, so it may be an output.
  kerf_map(outer, halves, &sum, other[0], image[0], other[0]);
  assert(sum == wanted);
  for (int i = 0; i < W * H; ++i)
    assert(other[i / W][i % W] == soft[i / W][i % W] + 5 * i);
}
