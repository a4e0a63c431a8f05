/* Part of kerf.h: what the launch macros expand to, and the launches that write arrays. */
#ifndef KERF_LAUNCH_H
#define KERF_LAUNCH_H
#pragma clang system_header

#include "reduce.h"

static inline void kerf_map_part_(const void *job, size_t begin, size_t end, KERF_UNUSED_ size_t thread) {
  kerf_run_((const struct kerf_launch_ *)job, begin, end, NULL);
}

__attribute__((noinline, unused)) static void kerf_map_parts_(const struct kerf_launch_ *launch, size_t threads) {
  size_t total = kerf_total_(launch), rows = launch->y * launch->z;
  /* A turn should fill the lanes of a vector loop several times. Each part of a stencil starts its rolling rows anew.
   */
  size_t turns = kerf_min_(launch->work.windowed ? rows / threads / 64 + 1 : total / threads / 64 + 1,
                           kerf_turns_(launch, threads));
  size_t length = kerf_part_length_(total, threads * turns);
  if (launch->work.windowed && rows >= 4 * threads)
    length = kerf_divide_up_(rows, threads * turns) * launch->x;
  if (total)
    kerf_share_(launch, kerf_map_part_, launch, total, length, threads);
}

KERF_FAST_PATH_ void kerf_map_(struct kerf_launch_ *launch, const kerf_range *range) {
  if (kerf_prepare_(launch, range, 0))
    kerf_join_rows_(launch);
  if (launch->work.windowed)
    kerf_check_windows_(launch, 0);
  size_t threads = kerf_threads_(launch);
  if (threads == 1 && kerf_fits_call_(launch)) {
    kerf_run_rows_(launch, 0, 0, 0, launch->x, launch->y, NULL);
    return;
  }
  /* With a copy, only this path needs the launch in memory. */
  struct kerf_launch_ copy = *launch;
  kerf_map_parts_(&copy, threads);
}

/* The lines of all planes are counted in order. A call takes whole lines of one plane, even if they are empty. */
static inline void kerf_rows_part_(const void *job, size_t begin, size_t end, KERF_UNUSED_ size_t thread) {
  const struct kerf_launch_ *launch = (const struct kerf_launch_ *)job;
  for (size_t rows; begin < end; begin += rows) {
    rows = kerf_min_(end - begin, launch->y - begin % launch->y);
    kerf_run_rows_(launch, 0, begin % launch->y, begin / launch->y, launch->x, rows, NULL);
  }
}

static inline void kerf_columns_part_(const void *job, size_t begin, size_t end, KERF_UNUSED_ size_t thread) {
  const struct kerf_launch_ *launch = (const struct kerf_launch_ *)job;
  for (size_t columns; begin < end; begin += columns) {
    columns = kerf_min_(end - begin, launch->x - begin % launch->x);
    kerf_run_rows_(launch, begin % launch->x, 0, begin / launch->x, columns, launch->y, NULL);
  }
}

static inline void kerf_reduce_lines_(struct kerf_launch_ *launch, const kerf_range *range, int by_columns) {
  kerf_prepare_(launch, range, 1);
  if (launch->x > UINT32_MAX)
    kerf_abort_(launch->name, "its rows have more elements than fit in 32 bits");
  struct kerf_array_ *results = &launch->out[0];
  kerf_settle_pitch_(results, range->out, by_columns ? launch->x : 1, by_columns ? 1 : launch->y);
  size_t lines = (by_columns ? launch->x : launch->y) * launch->z, threads = kerf_threads_(launch);
  /* Threads that shared a cache line of each row would each read all of it. */
  size_t length = kerf_round_up_(kerf_divide_up_(lines, threads * kerf_turns_(launch, threads)), by_columns ? 16 : 1);
  if (lines)
    kerf_share_(launch, by_columns ? kerf_columns_part_ : kerf_rows_part_, launch, lines, length, threads);
}

/* clang-format off */

/* The kernels get a copy of the parameters, so that nothing they write can change them. */
#define KERF_WITH_(name, params) \
  KERF_REQUIRE_(KERF_SAME_(const __typeof__(*(params)) *, name##_kerf_params), \
                "these are not the parameters that '" #name "' takes"); \
  const __typeof__(*(params)) kerf_copy = *(params); \
  const void *kerf_params = &kerf_copy
#define KERF_WITHOUT_(name, unused) \
  KERF_REQUIRE_(KERF_SAME_(kerf_null_, name##_kerf_params), \
                "'" #name "' takes parameters, so launch it with kerf_map_with or kerf_reduce_with"); \
  const void *kerf_params = NULL

#define KERF_IS_REDUCTION_(name) (name##_kerf_reduces != 0 && name##_kerf_outputs == 1)
#define KERF_NEEDS_(name, reduces) \
  KERF_REQUIRE_(KERF_IS_REDUCTION_(name) == reduces, \
                "'" #name "' needs the other launch: kerf_map for a kernel, kerf_reduce for a reduction")

#define KERF_MAP_(name) \
  KERF_NEEDS_(name, 0); \
  if (name##_kerf_reduces != 0) \
    kerf_run_sinks_(&kerf_launch, &kerf_extent, name##_kerf_reduces, name##_kerf_reducer); \
  else \
    kerf_map_(&kerf_launch, &kerf_extent)
#define KERF_REDUCE_(name) \
  KERF_NEEDS_(name, 1); \
  if (name##_kerf_staged != 0) \
    kerf_run_sinks_(&kerf_launch, &kerf_extent, 1, name##_kerf_reducer); \
  else \
    kerf_reduce_(&kerf_launch, &kerf_extent, name##_kerf_reducer(0))
#define KERF_ROWS_(name) KERF_BY_LINES_(name, name##_kerf_rows, 0)
#define KERF_COLUMNS_(name) KERF_BY_LINES_(name, name##_kerf_columns, 1)
#define KERF_BY_LINES_(name, loop, by_columns) \
  KERF_NEEDS_LINES_(name); \
  kerf_launch.expand = loop; \
  kerf_reduce_lines_(&kerf_launch, &kerf_extent, by_columns)

#define KERF_ARRAY_TYPE_(id, previous, array) , const __typeof__(*(array)) *
#define KERF_IS_CONST_(context, number, array) | KERF_SAME_(const __typeof__(*(array)) *, __typeof__(*(array)) *) << number
#define KERF_ARRAY_(id, previous, array) , {(array), sizeof *(array), {0, 0}}

/* Sorts the arrays of a launch into outputs and inputs. */
KERF_FAST_PATH_ void kerf_set_arrays_(struct kerf_launch_ *launch, const struct kerf_array_ *arrays, size_t count, size_t outputs) {
  launch->outputs = outputs;
  launch->inputs = count - outputs;
  for (size_t i = 0; i < outputs; ++i)
    launch->out[i] = arrays[i];
  for (size_t i = outputs; i < count; ++i)
    launch->in[i - outputs] = arrays[i];
}

#define KERF_FIRST_7_(a, b, c, d, e, f, g, ...) a, b, c, d, e, f, g
#define KERF_LATER_OUTPUTS_(...) KERF_FIRST_7_(__VA_ARGS__ __VA_OPT__(,) kerf_arrays, kerf_arrays, kerf_arrays, kerf_arrays, \
                                               kerf_arrays, kerf_arrays, kerf_arrays, ~)

#define KERF_LAUNCH_(how, kernel, copy_params, given_params, range, out, ...) \
  do { \
    KERF_REQUIRE_(__builtin_classify_type(range) == KERF_STRUCT_CLASS_, \
                  "'" #range "' is not a range; make one with kerf_1d, kerf_2d or kerf_3d"); \
    KERF_REQUIRE_(KERF_SAME_(__typeof__(*(out)) *, kernel##_kerf_output0 *), \
                  "'" #out "' does not point to the type that '" #kernel "' gives"); \
    KERF_REQUIRE_(KERF_SAME_(void(void * KERF_EACH_(KERF_ARRAY_TYPE_, __VA_ARGS__)), kernel##_kerf_arrays), \
                  "the inputs (" #__VA_ARGS__ ") do not have the element types that '" #kernel "' takes"); \
    copy_params(kernel, given_params); \
    struct kerf_array_ kerf_arrays[] = {{(out), sizeof *(out), {0, 0}} KERF_EACH_(KERF_ARRAY_, __VA_ARGS__)}; \
    KERF_REQUIRE_(!((0 KERF_NUMBERED_(KERF_IS_CONST_, ~, KERF_LATER_OUTPUTS_(__VA_ARGS__))) & ((1 << (kernel##_kerf_outputs - 1)) - 1)), \
                  "an output of '" #kernel "' is const; the outputs come first, and then the inputs"); \
    const kerf_range kerf_extent = (range); \
    struct kerf_launch_ kerf_launch; \
    kerf_launch.name = #kernel; \
    kerf_launch.expand = kernel##_kerf_expand; \
    kerf_launch.work = kernel##_kerf_work; \
    kerf_launch.params = kerf_params; \
    kerf_launch.initial = NULL; \
    kerf_set_arrays_(&kerf_launch, kerf_arrays, sizeof kerf_arrays / sizeof *kerf_arrays, kernel##_kerf_outputs); \
    how(kernel); \
  } while (0)

/* clang-format on */
#endif
