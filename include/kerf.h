/* kerf: write per-element functions, and get fused, vectorised, threaded loops. docs/kerf-h.md is the manual.
 *
 *   static float scale(float v) { return 2 * v; }
 *   static void add(float *sum, float v) { *sum += v; }
 *
 *   KERF_KERNEL(float, scale, float);
 *   KERF_REDUCTION(float, total, KERF_ACCUMULATOR(add, float));
 *   KERF_FUSE(scaled_total, scale, total);
 *
 *   kerf_map(scale, kerf_1d(n), out, in);
 *   kerf_reduce(scaled_total, kerf_1d(n), &sum, in);
 *
 * Build with `clang -O2 -fpass-plugin=libkerf.so`, and add `-fopenmp` for threads.
 * Names that end in an underscore, or contain `_kerf_`, are not part of the interface.
 */
#ifndef KERF_H
#define KERF_H

#ifndef __clang__
#error "kerf.h needs clang, with -fpass-plugin=libkerf.so"
#endif

#if __has_include("kerf/plan.h")
#include "kerf/plan.h"
#endif

#if !defined(__OPENCL_C_VERSION__) && !defined(__OPENCL_CPP_VERSION__)
#include "kerf/graph.h"
#include "kerf/marks.h"

/* Marks `result function(parameters...)` as a kernel. List up to 8 input types, then any of the following. */
#define KERF_KERNEL(result, function, ...) KERF_KERNEL_(result, function, __VA_ARGS__)

/* In the place of `function`, for one that is no identifier, such as `image::times<3>`, or that is marked twice. */
#define KERF_AS(name, ...) (name, (__VA_ARGS__))

#define KERF_PARAMS(type) (KERF_PARAMS_, type) /* `const type *`: a copy of the launch's parameter struct */
#define KERF_X (KERF_AXIS_, 0)                 /* `uint32_t`: the element's coordinates */
#define KERF_Y (KERF_AXIS_, 1)
#define KERF_Z (KERF_AXIS_, 2)

/* An input that the function gets with its neighbours: KERF_WINDOW(type, width, height) for `const
 * type[height][width]`, or KERF_WINDOW(type, width) for `const type[width]`. Sizes are odd. A last argument says what
 * lies beyond the edges. */
#define KERF_WINDOW(type, ...) KERF_WINDOW_OF_(type, __VA_ARGS__)
#define KERF_CLAMP (KERF_BORDER_, 0)  /* a a | a b c, the default */
#define KERF_MIRROR (KERF_BORDER_, 1) /* c b | a b c */
#define KERF_ZERO (KERF_BORDER_, 2)   /* 0 0 | a b c */
#define KERF_WRAP (KERF_BORDER_, 3)   /* y z | a b c */

/* An input whose array has one element for each row, or for each column. The function takes a `type`. */
#define KERF_PER_ROW(type) (KERF_LINE_, type, 1)
#define KERF_PER_COLUMN(type) (KERF_LINE_, type, 2)

/* Defines the reduction `name` over accumulator data of type `data`. The accumulator comes first, the others in any
 * order. */
#define KERF_REDUCTION(data, name, ...) KERF_REDUCTION_(data, name, __VA_ARGS__)

/* `void function(data *, parameters...)`, with parameters listed as for a kernel. */
#define KERF_ACCUMULATOR(function, ...) (KERF_ACCUMULATOR_, function, __VA_ARGS__)
/* `void function(data *)`. Before it runs, the data is zero bytes, or in C++ what its default constructor makes. */
#define KERF_INITIALIZER(function) (KERF_INITIALIZER_, function, ~)
/* `void function(data *, const data *other)`. Without one, kerf derives it from the accumulator. With one, the
 * operation must be associative and commutative, and the initial value must be its identity. */
#define KERF_COMBINER(function) (KERF_COMBINER_, function, ~)
/* `void function(result *, const data *)`. Without one, the result is the data. */
#define KERF_OUTCONVERTER(result, function) (KERF_OUTCONVERTER_, function, result)

/* Defines `name` as these kernels, applied in turn to each element. The last may be a reduction, and any may be a plan.
 */
#define KERF_FUSE(name, first, ...) KERF_FUSE_(name, first, __VA_ARGS__)

/* Defines `name` as a graph of the following, in any order. */
#define KERF_GRAPH(name, ...) KERF_GRAPH_(name, __VA_ARGS__)

/* Names one of the graph's inputs. */
#define KERF_INPUT(type, value) (KERF_SOURCE_, value, type)
/* Names the result of a kernel, reduction, plan or graph on other values. Several results are named as `(a, b)`. */
#define KERF_STEP(value, kernel, ...) (KERF_NODE_, KERF_AS_LIST_(value), kernel, (__VA_ARGS__))
/* Makes these values outputs. */
#define KERF_OUTPUT(...) (KERF_SINK_, __VA_ARGS__)

/* On a GPU, these ask for an entry point that does what kerf_reduce_rows or kerf_reduce_columns does. */
#define KERF_BY_ROWS(entry, reduction) KERF_LINE_ENTRY_(entry, reduction, 0)
#define KERF_BY_COLUMNS(entry, reduction) KERF_LINE_ENTRY_(entry, reduction, 1)

#if !KERF_ON_GPU_
#include "kerf/launch.h"

/* Runs a kernel or a graph over a `kerf_range`. The arrays are the outputs, then the inputs. An output may be an input
 * itself, unless a window looks at that. */
#define kerf_map(name, range, ...) KERF_LAUNCH_(KERF_MAP_, name, KERF_WITHOUT_, ~, range, __VA_ARGS__)
#define kerf_map_with(name, params, range, ...) KERF_LAUNCH_(KERF_MAP_, name, KERF_WITH_, params, range, __VA_ARGS__)

/* Runs a reduction. After the range come a pointer to the result, then the inputs. */
#define kerf_reduce(name, range, ...) KERF_LAUNCH_(KERF_REDUCE_, name, KERF_WITHOUT_, ~, range, __VA_ARGS__)
#define kerf_reduce_with(name, params, range, ...)                                                                     \
  KERF_LAUNCH_(KERF_REDUCE_, name, KERF_WITH_, params, range, __VA_ARGS__)

/* The same, with an array of results: one for each row, or for each column of each plane. */
#define kerf_reduce_rows(name, range, ...) KERF_LAUNCH_(KERF_ROWS_, name, KERF_WITHOUT_, ~, range, __VA_ARGS__)
#define kerf_reduce_rows_with(name, params, range, ...)                                                                \
  KERF_LAUNCH_(KERF_ROWS_, name, KERF_WITH_, params, range, __VA_ARGS__)
#define kerf_reduce_columns(name, range, ...) KERF_LAUNCH_(KERF_COLUMNS_, name, KERF_WITHOUT_, ~, range, __VA_ARGS__)
#define kerf_reduce_columns_with(name, params, range, ...)                                                             \
  KERF_LAUNCH_(KERF_COLUMNS_, name, KERF_WITH_, params, range, __VA_ARGS__)

#if KERF_HAS_STREAMS_
#include "kerf/stream.h"

/* In CUDA and HIP, the same on a stream, with device memory. They return a `cudaError_t` or a `hipError_t`. Declare the
 * functions with KERF_FUNCTION, which is `__host__ __device__` there, and nothing elsewhere. */
#define kerf_map_on(stream, name, range, ...) KERF_ON_(stream, KERF_MAP_ON_, name, KERF_WITHOUT_, ~, range, __VA_ARGS__)
#define kerf_map_with_on(stream, name, params, range, ...)                                                             \
  KERF_ON_(stream, KERF_MAP_ON_, name, KERF_WITH_, params, range, __VA_ARGS__)
#define kerf_reduce_on(stream, name, range, ...)                                                                       \
  KERF_ON_(stream, KERF_REDUCE_ON_, name, KERF_WITHOUT_, ~, range, __VA_ARGS__)
#define kerf_reduce_with_on(stream, name, params, range, ...)                                                          \
  KERF_ON_(stream, KERF_REDUCE_ON_, name, KERF_WITH_, params, range, __VA_ARGS__)
#define kerf_reduce_rows_on(stream, name, range, ...)                                                                  \
  KERF_ON_(stream, KERF_ROWS_ON_, name, KERF_WITHOUT_, ~, range, __VA_ARGS__)
#define kerf_reduce_rows_with_on(stream, name, params, range, ...)                                                     \
  KERF_ON_(stream, KERF_ROWS_ON_, name, KERF_WITH_, params, range, __VA_ARGS__)
#define kerf_reduce_columns_on(stream, name, range, ...)                                                               \
  KERF_ON_(stream, KERF_COLUMNS_ON_, name, KERF_WITHOUT_, ~, range, __VA_ARGS__)
#define kerf_reduce_columns_with_on(stream, name, params, range, ...)                                                  \
  KERF_ON_(stream, KERF_COLUMNS_ON_, name, KERF_WITH_, params, range, __VA_ARGS__)
#endif

#endif
#endif
#endif
