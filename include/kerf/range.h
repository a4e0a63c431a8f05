/* Part of kerf.h: ranges, and how a stretch of one becomes calls of a generated loop. */
#ifndef KERF_RANGE_H
#define KERF_RANGE_H
#pragma clang system_header

#include "marks.h"

#include <stdio.h>
#include <stdlib.h>

/* The generated loops know these layouts, so neither `#pragma pack` nor -fpack-struct may change them. */
#pragma pack(push, 16)

/* The bytes from one row of an array to the next, and from one plane to the next. 0 means that there is no gap. */
typedef struct kerf_pitch {
  size_t row, plane;
} kerf_pitch;

/* Make one with kerf_1d, kerf_2d or kerf_3d, then set the pitch of any array that has gaps. */
typedef struct kerf_range {
  size_t x, y, z;
  kerf_pitch out, in[KERF_MAX_INPUTS];
  size_t threads;                           /* The threads to share the launch among. 0 lets kerf choose. */
  size_t grain;                             /* The elements in the least piece of a reduction. 0 lets kerf choose. */
  kerf_pitch more_out[KERF_MAX_INPUTS - 1]; /* Of a graph's outputs after the first. */
} kerf_range;

static inline kerf_range kerf_3d(size_t x, size_t y, size_t z) {
  kerf_range range = {x, y, z, {0, 0}, {{0, 0}}, 0, 0, {{0, 0}}};
  return range;
}

static inline kerf_range kerf_2d(size_t x, size_t y) { return kerf_3d(x, y, 1); }
static inline kerf_range kerf_1d(size_t x) { return kerf_3d(x, 1, 1); }

/* What a generated loop reads: RenderScript's driver info, then how many rows to do and the bytes between them. */
struct kerf_info_ {
  const void *in[KERF_MAX_INPUTS];
  uint32_t in_stride[KERF_MAX_INPUTS], in_count;
  void *out[KERF_MAX_INPUTS];
  uint32_t out_stride[KERF_MAX_INPUTS], out_count;
  uint32_t size[9], position[9];
  const void *params;
  uint32_t params_size;
  size_t rows, in_pitch[KERF_MAX_INPUTS], out_pitch[KERF_MAX_INPUTS];
};

struct kerf_array_ {
  const void *start;
  size_t element; /* The bytes from one element of a row to the next. */
  kerf_pitch pitch;
};

struct kerf_launch_ {
  const char *name;
  kerf_expand_ *expand;
  struct kerf_work_ work;
  const void *params;
  const void *initial; /* Of a reduction, in place of what its initializer gives; or null. */
  size_t x, y, z, threads, grain;
  size_t outputs, inputs;
  struct kerf_array_ out[KERF_MAX_INPUTS], in[KERF_MAX_INPUTS];
};

#pragma pack(pop)

enum { KERF_MAX_CALL_ = 1 << 30 }; /* A generated loop counts in 32 bits. */

/* For the path of a small launch, whose description then never has to be in memory. */
#define KERF_FAST_PATH_ __attribute__((always_inline)) static inline

static inline size_t kerf_min_(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t kerf_divide_up_(size_t value, size_t unit) { return value / unit + (value % unit != 0); }
static inline size_t kerf_round_up_(size_t value, size_t unit) { return kerf_divide_up_(value, unit) * unit; }

__attribute__((noreturn, cold)) static inline void kerf_abort_(const char *name, const char *problem) {
  fprintf(stderr, "kerf: cannot launch '%s': %s\n", name, problem);
  abort();
}

/* Fills in a pitch's defaults for an array of `x` by `y` elements in each plane, and returns whether it has no gaps. */
KERF_FAST_PATH_ int kerf_settle_pitch_(struct kerf_array_ *array, kerf_pitch given, size_t x, size_t y) {
  size_t row = x * array->element;
  array->pitch.row = given.row ? given.row : row;
  array->pitch.plane = given.plane ? given.plane : array->pitch.row * y;
  return array->pitch.row == row && array->pitch.plane == row * y;
}

/* Where nothing can tell the rows apart, they become one. */
KERF_FAST_PATH_ void kerf_join_rows_(struct kerf_launch_ *launch) {
  if (!launch->work.axes) {
    launch->x *= launch->y * launch->z;
    launch->y = launch->z = 1;
  }
}

/* Takes over the range, and returns what is wrong with it, or null. `results` has a bit for each output that is no
 * array. */
KERF_FAST_PATH_ const char *kerf_describe_(struct kerf_launch_ *launch, const kerf_range *range, size_t results,
                                           int *is_packed) {
  size_t x = launch->x = range->x, y = launch->y = range->y, z = launch->z = range->z, sizes[3] = {x, y, z}, total;
  launch->threads = range->threads;
  launch->grain = range->grain;
  if ((uint64_t)(x | y | z) > INT64_MAX)
    return "a size of the range is negative";
  if (__builtin_mul_overflow(x, y, &total) || __builtin_mul_overflow(total, z, &total))
    return "the range has too many elements to count";
  for (int axis = 0; axis < 3; ++axis)
    if (launch->work.axes >> axis & 1 && sizes[axis] > UINT32_MAX)
      return "it takes a coordinate that would not fit in 32 bits";

  *is_packed = 1;
  for (size_t i = 0; i < launch->outputs; ++i) {
    struct kerf_array_ *out = &launch->out[i];
    out->pitch.row = out->pitch.plane = 0;
    if (results >> i & 1)
      continue;
    *is_packed &= kerf_settle_pitch_(out, i ? range->more_out[i - 1] : range->out, x, y);
    if (total && y > 1 && out->pitch.row < x * out->element)
      return "the output's rows overlap; a pitch counts bytes, not elements";
  }
  for (size_t i = 0; i < launch->inputs; ++i) {
    struct kerf_array_ *in = &launch->in[i];
    int per_row = launch->work.per_row >> i & 1, per_column = launch->work.per_column >> i & 1;
    *is_packed &= kerf_settle_pitch_(in, range->in[i], per_row ? 1 : x, per_column ? 1 : y);
    in->element = per_row ? 0 : in->element;
    in->pitch.row = per_column ? 0 : in->pitch.row;
  }
  return NULL;
}

/* The same, but it aborts, and returns whether no array has gaps. */
KERF_FAST_PATH_ int kerf_prepare_(struct kerf_launch_ *launch, const kerf_range *range, size_t results) {
  int is_packed;
  const char *problem = kerf_describe_(launch, range, results, &is_packed);
  if (problem)
    kerf_abort_(launch->name, problem);
  return is_packed;
}

KERF_FAST_PATH_ size_t kerf_total_(const struct kerf_launch_ *launch) { return launch->x * launch->y * launch->z; }

/* In integers, since a pitch may count backwards, and a temporary's first element may lie before its memory. */
KERF_FAST_PATH_ char *kerf_element_(const struct kerf_array_ *array, size_t x, size_t y, size_t z) {
  return (char *)((uintptr_t)array->start + z * array->pitch.plane + y * array->pitch.row + x * array->element);
}

/* Runs `count` elements from (x, y, z) on, in each of `rows` rows. A map has no accumulator. */
KERF_FAST_PATH_ void kerf_run_rows_(const struct kerf_launch_ *launch, size_t x, size_t y, size_t z, size_t count,
                                    size_t rows, void *accumulator) {
  struct kerf_info_ info;
  info.params = launch->params;
  info.size[0] = (uint32_t)kerf_min_(launch->x, UINT32_MAX);
  info.size[1] = (uint32_t)kerf_min_(launch->y, UINT32_MAX);
  info.size[2] = (uint32_t)kerf_min_(launch->z, UINT32_MAX);
  for (size_t i = 0; i < launch->inputs; ++i) {
    info.in[i] = kerf_element_(&launch->in[i], x, y, z);
    info.in_pitch[i] = launch->in[i].pitch.row;
  }
  for (size_t i = 0; i < launch->outputs; ++i) {
    info.out[i] = kerf_element_(&launch->out[i], x, y, z);
    info.out_pitch[i] = launch->out[i].pitch.row;
  }
  info.rows = rows;
  info.position[1] = launch->work.axes & 2 ? (uint32_t)y : 0;
  info.position[2] = (uint32_t)z;
  uint32_t x1 = launch->work.axes & 1 ? (uint32_t)x : 0;
  launch->expand(&info, x1, x1 + (uint32_t)count, accumulator);
}

/* Runs the elements from `begin` to `end`, counted in row-major order. */
static inline void kerf_run_(const struct kerf_launch_ *launch, size_t begin, size_t end, void *accumulator) {
  while (begin < end) {
    size_t row = begin / launch->x, x = begin % launch->x, y = row % launch->y, z = row / launch->y;
    size_t most = kerf_min_(end - begin, KERF_MAX_CALL_), count = kerf_min_(most, launch->x - x);
    size_t rows = count == launch->x ? kerf_min_(most / count, launch->y - y) : 1;
    kerf_run_rows_(launch, x, y, z, count, rows, accumulator);
    begin += count * rows;
  }
}

/* Whether one call of the loop can do all of a launch that is not empty. */
KERF_FAST_PATH_ int kerf_fits_call_(const struct kerf_launch_ *launch) {
  return launch->z == 1 && kerf_total_(launch) && kerf_total_(launch) <= KERF_MAX_CALL_;
}

/* Whether two arrays of the launch may share a byte. Those side by side in one image do not. */
static inline int kerf_may_overlap_(const struct kerf_launch_ *launch, const struct kerf_array_ *a,
                                    const struct kerf_array_ *b) {
  uintptr_t low[2], high[2];
  for (int i = 0; i < 2; ++i) {
    const struct kerf_array_ *array = i ? b : a;
    intptr_t down = (intptr_t)((launch->y - 1) * array->pitch.row),
             deep = (intptr_t)((launch->z - 1) * array->pitch.plane);
    low[i] = (uintptr_t)array->start + (down < 0 ? down : 0) + (deep < 0 ? deep : 0);
    high[i] = (uintptr_t)array->start + (down > 0 ? down : 0) + (deep > 0 ? deep : 0) + launch->x * array->element;
  }
  if (high[0] <= low[1] || high[1] <= low[0])
    return 0;
  intptr_t pitch = (intptr_t)(launch->y > 1 ? a->pitch.row : a->pitch.plane);
  if (pitch == 0 || (launch->y > 1 && b->pitch.row != a->pitch.row) ||
      (launch->z > 1 && ((intptr_t)a->pitch.plane % pitch || (intptr_t)b->pitch.plane % pitch)))
    return 1;
  pitch = pitch < 0 ? -pitch : pitch;
  size_t column = (size_t)(((intptr_t)((uintptr_t)b->start - (uintptr_t)a->start) % pitch + pitch) % pitch);
  return column < launch->x * a->element || column + launch->x * b->element > (size_t)pitch;
}

static inline int kerf_windows_overlap_(const struct kerf_launch_ *launch, size_t results) {
  for (size_t in = 0; in < launch->inputs && kerf_total_(launch); ++in)
    for (size_t out = 0; out < launch->outputs; ++out)
      if (launch->work.windowed >> in & ~results >> out & 1 &&
          kerf_may_overlap_(launch, &launch->out[out], &launch->in[in]))
        return 1;
  return 0;
}

static inline void kerf_check_windows_(const struct kerf_launch_ *launch, size_t results) {
  if (kerf_windows_overlap_(launch, results))
    kerf_abort_(launch->name, "an output overlaps an input that a window looks at; give it memory of its own");
}

#endif
