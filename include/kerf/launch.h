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
} kerf_range;

static inline kerf_range kerf_3d(size_t x, size_t y, size_t z) {
  kerf_range range = {x, y, z, {0, 0}, {{0, 0}}};
  return range;
}

static inline kerf_range kerf_2d(size_t x, size_t y) { return kerf_3d(x, y, 1); }
static inline kerf_range kerf_1d(size_t x) { return kerf_3d(x, 1, 1); }

/* RenderScript's driver info, which is what a generated loop reads. */
struct kerf_info_ {
  const void *in[KERF_MAX_INPUTS];
  uint32_t in_stride[KERF_MAX_INPUTS], in_count;
  void *out[KERF_MAX_INPUTS];
  uint32_t out_stride[KERF_MAX_INPUTS], out_count;
  uint32_t size[9], position[9];
  const void *params;
  uint32_t params_size;
};

struct kerf_array_ {
  const void *start;
  size_t element;
};

struct kerf_launch_ {
  const char *name;
  kerf_expand_ *expand;
  int axes;
  const void *params;
  kerf_range range;
  const struct kerf_array_ *arrays; /* The output or the result, then the inputs. */
  size_t inputs;
};

#pragma pack(pop)

enum {
  KERF_MIN_MAPPED_ = 16384,    /* Fewer elements than this do not pay for waking a thread, */
  KERF_MIN_REDUCED_ = 65536,   /* or for that and a partial result. */
  KERF_MAX_PARTS_ = 256,       /* Of a reduction, and so the most threads that it uses. */
  KERF_PART_MULTIPLE_ = 1024,  /* Parts start on whole vectors and cache lines. */
  KERF_MAX_CALL_ = 1 << 30,    /* A generated loop counts in 32 bits. */
  KERF_PARTIALS_ = 512 * 1024, /* Bytes for a reduction's partial results, unless it needs more for four. */
  KERF_CACHE_LINE_ = 64
};

#ifdef _OPENMP
#define KERF_THREADS_ (size_t)omp_get_max_threads()
#else
#define KERF_THREADS_ 1
#endif

static inline size_t kerf_min_(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t kerf_round_up_(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

static inline void kerf_fail_(const struct kerf_launch_ *launch, const char *problem) {
  fprintf(stderr, "kerf: cannot launch '%s': %s\n", launch->name, problem);
  abort();
}

/* Fills in a pitch's defaults, and returns whether the array has no gaps. */
static inline int kerf_settle_pitch_(const struct kerf_launch_ *launch, kerf_pitch *pitch, size_t element) {
  size_t row = launch->range.x * element;
  pitch->row = pitch->row ? pitch->row : row;
  pitch->plane = pitch->plane ? pitch->plane : pitch->row * launch->range.y;
  return pitch->row == row && pitch->plane == row * launch->range.y;
}

/* Returns the number of elements. Where nothing can tell the rows apart, they become one. */
static inline size_t kerf_prepare_(struct kerf_launch_ *launch, int reduces) {
  kerf_range *range = &launch->range;
  size_t sizes[3] = {range->x, range->y, range->z}, total;
  if ((uint64_t)(range->x | range->y | range->z) > INT64_MAX)
    kerf_fail_(launch, "a size of the range is negative");
  if (__builtin_mul_overflow(range->x, range->y, &total) || __builtin_mul_overflow(total, range->z, &total))
    kerf_fail_(launch, "the range has too many elements to count");
  for (int axis = 0; axis < 3; ++axis)
    if (launch->axes >> axis & 1 && sizes[axis] > UINT32_MAX)
      kerf_fail_(launch, "it takes a coordinate that would not fit in 32 bits");

  int packed = reduces || kerf_settle_pitch_(launch, &range->out, launch->arrays[0].element);
  if (!reduces && total && range->y > 1 && range->out.row < range->x * launch->arrays[0].element)
    kerf_fail_(launch, "the output's rows overlap; a pitch counts bytes, not elements");
  for (size_t i = 0; i < launch->inputs; ++i)
    packed &= kerf_settle_pitch_(launch, &range->in[i], launch->arrays[1 + i].element);
  if (packed && !launch->axes) {
    range->x = total;
    range->y = range->z = 1;
  }
  return total;
}

static inline char *kerf_element_(struct kerf_array_ array, kerf_pitch pitch, size_t x, size_t y, size_t z) {
  return (char *)array.start + z * pitch.plane + y * pitch.row + x * array.element;
}

/* Runs the elements from `begin` to `end`, counted in row-major order. A map has no accumulator. */
static inline void kerf_run_(const struct kerf_launch_ *launch, size_t begin, size_t end, void *accumulator) {
  const kerf_range *range = &launch->range;
  struct kerf_info_ info;
  info.params = launch->params;
  info.size[0] = (uint32_t)kerf_min_(range->x, UINT32_MAX);
  info.size[1] = (uint32_t)kerf_min_(range->y, UINT32_MAX);
  info.size[2] = (uint32_t)kerf_min_(range->z, UINT32_MAX);
  while (begin < end) {
    size_t row = begin / range->x, x = begin % range->x, y = row % range->y, z = row / range->y;
    size_t count = kerf_min_(kerf_min_(end - begin, range->x - x), KERF_MAX_CALL_);
    for (size_t i = 0; i < launch->inputs; ++i)
      info.in[i] = kerf_element_(launch->arrays[1 + i], range->in[i], x, y, z);
    info.out[0] = accumulator ? NULL : kerf_element_(launch->arrays[0], range->out, x, y, z);
    info.position[1] = (uint32_t)y;
    info.position[2] = (uint32_t)z;
    uint32_t x1 = launch->axes & 1 ? (uint32_t)x : 0;
    launch->expand(&info, x1, x1 + (uint32_t)count, accumulator);
    begin += count;
  }
}

static inline size_t kerf_count_parts_(size_t total, size_t least_length, size_t most) {
  return total < least_length ? 1 : kerf_min_(total / least_length, most);
}

/* Runs the parts on all threads. A map has no accumulators; a reduction's are `stride` bytes apart. */
static inline void kerf_run_parts_(const struct kerf_launch_ *launch, size_t total, size_t parts, char *accumulators,
                                   size_t stride) {
  if (parts == 1) {
    kerf_run_(launch, 0, total, accumulators);
    return;
  }
  size_t length = kerf_round_up_((total + parts - 1) / parts, KERF_PART_MULTIPLE_);
#ifdef KERF_CATCHES_
  /* An exception cannot leave an OpenMP thread. The earliest part's is the one that a plain loop would throw. */
  std::exception_ptr exception;
  size_t failed_part = parts;
#endif
#ifdef _OPENMP
#pragma omp parallel for schedule(static)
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

static inline void kerf_map_(struct kerf_launch_ *launch) {
  size_t total = kerf_prepare_(launch, 0);
  kerf_run_parts_(launch, total, kerf_count_parts_(total, KERF_MIN_MAPPED_, KERF_THREADS_), NULL, 0);
}

/* Where an exception is passed on, this frees a reduction's parts. Elsewhere that would need the C++ library linked. */
struct kerf_memory_ {
  char *start;
#ifdef KERF_CATCHES_
  ~kerf_memory_() { free(start); }
#endif
};

static inline void kerf_reduce_(struct kerf_launch_ *launch, struct kerf_reducer_ reducer) {
  size_t size = reducer.parts->size ? reducer.parts->size : reducer.size;
  size_t align = reducer.align > KERF_CACHE_LINE_ ? reducer.align : (size_t)KERF_CACHE_LINE_;
  size_t total = kerf_prepare_(launch, 1), stride = kerf_round_up_(size, align);
  /* The number of threads has no say in the parts, which is why it cannot change the result's bits. */
  size_t affordable = KERF_PARTIALS_ / stride < 4 ? 4 : KERF_PARTIALS_ / stride;
  size_t most = reducer.parts->size ? kerf_min_(affordable, KERF_MAX_PARTS_) : 1;
  size_t parts = kerf_count_parts_(total, KERF_MIN_REDUCED_, most);

  char small[4096], *memory = small;
  struct kerf_memory_ large = {NULL};
  if (parts * stride + align > sizeof small && !(memory = large.start = (char *)malloc(parts * stride + align)))
    kerf_fail_(launch, "there is no memory for its partial results");
  char *partials = __builtin_align_up(memory, align);
  reducer.initialize(partials);
  __builtin_memset(partials + reducer.size, 0, size - reducer.size);
  for (size_t part = 1; part < parts; ++part)
    (reducer.parts->clear ? reducer.parts->clear : reducer.initialize)(partials + part * stride);
  kerf_run_parts_(launch, total, parts, partials, stride);
  for (size_t part = 1; part < parts; ++part)
    reducer.combine(partials, partials + part * stride);
  reducer.finish((void *)launch->arrays[0].start, partials);
  free(large.start);
  large.start = NULL;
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
    const struct kerf_array_ kerf_arrays[] = {{(out), sizeof *(out)} KERF_EACH_(KERF_ARRAY_, __VA_ARGS__)}; \
    struct kerf_launch_ kerf_launch = {#name, name##_kerf_expand, name##_kerf_axes, kerf_params, (range), kerf_arrays, \
                                       sizeof kerf_arrays / sizeof *kerf_arrays - 1}; \
    if (reduces) \
      kerf_reduce_(&kerf_launch, name##_kerf_reducer()); \
    else \
      kerf_map_(&kerf_launch); \
  } while (0)

/* clang-format on */
#endif
