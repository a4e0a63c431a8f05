// Runs each kernel both ways. Every array ends, or starts, at a page that cannot be touched.
#define DRIVER
#include "cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static entry entries[2][1000];
static int counts[2];

void add_entry(int is_plain, entry each) { entries[is_plain][counts[is_plain]++] = each; }

enum { ROOM = 1 << 16, TABLE = 100 };

static void *fenced(size_t bytes, int at_end) {
  char *start = (char *)mmap(NULL, 3 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + ROOM;
  mprotect(start, ROOM, PROT_READ | PROT_WRITE);
  return at_end ? start + ROOM - bytes : start;
}

static void fill(uint32_t *words, size_t count, unsigned seed) {
  srand(seed);
  for (size_t i = 0; i < count; ++i)
    words[i] = rand() % 3 ? rand() % 120 : 2u * rand();
}

int main(void) {
  static const size_t shapes[][3] = {{0, 1, 0},   {1, 1, 1},     {7, 3, 9},    {32, 2, 32},
                                     {67, 3, 70}, {130, 1, 130}, {601, 2, 640}};
  int wrong = 0;
  for (size_t shape = 0; shape < sizeof shapes / sizeof *shapes; ++shape) {
    size_t width = shapes[shape][0], height = shapes[shape][1], pitch = shapes[shape][2];
    size_t count = (height - 1) * pitch + width;
    uint32_t *a = fenced(4 * count, 1), *table = fenced(4 * TABLE, shape % 2), *outputs[2];
    float *f = fenced(4 * count, 1);
    fill(a, count, 1), fill(table, TABLE, 2);
    for (size_t i = 0; i < count; ++i)
      f[i] = rand() % 160 / 8.0f;
    for (int side = 0; side < 2; ++side)
      outputs[side] = fenced(4 * count, 1);

    for (int which = 0; which < counts[0]; ++which)
      for (int is_in_place = 0; is_in_place < 2; ++is_in_place) {
        results found[2] = {0};
        for (int side = 0; side < 2; ++side) {
          uint32_t *out = outputs[side];
          parameters p = {table, table, NULL, count < TABLE ? table : out, TABLE, 4, 0};
          fill(out, count, 3);
          entries[side][which].map(&p, width, height, pitch, out, is_in_place ? out : a, f);
          entries[side][which].reduce(&p, width, height, pitch, &found[side], a, f);
        }
        int is_map_wrong = memcmp(outputs[0], outputs[1], 4 * count) != 0;
        if (is_map_wrong || memcmp(&found[0], &found[1], sizeof *found) != 0) {
          printf("%s: a %s is wrong on %zu x %zu\n", entries[0][which].name, is_map_wrong ? "map" : "reduction", width,
                 height);
          wrong = 1;
        }
      }
  }
  return wrong;
}
