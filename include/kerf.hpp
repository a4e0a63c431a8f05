/* kerf for C++17: lambdas and function objects as fused, vectorised loops or GPU kernels. docs/kerf-hpp.md is the
 * manual.
 *
 *   kerf::map(out, [k](float v) { return k * v; }, in);
 *   long bright = kerf::reduce(0L, [](long &n, float v) { n += v > 1; }, in);
 *   kerf::map(kerf::on(stream), out, kerf::fuse(f, g), in);    // in CUDA or HIP
 *
 * Build with `clang++ -O2 -fpass-plugin=libkerf.so`. The namespace `detail` is not part of the interface.
 */
#ifndef KERF_HPP
#define KERF_HPP

#if __cplusplus < 201703L
#error "kerf.hpp needs C++17; kerf.h works from C++11"
#endif

#include "kerf.h"
#include "kerf/cpp/launch.h"

namespace kerf {

struct on;

/* The functions of a launch have internal linkage, since each file gets loops of its own. */

/* Sets each element of `out` to `function(in...)`. */
template <class Out, class Function, class... In>
static std::enable_if_t<!std::is_same_v<std::decay_t<Out>, on>> map(Out &&out, const Function &function,
                                                                    const In &...in) {
  detail::map(detail::cpu{}, detail::view_of(out), function, detail::view_of(in)...);
}

/* Calls `accumulate(result, in...)` for each element, starting from `initial`. */
template <class T, class Function, class... In>
static std::enable_if_t<!std::is_same_v<T, on>, T> reduce(T initial, const Function &accumulate, const In &...in) {
  T result = initial;
  detail::reduce(detail::cpu{}, &result, initial, accumulate, detail::view_of(in)...);
  return result;
}

#if KERF_HAS_STREAMS_
struct on {
  explicit on(kerf_stream stream = nullptr) : stream(stream) {}
  kerf_stream stream;
};

template <class Out, class Function, class... In>
static kerf_error map(on where, Out &&out, const Function &function, const In &...in) {
  return detail::map(detail::gpu{where.stream}, detail::view_of(out), function, detail::view_of(in)...);
}

/* `result` is memory that the device can write. */
template <class T, class Function, class... In>
static kerf_error reduce(on where, T *const &result, const std::common_type_t<T> &initial, const Function &accumulate,
                         const In &...in) {
  return detail::reduce(detail::gpu{where.stream}, result, initial, accumulate, detail::view_of(in)...);
}
#endif

} // namespace kerf

#endif
