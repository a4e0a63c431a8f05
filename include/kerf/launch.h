/* Part of kerf.h: ranges, and the run time that cuts a launch into parts and rows for the generated loops. */
#ifndef KERF_LAUNCH_H
#define KERF_LAUNCH_H
#pragma clang system_header

#include "marks.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef _OPENMP
#include <omp.h>
#ifdef __cpp_exceptions
#define KERF_CATCHES_
extern "C++" {
#include <exception>
}
#endif
#endif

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
  size_t threads; /* The threads to share the launch among. 0 lets kerf choose. */
  size_t grain;   /* The least number of elements in a part of a reduction. 0 lets kerf choose. */
} kerf_range;

static inline kerf_range kerf_3d(size_t x, size_t y, size_t z) {
  kerf_range range = {x, y, z, {0, 0}, {{0, 0}}, 0, 0};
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
  size_t rows, out_pitch, in_pitch[KERF_MAX_INPUTS];
};

struct kerf_array_ {
  const void *start;
  size_t element;
};

struct kerf_launch_ {
  const char *name;
  kerf_expand_ *expand;
  struct kerf_work_ work;
  const void *params;
  kerf_range range;
  struct kerf_array_ arrays[1 + KERF_MAX_INPUTS]; /* The output or the result, then the inputs. */
  size_t inputs;
};

#pragma pack(pop)

enum {
  KERF_MIN_WORK_ = 4000000,    /* Fewer picoseconds than this do not pay for waking a thread. */
  KERF_UNEVEN_COST_ = 4000,    /* Elements that cost this much have loops or calls, so their times vary. */
  KERF_TURNS_ = 16,            /* The threads then take turns, each with so many parts. */
  KERF_MIN_REDUCED_ = 65536,   /* So many cheap elements pay for a partial result. */
  KERF_MAX_PARTS_ = 256,       /* Of a reduction, and so the most threads that it uses. */
  KERF_PART_MULTIPLE_ = 1024,  /* Long parts start on whole vectors and cache lines. */
  KERF_MAX_CALL_ = 1 << 30,    /* A generated loop counts in 32 bits. */
  KERF_PARTIALS_ = 512 * 1024, /* Bytes for a reduction's partial results, unless it needs more for four. */
  KERF_CACHE_LINE_ = 64
};

#ifdef _OPENMP
#define KERF_THREADS_ (size_t)omp_get_max_threads()
#else
#define KERF_THREADS_ 1
#endif

/* For the path of a small launch, whose description then never has to be in memory. */
#define KERF_FAST_PATH_ __attribute__((always_inline)) static inline

static inline size_t kerf_min_(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t kerf_round_up_(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

__attribute__((noreturn, cold)) static inline void kerf_abort_(const char *name, const char *problem) {
  fprintf(stderr, "kerf: cannot launch '%s': %s\n", name, problem);
  abort();
}

KERF_FAST_PATH_ void kerf_fail_(const struct kerf_launch_ *launch, const char *problem) {
  kerf_abort_(launch->name, problem);
}

/* Fills in a pitch's defaults, and returns whether the array has no gaps. */
KERF_FAST_PATH_ int kerf_settle_pitch_(const struct kerf_launch_ *launch, kerf_pitch *pitch, size_t element) {
  size_t row = launch->range.x * element;
  pitch->row = pitch->row ? pitch->row : row;
  pitch->plane = pitch->plane ? pitch->plane : pitch->row * launch->range.y;
  return pitch->row == row && pitch->plane == row * launch->range.y;
}

/* Returns the number of elements. Where nothing can tell the rows apart, they become one. */
KERF_FAST_PATH_ size_t kerf_prepare_(struct kerf_launch_ *launch, int reduces) {
  kerf_range *range = &launch->range;
  size_t sizes[3] = {range->x, range->y, range->z}, total;
  if ((uint64_t)(range->x | range->y | range->z) > INT64_MAX)
    kerf_fail_(launch, "a size of the range is negative");
  if (__builtin_mul_overflow(range->x, range->y, &total) || __builtin_mul_overflow(total, range->z, &total))
    kerf_fail_(launch, "the range has too many elements to count");
  for (int axis = 0; axis < 3; ++axis)
    if (launch->work.axes >> axis & 1 && sizes[axis] > UINT32_MAX)
      kerf_fail_(launch, "it takes a coordinate that would not fit in 32 bits");

  int packed = reduces || kerf_settle_pitch_(launch, &range->out, launch->arrays[0].element);
  if (!reduces && total && range->y > 1 && range->out.row < range->x * launch->arrays[0].element)
    kerf_fail_(launch, "the output's rows overlap; a pitch counts bytes, not elements");
  for (size_t i = 0; i < launch->inputs; ++i)
    packed &= kerf_settle_pitch_(launch, &range->in[i], launch->arrays[1 + i].element);
  if (packed && !launch->work.axes) {
    range->x = total;
    range->y = range->z = 1;
  }
  return total;
}

static inline char *kerf_element_(struct kerf_array_ array, kerf_pitch pitch, size_t x, size_t y, size_t z) {
  return (char *)array.start + z * pitch.plane + y * pitch.row + x * array.element;
}

/* Runs `count` elements from (x, y, z) on, in each of `rows` rows. A map has no accumulator. */
KERF_FAST_PATH_ void kerf_run_rows_(const struct kerf_launch_ *launch, size_t x, size_t y, size_t z, size_t count,
                                    size_t rows, void *accumulator) {
  const kerf_range *range = &launch->range;
  struct kerf_info_ info;
  info.params = launch->params;
  info.size[0] = (uint32_t)kerf_min_(range->x, UINT32_MAX);
  info.size[1] = (uint32_t)kerf_min_(range->y, UINT32_MAX);
  info.size[2] = (uint32_t)kerf_min_(range->z, UINT32_MAX);
  for (size_t i = 0; i < launch->inputs; ++i) {
    info.in[i] = kerf_element_(launch->arrays[1 + i], range->in[i], x, y, z);
    info.in_pitch[i] = range->in[i].row;
  }
  info.out[0] = accumulator ? NULL : kerf_element_(launch->arrays[0], range->out, x, y, z);
  info.out_pitch = range->out.row;
  info.rows = rows;
  info.position[1] = launch->work.axes & 2 ? (uint32_t)y : 0;
  info.position[2] = (uint32_t)z;
  uint32_t x1 = launch->work.axes & 1 ? (uint32_t)x : 0;
  launch->expand(&info, x1, x1 + (uint32_t)count, accumulator);
}

/* Runs the elements from `begin` to `end`, counted in row-major order. */
static inline void kerf_run_(const struct kerf_launch_ *launch, size_t begin, size_t end, void *accumulator) {
  const kerf_range *range = &launch->range;
  while (begin < end) {
    size_t row = begin / range->x, x = begin % range->x, y = row % range->y, z = row / range->y;
    size_t most = kerf_min_(end - begin, KERF_MAX_CALL_), count = kerf_min_(most, range->x - x);
    size_t rows = count == range->x ? kerf_min_(most / count, range->y - y) : 1;
    kerf_run_rows_(launch, x, y, z, count, rows, accumulator);
    begin += count * rows;
  }
}

/* Whether one call of the loop can do all of a launch that is not empty. */
KERF_FAST_PATH_ int kerf_fits_call_(const struct kerf_launch_ *launch, size_t total) {
  return launch->range.z == 1 && total && total <= KERF_MAX_CALL_;
}

static inline size_t kerf_count_parts_(size_t total, size_t least_length, size_t most) {
  return total < 2 * least_length ? 1 : kerf_min_(total / least_length, most);
}

/* The fewest elements that pay for a thread. */
KERF_FAST_PATH_ size_t kerf_least_share_(const struct kerf_launch_ *launch) {
  return KERF_MIN_WORK_ / (launch->work.cost + 1) + 1;
}

KERF_FAST_PATH_ size_t kerf_threads_(const struct kerf_launch_ *launch, size_t total) {
#ifdef _OPENMP
  if (launch->range.threads)
    return kerf_min_(launch->range.threads, (size_t)omp_get_thread_limit());
#endif
  return total < 2 * kerf_least_share_(launch) ? 1 : kerf_min_(total / kerf_least_share_(launch), KERF_THREADS_);
}

/* Runs the parts on so many threads. A map has no accumulators; a reduction's are `stride` bytes apart. */
static inline void kerf_run_parts_(const struct kerf_launch_ *launch, size_t total, size_t parts, size_t threads,
                                   char *accumulators, size_t stride) {
  size_t length = (total + parts - 1) / parts, multiple = KERF_PART_MULTIPLE_;
  while (multiple > 1 && 8 * multiple > length)
    multiple /= 2;
  length = kerf_round_up_(length, multiple);
  threads = kerf_min_(threads, parts);
  if (threads == 1) {
    for (size_t part = 0; part < parts; ++part)
      kerf_run_(launch, part * length, kerf_min_(part * length + length, total),
                accumulators ? accumulators + part * stride : NULL);
    return;
  }
#ifdef KERF_CATCHES_
  /* An exception cannot leave an OpenMP thread. The earliest part's is the one that a plain loop would throw. */
  std::exception_ptr exception;
  size_t failed_part = parts;
#endif
#ifdef _OPENMP
  size_t turn = launch->work.cost < KERF_UNEVEN_COST_ ? (parts + threads - 1) / threads : 1;
#pragma omp parallel for schedule(static, turn) num_threads((int)threads)
#endif
  for (size_t part = 0; part < parts; ++part) {
    size_t begin = part * length, end = kerf_min_(begin + length, total);
    char *accumulator = accumulators ? accumulators + part * stride : NULL;
#ifdef KERF_CATCHES_
    try {
      kerf_run_(launch, begin, end, accumulator);
    } catch (...) {
#pragma omp critical(kerf_exception_)
      if (part < failed_part) {
        failed_part = part;
        exception = std::current_exception();
      }
    }
#else
    kerf_run_(launch, begin, end, accumulator);
#endif
  }
#ifdef KERF_CATCHES_
  if (exception)
    std::rethrow_exception(exception);
#endif
}

__attribute__((noinline, unused)) static void kerf_map_parts_(const struct kerf_launch_ *launch, size_t total,
                                                              size_t threads) {
  size_t turns = threads == 1 || launch->work.cost < KERF_UNEVEN_COST_ ? 1 : KERF_TURNS_;
  /* A turn should fill the lanes of a vector loop several times. */
  size_t parts = threads * kerf_count_parts_(total / threads, 64, turns);
  kerf_run_parts_(launch, total, parts, threads, NULL, 0);
}

KERF_FAST_PATH_ void kerf_map_(struct kerf_launch_ *launch) {
  size_t total = kerf_prepare_(launch, 0), threads = kerf_threads_(launch, total);
  if (threads == 1 && kerf_fits_call_(launch, total)) {
    kerf_run_rows_(launch, 0, 0, 0, launch->range.x, launch->range.y, NULL);
    return;
  }
  /* With a copy, only this path needs the launch in memory. */
  struct kerf_launch_ copy = *launch;
  kerf_map_parts_(&copy, total, threads);
}

/* Where an exception is passed on, this frees a reduction's parts. Elsewhere that would need the C++ library linked. */
struct kerf_memory_ {
  char *start;
#ifdef KERF_CATCHES_
  ~kerf_memory_() { free(start); }
#endif
};

KERF_FAST_PATH_ size_t kerf_part_align_(struct kerf_reducer_ reducer) {
  return reducer.align > KERF_CACHE_LINE_ ? reducer.align : (size_t)KERF_CACHE_LINE_;
}

KERF_FAST_PATH_ size_t kerf_part_size_(struct kerf_reducer_ reducer) {
  return reducer.parts->size ? reducer.parts->size : reducer.size;
}

KERF_FAST_PATH_ size_t kerf_part_stride_(struct kerf_reducer_ reducer) {
  return kerf_round_up_(kerf_part_size_(reducer), kerf_part_align_(reducer));
}

/* Where the parts can change the result's bits, neither the threads nor the cost have a say in them. */
KERF_FAST_PATH_ size_t kerf_reduced_parts_(const struct kerf_launch_ *launch, struct kerf_reducer_ reducer,
                                           size_t total) {
  size_t stride = kerf_part_stride_(reducer), grain = KERF_MIN_REDUCED_;
  size_t affordable = KERF_PARTIALS_ / stride < 4 ? 4 : KERF_PARTIALS_ / stride;
  size_t most = reducer.parts->size ? kerf_min_(affordable, KERF_MAX_PARTS_) : 1;
  if (launch->range.grain)
    return kerf_count_parts_(total, kerf_min_(launch->range.grain, SIZE_MAX / 2), most);
  if (!launch->work.is_exact)
    return kerf_count_parts_(total, grain, most);
  size_t threads = kerf_threads_(launch, total);
  size_t turns = threads == 1 || launch->work.cost < KERF_UNEVEN_COST_ ? 1 : KERF_TURNS_;
  /* Clearing and joining a part must cost less than its elements do. */
  return kerf_count_parts_(total, launch->range.threads ? 1 : stride / (launch->work.cost / 256 + 1) + 1,
                           kerf_min_(threads * turns, most));
}

KERF_FAST_PATH_ void kerf_start_first_part_(struct kerf_reducer_ reducer, char *part) {
  reducer.initialize(part);
  __builtin_memset(part + reducer.size, 0, kerf_part_size_(reducer) - reducer.size);
}

__attribute__((noinline, unused)) static void kerf_reduce_parts_(const struct kerf_launch_ *launch,
                                                                 struct kerf_reducer_ reducer, size_t total,
                                                                 size_t parts, size_t threads) {
  size_t align = kerf_part_align_(reducer), stride = kerf_part_stride_(reducer);
  char small[4096], *memory = small;
  struct kerf_memory_ large = {NULL};
  if (parts * stride + align > sizeof small && !(memory = large.start = (char *)malloc(parts * stride + align)))
    kerf_fail_(launch, "there is no memory for its partial results");
  char *partials = __builtin_align_up(memory, align);
  kerf_start_first_part_(reducer, partials);
  for (size_t part = 1; part < parts; ++part)
    (reducer.parts->clear ? reducer.parts->clear : reducer.initialize)(partials + part * stride);
  kerf_run_parts_(launch, total, parts, threads, partials, stride);
  for (size_t part = 1; part < parts; ++part)
    reducer.combine(partials, partials + part * stride);
  reducer.finish((void *)launch->arrays[0].start, partials);
  free(large.start);
  large.start = NULL;
}

KERF_FAST_PATH_ void kerf_reduce_(struct kerf_launch_ *launch, struct kerf_reducer_ reducer) {
  size_t total = kerf_prepare_(launch, 1), parts = kerf_reduced_parts_(launch, reducer, total);
  __attribute__((aligned(KERF_CACHE_LINE_))) char part[4 * KERF_CACHE_LINE_];
  if (parts > 1 || !kerf_fits_call_(launch, total) || reducer.align > KERF_CACHE_LINE_ ||
      kerf_part_size_(reducer) > sizeof part) {
    struct kerf_launch_ copy = *launch;
    kerf_reduce_parts_(&copy, reducer, total, parts, kerf_threads_(launch, total));
    return;
  }
  kerf_start_first_part_(reducer, part);
  kerf_run_rows_(launch, 0, 0, 0, launch->range.x, launch->range.y, part);
  reducer.finish((void *)launch->arrays[0].start, part);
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

#define KERF_ARRAY_TYPE_(id, previous, array) , const __typeof__(*(array)) *
#define KERF_ARRAY_(id, previous, array) , {(array), sizeof *(array)}

#define KERF_COUNT_(id, previous, array) + 1

#define KERF_LAUNCH_(reduces, name, copy_params, params, range, out, ...) \
  do { \
    KERF_REQUIRE_(name##_kerf_reduces == reduces, \
                  "'" #name "' needs the other launch: kerf_map for a kernel, kerf_reduce for a reduction"); \
    KERF_REQUIRE_(__builtin_classify_type(range) == KERF_STRUCT_CLASS_, \
                  "'" #range "' is not a range; make one with kerf_1d, kerf_2d or kerf_3d"); \
    KERF_REQUIRE_(KERF_SAME_(__typeof__(*(out)) *, name##_kerf_result *), \
                  "'" #out "' does not point to the type that '" #name "' gives"); \
    KERF_REQUIRE_(KERF_SAME_(void(void * KERF_EACH_(KERF_ARRAY_TYPE_, __VA_ARGS__)), name##_kerf_inputs), \
                  "the inputs (" #__VA_ARGS__ ") do not have the element types that '" #name "' takes"); \
    copy_params(name, params); \
    struct kerf_launch_ kerf_launch = {#name, name##_kerf_expand, name##_kerf_work, kerf_params, (range), \
                                       {{(out), sizeof *(out)} KERF_EACH_(KERF_ARRAY_, __VA_ARGS__)}, \
                                       0 KERF_EACH_(KERF_COUNT_, __VA_ARGS__)}; \
    if (reduces) \
      kerf_reduce_(&kerf_launch, name##_kerf_reducer()); \
    else \
      kerf_map_(&kerf_launch); \
  } while (0)

/* clang-format on */
#endif
