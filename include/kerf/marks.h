/* Part of kerf.h: what KERF_KERNEL and KERF_REDUCTION expand to. graph.h has KERF_FUSE and KERF_GRAPH.
 *
 * For the plugin, each leaves a `struct kerf_mark_`, thunks with one fixed signature, and placeholders for the
 * functions that the plugin defines. For plans and launches, each leaves these, prefixed with its name:
 *
 *   _kerf_output0   the output element, or the reduction's result; a graph numbers its further outputs too
 *   _kerf_outputs   how many outputs it has
 *   _kerf_inputs    `void(void *, const input *...)`
 *   _kerf_arrays    the same, with any further outputs before the inputs
 *   _kerf_params    `const parameters *`, or `kerf_null_`
 *   _kerf_axes      a bit for each coordinate that it takes
 *   _kerf_reduces   a bit for each output that is a reduction's result; `_kerf_reducer(output)` describes that
 *   _kerf_staged    whether it has a window or several outputs, and so is no function of one element
 *   _kerf_expand    its loop over some rows
 *   _kerf_work      what the plugin tells launches about that loop
 *   _kerf_rows      with _kerf_columns: a reduction's loops that give a result for each line
 */
#ifndef KERF_MARKS_H
#define KERF_MARKS_H
#pragma clang system_header

#include "preprocessor.h"
#include "signature.h"

#include <stddef.h>
#include <stdint.h>

#if (defined(__NVPTX__) || defined(__AMDGPU__)) && !defined(__CUDA__) && !defined(__HIP__)
#define KERF_ON_GPU_ 1
#else
#define KERF_ON_GPU_ 0
#endif

/* In CUDA and HIP, the device's half of the compilation has only the marks that a launch on a stream asks for. */
#if defined(__CUDA__) || defined(__HIP__)
#define KERF_FUNCTION __attribute__((host, device))
#else
#define KERF_FUNCTION
#endif
#if (defined(__CUDA__) && defined(__CUDA_ARCH__)) || defined(__HIP_DEVICE_COMPILE__)
#define KERF_IN_DEVICE_HALF_ 1
#define KERF_DEVICE_DATA_ __attribute__((device))
#define KERF_WORK_(...) 0
#else
#define KERF_IN_DEVICE_HALF_ 0
#define KERF_DEVICE_DATA_
#define KERF_WORK_(...) &__VA_ARGS__
#endif
#if __cplusplus >= 201402L &&                                                                                          \
    ((defined(__CLANG_CUDA_RUNTIME_WRAPPER_H__) && CUDART_VERSION >= 11020) ||                                         \
     (defined(__HIP__) && defined(HIP_INCLUDE_HIP_HIP_RUNTIME_H) && HIP_VERSION >= 50200000))
#define KERF_HAS_STREAMS_ 1
#else
#define KERF_HAS_STREAMS_ 0
#endif

#define KERF_MAX_INPUTS 8

/* The plugin and its loops know these layouts, so neither `#pragma pack` nor -fpack-struct may change them. */
#pragma pack(push, 16)

typedef void kerf_function_(void);
typedef void kerf_expand_(void *info, uint32_t x1, uint32_t x2, void *accumulator);

struct kerf_shape_ {
  size_t size, align;
};

/* How a launch may cut a reduction into parts. Where the plugin derives the combiner, it rewrites this. */
struct kerf_parts_ {
  size_t takes_own_data; /* Whether the accumulator has the type that would let it be its own combiner. */
  size_t size;           /* Of a part: the data, then any hidden fields. 0 if there can be only one part. */
  void (*clear)(void *); /* Starts each part but the first. Without it, all start with the initial value. */
  /* The rest is for the generated loops: see split.rs. */
  void (*merge)(void *, const void *);
  int (*is_exact)(const void *, uint64_t);
  size_t clock, is_contiguous;
};

/* The plugin finds this through the loop's placeholder, and fills in all but the first field: see placeholder.rs. */
struct kerf_work_ {
  size_t axes;
  size_t cost;     /* Estimated picoseconds for one element. */
  size_t is_exact; /* Whether a reduction gives the same bits however it is cut into parts. */
  /* A bit for each input that has one element for a row, has one for a column, or is read around the element. */
  size_t per_row, per_column, windowed;
};

/* Which elements of an input a kernel gets. A window has a size, and `kind` is then its border. */
struct kerf_reach_ {
  size_t kind, width, height;
};

/* Stored IR holds this, so a change needs a new format string, and a reader for the old one in marks.rs. */
struct kerf_mark_ {
  const char *format, *name, *file;
  size_t line;
  kerf_expand_ *expand;
  kerf_expand_ *const *stages;
  kerf_function_ *body;
  const struct kerf_shape_ *inputs;
  struct kerf_shape_ params, result, data;
  void (*initialize)(void *);
  void (*combine)(void *, const void *);
  void (*finish)(void *, const void *);
  const struct kerf_parts_ *parts;
  const struct kerf_reach_ *reaches; /* One for each input. */
  const char *wiring;                /* Of a graph, whose steps are its stages. */
};

struct kerf_reducer_ {
  size_t size, align;
  void (*initialize)(void *);
  void (*combine)(void *, const void *);
  void (*finish)(void *, const void *);
  const struct kerf_parts_ *parts;
  /* The reduction itself, without the stages before it. */
  kerf_expand_ *expand;
  const struct kerf_work_ *work;
  const struct kerf_shape_ *inputs;
};

#pragma pack(pop)

#ifdef __cplusplus
extern "C++" {
/* A placement `new` of kerf's own, since a GPU build may have no <new>. */
struct kerf_place_ {
  void *address;
};
KERF_FUNCTION inline void *operator new(size_t, kerf_place_ place) { return place.address; }
KERF_FUNCTION inline void operator delete(void *, kerf_place_) {}

template <class T, bool = __is_constructible(T) && !__is_trivially_constructible(T)> struct kerf_constructor_ {
  enum { exists = 1 };
  KERF_FUNCTION static void run(T *data) { ::new (kerf_place_{data}) T(); }
};
template <class T> struct kerf_constructor_<T, false> {
  enum { exists = 0 };
  KERF_FUNCTION static void run(T *) {}
};
}
#define KERF_HAS_CONSTRUCTOR_(type) (int)kerf_constructor_<type>::exists
#define KERF_CONSTRUCT_(data) kerf_constructor_<__typeof__(*(data))>::run(data)
#else
#define KERF_HAS_CONSTRUCTOR_(type) 0
#define KERF_CONSTRUCT_(data) (void)0
#endif

KERF_EXTERN_ KERF_FUNCTION void kerf_needs_the_plugin(const void *, uint32_t, uint32_t, const void *,
                                                      struct kerf_work_ *)
    __attribute__((error("this file uses kerf.h, so compile it with -fpass-plugin=libkerf.so; "
                         "under LTO, link with -Wl,--load-pass-plugin=libkerf.so too")));

KERF_EXTERN_ KERF_FUNCTION void kerf_needs_lines(const void *, uint32_t, uint32_t, const void *, kerf_expand_ *,
                                                 int by_columns)
    __attribute__((error("this file uses kerf.h, so compile it with -fpass-plugin=libkerf.so")));

KERF_EXTERN_ int kerf_describes_member(const char *, ...);

/* clang-format off */

/* What one parameter of a kernel or accumulator becomes, in each of the places that list them. */
#define KERF_TYPE_(id, previous, item) KERF_SWITCH_(KERF_TYPE_, id, item)
#define KERF_TYPE_KERF_INPUT_(id, type) , type
#define KERF_TYPE_KERF_WINDOW_(id, type, shape, width, height, border) , const __typeof__(type) shape
#define KERF_TYPE_KERF_LINE_(id, type, kind) , type
#define KERF_TYPE_KERF_PARAMS_(id, type) , const __typeof__(type) *
#define KERF_TYPE_KERF_AXIS_(id, axis) , uint32_t

#define KERF_POINTER_(id, previous, item) KERF_SWITCH_(KERF_POINTER_, id, item)
#define KERF_POINTER_KERF_INPUT_(id, type) , const KERF_ELEMENT_(type) *id
#define KERF_POINTER_KERF_WINDOW_(id, type, shape, width, height, border) , const __typeof__(type) *id
#define KERF_POINTER_KERF_LINE_(id, type, kind) , const KERF_ELEMENT_(type) *id
#define KERF_POINTER_KERF_PARAMS_(id, type)
#define KERF_POINTER_KERF_AXIS_(id, axis)

#define KERF_VALUE_(id, previous, item) KERF_SWITCH_(KERF_VALUE_, id, item)
#define KERF_VALUE_KERF_INPUT_(id, type) , *id
#define KERF_VALUE_KERF_WINDOW_(id, type, shape, width, height, border) , (const __typeof__(type) shape)id
#define KERF_VALUE_KERF_LINE_(id, type, kind) , *id
#define KERF_VALUE_KERF_PARAMS_(id, type) , (const __typeof__(type) *)kerf_params
#define KERF_VALUE_KERF_AXIS_(id, axis) , kerf_axis##axis

#define KERF_INPUT_SHAPE_(id, previous, item) KERF_SWITCH_(KERF_INPUT_SHAPE_, id, item)
#define KERF_INPUT_SHAPE_KERF_INPUT_(id, type) KERF_SHAPE_(type),
#define KERF_INPUT_SHAPE_KERF_WINDOW_(id, type, shape, width, height, border) KERF_SHAPE_(type),
#define KERF_INPUT_SHAPE_KERF_LINE_(id, type, kind) KERF_SHAPE_(type),
#define KERF_INPUT_SHAPE_KERF_PARAMS_(id, type)
#define KERF_INPUT_SHAPE_KERF_AXIS_(id, axis)

#define KERF_PARAMS_INFO_(id, previous, item) KERF_SWITCH_(KERF_PARAMS_INFO_, id, item)
#define KERF_PARAMS_INFO_KERF_INPUT_(id, type)
#define KERF_PARAMS_INFO_KERF_WINDOW_(id, type, shape, width, height, border)
#define KERF_PARAMS_INFO_KERF_LINE_(id, type, kind)
#define KERF_PARAMS_INFO_KERF_PARAMS_(id, type) (const __typeof__(type) *, KERF_SHAPE_(type)),
#define KERF_PARAMS_INFO_KERF_AXIS_(id, axis)
#define KERF_PARAMS_OF_(part, ...) \
  KERF_APPLY_(part, KERF_OPEN_(KERF_FIRST_(KERF_EACH_(KERF_PARAMS_INFO_, __VA_ARGS__) (kerf_null_, {0, 0}))))
#define KERF_OPEN_(tuple) KERF_UNWRAP_ tuple

#define KERF_CHECK_(id, previous, item) KERF_SWITCH_(KERF_CHECK_, id, item)
#define KERF_CHECK_KERF_INPUT_(id, type) KERF_REQUIRE_(KERF_IS_PLAIN_(KERF_ELEMENT_(type)), "'" #type "' must be trivially copyable");
#define KERF_CHECK_KERF_WINDOW_(id, type, shape, width, height, border) \
  KERF_CHECK_KERF_INPUT_(id, type) \
  KERF_REQUIRE_((width) % 2 == 1 && (height) % 2 == 1 && (width) <= 63 && (height) <= 63, \
                "a window is centred on its element, so each of its sizes must be odd, and from 1 to 63");
#define KERF_CHECK_KERF_LINE_(id, type, kind) KERF_CHECK_KERF_INPUT_(id, type)
#define KERF_CHECK_KERF_PARAMS_(id, type) \
  KERF_REQUIRE_(__builtin_classify_type(*(__typeof__(type) *)0) == KERF_STRUCT_CLASS_ && KERF_IS_PLAIN_(type), \
                "a launch copies one '" #type "', so KERF_PARAMS needs a plain struct; put a table or a pointer in one");
#define KERF_CHECK_KERF_AXIS_(id, axis)
#define KERF_STRUCT_CLASS_ 12

#define KERF_AXIS_BIT_(id, previous, item) KERF_SWITCH_(KERF_AXIS_BIT_, id, item)
#define KERF_AXIS_BIT_KERF_INPUT_(id, type)
#define KERF_AXIS_BIT_KERF_WINDOW_(id, type, shape, width, height, border)
#define KERF_AXIS_BIT_KERF_LINE_(id, type, kind)
#define KERF_AXIS_BIT_KERF_PARAMS_(id, type)
#define KERF_AXIS_BIT_KERF_AXIS_(id, axis) | 1 << axis

#define KERF_REACH_(id, previous, item) KERF_SWITCH_(KERF_REACH_, id, item)
#define KERF_REACH_KERF_INPUT_(id, type) {0, 0, 0},
#define KERF_REACH_KERF_WINDOW_(id, type, shape, width, height, border) {border, (size_t)(width), (size_t)(height)},
#define KERF_REACH_KERF_LINE_(id, type, kind) {kind, 0, 0},
#define KERF_REACH_KERF_PARAMS_(id, type)
#define KERF_REACH_KERF_AXIS_(id, axis)

#define KERF_IS_WINDOW_(id, previous, item) KERF_SWITCH_(KERF_IS_WINDOW_, id, item)
#define KERF_IS_WINDOW_KERF_INPUT_(id, type)
#define KERF_IS_WINDOW_KERF_WINDOW_(id, ...) | 1
#define KERF_IS_WINDOW_KERF_LINE_(id, type, kind)
#define KERF_IS_WINDOW_KERF_PARAMS_(id, type)
#define KERF_IS_WINDOW_KERF_AXIS_(id, axis)

/* After a window's width come its height and its border, each of which may be left out. */
#define KERF_WINDOW_OF_(type, width, ...) KERF_WINDOW_WITH_(type, width, __VA_ARGS__ __VA_OPT__(,) (KERF_BORDER_, 0), ~)
#define KERF_WINDOW_WITH_(type, width, next, after, ...) KERF_SWITCH_(KERF_AFTER_WIDTH_, (type, width, after), next)
#define KERF_AFTER_WIDTH_KERF_BORDER_(held, border) (KERF_WINDOW_, KERF_FIRST_ held, *, KERF_SECOND_OF_ held, 1, border)
#define KERF_AFTER_WIDTH_KERF_INPUT_(held, height) KERF_PLANAR_(height, KERF_UNWRAP_ held)
#define KERF_PLANAR_(...) KERF_PLANAR_OF_(__VA_ARGS__)
#define KERF_PLANAR_OF_(height, type, width, border) (KERF_WINDOW_, type, (*)[width], width, height, KERF_BORDER_OF_(border))
#define KERF_BORDER_OF_(border) KERF_SECOND_(KERF_BORDER_NUMBER_ border, a_border_is_KERF_CLAMP_MIRROR_ZERO_or_WRAP, ~)
#define KERF_BORDER_NUMBER_(tag, number) ~, number

#define KERF_SHAPE_(type) {sizeof(type), __alignof__(type)}
#define KERF_MARK_FORMAT_ "kerf.element.3"
#define KERF_FORMAT_(name) KERF_MARK_FORMAT_, #name, __FILE__, __LINE__, name##_kerf_expand
#define KERF_RECORD_(name) __attribute__((used)) static const struct kerf_mark_ name##_kerf_mark

/* Leaves a mark with these fields. `stages` calls the `_kerf_marks` of a plan's stages. */
#if KERF_IN_DEVICE_HALF_
#define KERF_MARK_(name, stages, ...) \
  KERF_UNUSED_ KERF_FUNCTION static void name##_kerf_marks(void) { \
    KERF_RECORD_(name) = {__VA_ARGS__}; \
    stages \
  } \
  KERF_REQUESTS_(name) \
  struct kerf_shape_
#elif KERF_HAS_STREAMS_
#define KERF_MARK_(name, stages, ...) \
  KERF_UNUSED_ KERF_FUNCTION static void name##_kerf_marks(void) {} \
  KERF_REQUESTS_(name) \
  KERF_RECORD_(name) = {__VA_ARGS__}
#else
#define KERF_MARK_(name, stages, ...) KERF_RECORD_(name) = {__VA_ARGS__}
#endif

/* For stream.h. */
#define KERF_REQUESTS_(name) \
  extern "C++" { namespace { KERF_REQUEST_(name, expand) KERF_REQUEST_(name, rows) KERF_REQUEST_(name, columns) } }
#define KERF_REQUEST_(name, which) \
  template <class = void> struct name##_kerf_##which##_of { \
    KERF_FUNCTION static void marks() { name##_kerf_marks(); } \
    static constexpr kerf_expand_ *loop = name##_kerf_##which; \
  }; \
  typedef name##_kerf_##which##_of<> name##_kerf_##which##_request;
#define KERF_UNUSED_ __attribute__((unused))
#define KERF_INLINE_ KERF_UNUSED_ static inline

/* clang drops `restrict` from members, except in the type names that this builtin passes on. */
#if KERF_ON_GPU_ || KERF_IN_DEVICE_HALF_
#define KERF_DESCRIBE_(type, slot) (void)0
#else
#define KERF_DESCRIBE_(type, slot) \
  __builtin_dump_struct(__builtin_choose_expr(KERF_SAME_(type, kerf_null_), *(struct kerf_shape_ **)slot, *(type *)slot), \
                        kerf_describes_member)
#endif

#define KERF_PLACEHOLDER_(name) \
  KERF_UNUSED_ static struct kerf_work_ name##_kerf_work = {name##_kerf_axes, 0, 0, 0, 0, 0}; \
  __attribute__((noinline)) KERF_FUNCTION static void name##_kerf_expand(void *kerf_a, uint32_t kerf_b, uint32_t kerf_c, void *kerf_d) { \
    kerf_needs_the_plugin(kerf_a, kerf_b, kerf_c, kerf_d, KERF_WORK_(name##_kerf_work)); \
    KERF_DESCRIBE_(name##_kerf_params, kerf_a); \
  } \
  KERF_LINES_(name##_kerf_rows, name, 0) \
  KERF_LINES_(name##_kerf_columns, name, 1)

/* clang leaves it out unless a launch uses it. */
#define KERF_LINES_(function, name, by_columns) \
  __attribute__((noinline, unused)) KERF_FUNCTION static void function(void *kerf_a, uint32_t kerf_b, uint32_t kerf_c, void *kerf_d) { \
    kerf_needs_lines(kerf_a, kerf_b, kerf_c, kerf_d, name##_kerf_expand, by_columns); \
  }

#define KERF_NEEDS_LINES_(name) \
  KERF_REQUIRE_(name##_kerf_reduces != 0 && !name##_kerf_staged, "'" #name "' is not a reduction, or has a window")

/* On a GPU, an unused function of the entry point's name asks for it. */
#if KERF_ON_GPU_
#define KERF_LINE_ENTRY_(entry, name, by_columns) \
  KERF_NEEDS_LINES_(name); \
  __attribute__((used)) static void entry##_kerf_entry(void *, uint32_t, uint32_t, void *) __asm__(#entry "_kerf_entry"); \
  KERF_LINES_(entry##_kerf_entry, name, by_columns) \
  struct kerf_shape_
#else
#define KERF_LINE_ENTRY_(entry, name, by_columns) \
  KERF_NEEDS_LINES_(name)
#endif

/* What kernels and reductions have in common. It ends with the head of the thunk. */
#define KERF_BODY_(name, result, reduces, ...) \
  typedef __typeof__(result) name##_kerf_output0; \
  typedef void name##_kerf_inputs(void * KERF_EACH_(KERF_POINTER_, __VA_ARGS__)); \
  typedef KERF_PARAMS_OF_(KERF_FIRST_, __VA_ARGS__) name##_kerf_params; \
  typedef name##_kerf_inputs name##_kerf_arrays; \
  enum { \
    name##_kerf_axes = 0 KERF_EACH_(KERF_AXIS_BIT_, __VA_ARGS__), \
    name##_kerf_staged = 0 KERF_EACH_(KERF_IS_WINDOW_, __VA_ARGS__), \
    name##_kerf_reduces = reduces, \
    name##_kerf_outputs = 1 \
  }; \
  static const struct kerf_reach_ name##_kerf_reaches[] = {KERF_EACH_(KERF_REACH_, __VA_ARGS__) {0, 0, 0}}; \
  KERF_REQUIRE_(!(reduces && name##_kerf_staged), \
                "the reduction '" #name "' cannot take a window; give that to a kernel, and fuse the two"); \
  static const struct kerf_shape_ name##_kerf_shapes[] = {KERF_EACH_(KERF_INPUT_SHAPE_, __VA_ARGS__) {0, 0}}; \
  KERF_REQUIRE_(sizeof name##_kerf_shapes <= (KERF_MAX_INPUTS + 1) * sizeof(struct kerf_shape_), \
                "'" #name "' has more than 8 inputs"); \
  KERF_REQUIRE_(KERF_IS_PLAIN_(name##_kerf_output0), "the result of '" #name "' must be trivially copyable"); \
  KERF_EACH_(KERF_CHECK_, __VA_ARGS__) \
  KERF_PLACEHOLDER_(name) \
  KERF_FUNCTION static void name##_kerf_body(void *kerf_target KERF_EACH_(KERF_POINTER_, __VA_ARGS__), \
                               KERF_UNUSED_ const void *kerf_params, KERF_UNUSED_ uint32_t kerf_axis0, \
                               KERF_UNUSED_ uint32_t kerf_axis1, KERF_UNUSED_ uint32_t kerf_axis2)

#define KERF_BODY_FIELDS_(name, ...) \
  KERF_FORMAT_(name), 0, (kerf_function_ *)name##_kerf_body, name##_kerf_shapes, \
  KERF_PARAMS_OF_(KERF_REST_, __VA_ARGS__), KERF_SHAPE_(name##_kerf_output0)

/* A kernel's function is its name, or a list of its name and then the function. */
#define KERF_KERNEL_(result, function, ...) KERF_KERNEL_OF_(result, KERF_OPEN_(KERF_NAMED_(function)), __VA_ARGS__)
#define KERF_NAMED_(function) KERF_SECOND_(KERF_HAS_NAME_ function, KERF_OWN_NAME_, ~)(function)
#define KERF_HAS_NAME_(...) ~, KERF_UNWRAP_
#define KERF_OWN_NAME_(function) (function, function)
#define KERF_KERNEL_OF_(...) KERF_KERNEL_WITH_(__VA_ARGS__)
#define KERF_KERNEL_WITH_(result, name, function, ...) \
  KERF_CHECK_NAME_(name); \
  KERF_CHECK_TYPE_(name, function, "'" #name "' does not have the type that KERF_KERNEL lists: the result, then each " \
                   "parameter (coordinates are uint32_t, and a window is a const array [height][width])", \
                   result, KERF_REST_(~ KERF_EACH_(KERF_TYPE_, __VA_ARGS__))); \
  KERF_BODY_(name, result, 0, __VA_ARGS__) { \
    name##_kerf_output0 kerf_value = function(KERF_REST_(~ KERF_EACH_(KERF_VALUE_, __VA_ARGS__))); \
    __builtin_memcpy(kerf_target, &kerf_value, sizeof kerf_value); \
  } \
  KERF_INLINE_ struct kerf_reducer_ name##_kerf_reducer(KERF_UNUSED_ int kerf_output) { \
    struct kerf_reducer_ kerf_none = {0, 0, 0, 0, 0, 0, 0, 0, 0}; \
    return kerf_none; \
  } \
  KERF_MARK_(name, , KERF_BODY_FIELDS_(name, __VA_ARGS__), {0, 0}, 0, 0, 0, 0, name##_kerf_reaches, 0)

/* What each part of a reduction contributes. KERF_PART_ picks one, or else the default that follows. */
#define KERF_PART_(which, fallback, ...) KERF_FIRST_(KERF_EACH_(which, __VA_ARGS__) fallback)

#define KERF_START_(id, previous, item) KERF_SWITCH_(KERF_START_, id, item)
#define KERF_START_KERF_ACCUMULATOR_(id, ...)
#define KERF_START_KERF_INPUT_(id, ...)
#define KERF_START_KERF_INITIALIZER_(id, function, unused) KERF_CHECKED_(function, (kerf_data *), (kerf_own)),
#define KERF_START_KERF_COMBINER_(id, function, unused)
#define KERF_START_KERF_OUTCONVERTER_(id, function, result)

#define KERF_JOIN_(id, previous, item) KERF_SWITCH_(KERF_JOIN_, id, item)
#define KERF_JOIN_KERF_ACCUMULATOR_(id, ...)
#define KERF_JOIN_KERF_INPUT_(id, ...)
#define KERF_JOIN_KERF_INITIALIZER_(id, function, unused)
#define KERF_JOIN_KERF_COMBINER_(id, function, unused) \
  KERF_CHECKED_(function, (kerf_data *, const kerf_data *), ((kerf_data *)kerf_to, (const kerf_data *)kerf_from)),
#define KERF_JOIN_KERF_OUTCONVERTER_(id, function, result)

#define KERF_FINISH_(id, previous, item) KERF_SWITCH_(KERF_FINISH_, id, item)
#define KERF_FINISH_KERF_ACCUMULATOR_(id, ...)
#define KERF_FINISH_KERF_INPUT_(id, ...)
#define KERF_FINISH_KERF_INITIALIZER_(id, function, unused)
#define KERF_FINISH_KERF_COMBINER_(id, function, unused)
#define KERF_FINISH_KERF_OUTCONVERTER_(id, function, result) \
  KERF_CHECKED_(function, (__typeof__(result) *, const kerf_data *), ((__typeof__(result) *)kerf_to, (const kerf_data *)kerf_from)),

#define KERF_RESULT_(id, previous, item) KERF_SWITCH_(KERF_RESULT_, id, item)
#define KERF_RESULT_KERF_ACCUMULATOR_(id, ...)
#define KERF_RESULT_KERF_INPUT_(id, ...)
#define KERF_RESULT_KERF_INITIALIZER_(id, function, unused)
#define KERF_RESULT_KERF_COMBINER_(id, function, unused)
#define KERF_RESULT_KERF_OUTCONVERTER_(id, function, result) result,

/* A trailing comma leaves an empty item. Any other without a tag is a mistake. */
#define KERF_CHECK_PART_(id, previous, item) KERF_SWITCH_(KERF_CHECK_PART_, id, item)
#define KERF_CHECK_PART_KERF_INPUT_(id, ...) \
  KERF_REQUIRE_(sizeof #__VA_ARGS__ == 1, "'" #__VA_ARGS__ "' needs its role around it, such as KERF_COMBINER(...)");
#define KERF_CHECK_PART_KERF_ACCUMULATOR_(id, ...)
#define KERF_CHECK_PART_KERF_INITIALIZER_(id, ...)
#define KERF_CHECK_PART_KERF_COMBINER_(id, ...)
#define KERF_CHECK_PART_KERF_OUTCONVERTER_(id, ...)

#define KERF_CHECKED_(function, types, arguments) \
  KERF_REQUIRE_(KERF_HAS_TYPE_(function, void types), "'" #function "' does not have the type that its role needs"); \
  function arguments

#define KERF_REDUCTION_(data, name, ...) \
  KERF_REDUCTION_OF_(data, name, (__VA_ARGS__), KERF_REST_(KERF_OPEN_(KERF_FIRST_(__VA_ARGS__))))
#define KERF_REDUCTION_OF_(...) KERF_REDUCTION_WITH_(__VA_ARGS__)
#define KERF_REDUCTION_WITH_(data, name, parts, function, ...) \
  typedef __typeof__(data) name##_kerf_data; \
  KERF_EACH_(KERF_CHECK_PART_, KERF_UNWRAP_ parts) \
  KERF_REQUIRE_(KERF_IS_PLAIN_(name##_kerf_data), "the data of '" #name "' must be trivially copyable"); \
  KERF_CHECK_TYPE_(name, function, "'" #function "' does not have the type that KERF_ACCUMULATOR lists (coordinates are uint32_t)", \
                   void, name##_kerf_data * KERF_EACH_(KERF_TYPE_, __VA_ARGS__)); \
  KERF_BODY_(name, KERF_PART_(KERF_RESULT_, data, KERF_UNWRAP_ parts), 1, __VA_ARGS__) { \
    function((name##_kerf_data *)kerf_target KERF_EACH_(KERF_VALUE_, __VA_ARGS__)); \
  } \
  KERF_FUNCTION static void name##_kerf_initialize(void *kerf_to) { \
    typedef name##_kerf_data kerf_data; \
    kerf_data *kerf_own = (kerf_data *)kerf_to; \
    __builtin_memset(kerf_to, 0, sizeof *kerf_own); \
    KERF_CONSTRUCT_(kerf_own); \
    KERF_PART_(KERF_START_, (void)0, KERF_UNWRAP_ parts); \
  } \
  __attribute__((noinline)) KERF_FUNCTION static void name##_kerf_combine(void *kerf_to, const void *kerf_from) { \
    typedef name##_kerf_data kerf_data KERF_UNUSED_; \
    KERF_PART_(KERF_JOIN_, kerf_needs_the_plugin(kerf_to, 0, 0, kerf_from, 0), KERF_UNWRAP_ parts); \
  } \
  KERF_FUNCTION static void name##_kerf_finish(void *kerf_to, const void *kerf_from) { \
    typedef name##_kerf_data kerf_data; \
    KERF_PART_(KERF_FINISH_, __builtin_memcpy(kerf_to, kerf_from, sizeof(kerf_data)), KERF_UNWRAP_ parts); \
  } \
  KERF_DEVICE_DATA_ static struct kerf_parts_ name##_kerf_parts = { \
    KERF_SAME_(void(name##_kerf_data * KERF_EACH_(KERF_TYPE_, __VA_ARGS__)), void(name##_kerf_data *, name##_kerf_data)), \
    sizeof(data), 0, 0, 0, 0, 0}; \
  KERF_INLINE_ struct kerf_reducer_ name##_kerf_reducer(KERF_UNUSED_ int kerf_output) { \
    struct kerf_reducer_ kerf_own = {sizeof(data), __alignof__(data), \
                                     name##_kerf_initialize, name##_kerf_combine, name##_kerf_finish, &name##_kerf_parts, \
                                     name##_kerf_expand, &name##_kerf_work, name##_kerf_shapes}; \
    return kerf_own; \
  } \
  KERF_MARK_(name, , KERF_BODY_FIELDS_(name, __VA_ARGS__), KERF_SHAPE_(data), \
                      KERF_HAS_ANY_(KERF_EACH_(KERF_START_, KERF_UNWRAP_ parts)) | KERF_HAS_CONSTRUCTOR_(name##_kerf_data) \
                          ? name##_kerf_initialize : 0, \
                      name##_kerf_combine, \
                      KERF_HAS_ANY_(KERF_EACH_(KERF_FINISH_, KERF_UNWRAP_ parts)) ? name##_kerf_finish : 0, \
                      &name##_kerf_parts, name##_kerf_reaches, 0)
#define KERF_HAS_ANY_(...) KERF_FIRST_(__VA_OPT__(1,) 0)

/* clang-format on */
#endif
