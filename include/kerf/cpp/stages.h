/* Part of kerf.hpp: what can be done with functions before a launch. */
#ifndef KERF_CPP_STAGES_H
#define KERF_CPP_STAGES_H
#pragma clang system_header

#include "../marks.h"

#include <type_traits>

namespace kerf {

/* What lies beyond the edges, as for KERF_WINDOW. */
enum border { clamp, mirror, zero, wrap };

namespace detail {

template <class Function, size_t Width, size_t Height, border Border> struct windowed {
  Function function;
};

template <class Function> struct placed {
  Function function;
};

template <class First, class Second> struct chain {
  First first;
  Second second;

  template <class... In> KERF_FUNCTION auto operator()(const In &...in) const -> decltype(second(first(in...))) {
    return second(first(in...));
  }
};

} // namespace detail

/* `function` gets its first input with the neighbours, as `const T (&)[Height][Width]`. */
template <size_t Width, size_t Height, border Border = clamp, class Function>
constexpr detail::windowed<Function, Width, Height, Border> window(Function function) {
  static_assert(Width % 2 == 1 && Height % 2 == 1 && Width <= 63 && Height <= 63,
                "kerf: a window is centred on its element, so each of its sizes must be odd, and from 1 to 63");
  return {function};
}

/* `function` gets `uint32_t x, uint32_t y` after its inputs. */
template <class Function> constexpr detail::placed<Function> with_position(Function function) { return {function}; }

/* Applies the functions in turn to each element. In a reduction, the last is the accumulator. */
template <class Function> constexpr Function fuse(Function function) { return function; }
template <class First, class Second, class... Rest> constexpr auto fuse(First first, Second second, Rest... rest) {
  return kerf::fuse(detail::chain<First, Second>{first, second}, rest...);
}

namespace detail {

template <class Function> constexpr size_t stage_count = 1;
template <class First, class Second>
constexpr size_t stage_count<chain<First, Second>> = stage_count<First> + stage_count<Second>;

/* Chains may nest. This counts through them. */
template <size_t Index, class Function> KERF_FUNCTION const auto &stage_of(const Function &whole) {
  if constexpr (stage_count<Function> == 1)
    return whole;
  else if constexpr (Index < stage_count<decltype(whole.first)>)
    return detail::stage_of<Index>(whole.first);
  else
    return detail::stage_of<Index - stage_count<decltype(whole.first)>>(whole.second);
}

/* How a stage takes its arguments, and the function inside the wrappers that say so. */
template <class Function> struct manner {
  using function = Function;
  static constexpr kerf_reach_ reach = {0, 0, 0};
  static constexpr bool has_position = false;
  KERF_FUNCTION static const function &unwrap(const Function &stage) { return stage; }
};

template <class Inner> struct wrapped : manner<Inner> {
  template <class Stage> KERF_FUNCTION static const typename manner<Inner>::function &unwrap(const Stage &stage) {
    return manner<Inner>::unwrap(stage.function);
  }
};

template <class Inner, size_t Width, size_t Height, border Border>
struct manner<windowed<Inner, Width, Height, Border>> : wrapped<Inner> {
  static constexpr kerf_reach_ reach = {Border, Width, Height};
};

template <class Inner> struct manner<placed<Inner>> : wrapped<Inner> {
  static constexpr bool has_position = true;
};

} // namespace detail
} // namespace kerf

#endif
