// Runs each graph fused, as separate launches and as plain loops. Every array has exactly the bytes that it needs.
#include "cases.h"

#include <string.h>

static const settings given = {0x9e3779b9};
static uint64_t state;

static u32 below(u32 limit) { return ((state = state * 6364136223846793005u + 1442695040888963407u) >> 32) % limit; }

// Steps to the element that stands at `at`, one reflection or one turn at a time. Returns -1 for a zero.
static long beyond(border how, long at, long size) {
  while (at < 0 || at >= size) {
    if (how == ZERO)
      return -1;
    if (how == CLAMP || size == 1)
      return at < 0 ? 0 : size - 1;
    at = how == WRAP ? at + (at < 0 ? size : -size) : at < 0 ? -at : 2 * (size - 1) - at;
  }
  return at;
}

static size_t bytes_of(const value *of, const size_t *size) {
  return of->is_reduction ? of->size : of->size * size[0] * size[1] * size[2];
}

static void plain_step(const graph *g, int index, const size_t *size, char **packed) {
  static _Alignas(16) char windows[MOST][63 * 63 * 16];
  const value *step = &g->values[index];
  void *in[MOST];
  for (size_t i = 0; i < size[0] * size[1] * size[2]; ++i) {
    u32 place[3] = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
    for (int o = 0; o < step->operand_count; ++o) {
      operand read = step->operands[o];
      size_t element = g->values[read.value].size;
      char *to = in[o] = windows[o];
      for (long row = 0; row < read.height; ++row)
        for (long column = 0; column < read.width; ++column, to += element) {
          long x = beyond(read.border, place[0] + column - read.width / 2, size[0]);
          long y = beyond(read.border, place[1] + row - read.height / 2, size[1]);
          if (x < 0 || y < 0)
            memset(to, 0, element);
          else
            memcpy(to, packed[read.value] + ((place[2] * size[1] + y) * size[0] + x) * element, element);
        }
    }
    if (!step->operand_count)
      place[0] = below(UINT32_MAX);
    step->element(packed[index] + (step->is_reduction ? 0 : i * step->size), in, place, &given);
  }
}

// Makes random inputs, and fills in every value without gaps. The arrays start as zeros.
void run_plain(int which, const size_t *size, char **packed) {
  for (int index = 0; index < graphs[which]->value_count; ++index)
    plain_step(graphs[which], index, size, packed);
}

static void run_separately(const graph *g, kerf_range range, char **packed) {
  for (int index = g->input_count; index < g->value_count; ++index) {
    void *arrays[1 + MOST] = {packed[index]};
    for (int o = 0; o < g->values[index].operand_count; ++o)
      arrays[1 + o] = packed[g->values[index].operands[o].value];
    g->values[index].launch(range, arrays, &given);
  }
}

// A copy with gaps, which are filled with a pattern.
static char *spread(const value *of, const char *packed, const size_t *size, kerf_pitch pitch, size_t *bytes) {
  size_t row = of->is_reduction ? of->size : size[0] * of->size, rows = of->is_reduction ? 1 : size[1] * size[2];
  *bytes = (rows - 1) / size[1] * pitch.plane + (rows - 1) % size[1] * pitch.row + row;
  char *array = memset(malloc(*bytes), 0x5a, *bytes);
  for (size_t i = 0; packed && i < rows; ++i)
    memcpy(array + i / size[1] * pitch.plane + i % size[1] * pitch.row, packed + i * row, row);
  return array;
}

static const char *run_fused(const graph *g, kerf_range range, const size_t *size, char **expected) {
  void *arrays[2 * MOST];
  char *wanted[MOST];
  size_t bytes[2 * MOST];
  for (int i = 0, has_gaps = below(2); i < g->output_count + g->input_count; ++i) {
    int input = i - g->output_count, index = input < 0 ? g->outputs[i] : input;
    const value *of = &g->values[index];
    kerf_pitch *pitch = input >= 0 ? &range.in[input] : i ? &range.more_out[i - 1] : &range.out;
    pitch->row = (size[0] + has_gaps * below(5)) * of->size;
    pitch->plane = (size[1] + has_gaps * below(2)) * pitch->row;
    arrays[i] = spread(of, input < 0 ? NULL : expected[index], size, *pitch, &bytes[i]);
    if (input < 0)
      wanted[i] = spread(of, expected[index], size, *pitch, &bytes[i]);
  }
  g->launch(range, arrays, &given);
  const char *problem = NULL;
  for (int i = 0; i < g->output_count + g->input_count; ++i) {
    if (i < g->output_count) {
      problem = memcmp(arrays[i], wanted[i], bytes[i]) ? "fused differs from separate launches" : problem;
      free(wanted[i]);
    }
    free(arrays[i]);
  }
  return problem;
}

static const char *check(int which, const size_t *size) {
  const graph *g = graphs[which];
  char *plain[64], *separate[64];
  for (int i = 0; i < g->value_count; ++i) {
    plain[i] = calloc(1, bytes_of(&g->values[i], size));
    separate[i] = i < g->input_count ? plain[i] : calloc(1, bytes_of(&g->values[i], size));
  }
  run_plain(which, size, plain);
  kerf_range range = kerf_3d(size[0], size[1], size[2]);
  range.grain = below(2) * (1 + below(300));
  run_separately(g, range, separate);
  range.threads = below(4);
  const char *problem = run_fused(g, range, size, separate);
  for (int i = g->value_count; i-- > 0; free(plain[i])) {
    if (!g->values[i].rounds && memcmp(plain[i], separate[i], bytes_of(&g->values[i], size)))
      problem = "a separate launch differs from the plain loop";
    if (i >= g->input_count)
      free(separate[i]);
  }
  return problem;
}

int main(void) {
  int failures = 0;
  for (int which = 0; graphs[which]; ++which) {
    state = graphs[which]->seed;
    const size_t sizes[][3] = {{1, 1, 1},
                               {1, 2 + below(9), 1},
                               {2 + below(70), 1, 1},
                               {1 + below(5), 1 + below(5), 1 + below(3)},
                               {30 + below(40), 2 + below(12), 1 + below(2)},
                               {64 + below(140), 2 + below(20), 1},
                               {4090 + below(200), 1 + below(3), 1}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; ++i) {
      const char *problem = check(which, sizes[i]);
      if (problem)
        failures += printf("g%d on %zu x %zu x %zu: %s\n", graphs[which]->seed, sizes[i][0], sizes[i][1], sizes[i][2],
                           problem) > 0;
    }
  }
  return failures != 0;
}
