/* Part of kerf.hpp: the arrays of a launch. */
#ifndef KERF_CPP_VIEW_H
#define KERF_CPP_VIEW_H
#pragma clang system_header

#include <stddef.h>
#include <type_traits>

namespace kerf {

/* Elements that something else owns: `height` rows of `width`, which start `pitch` bytes apart. 0 means no gap. */
template <class T> struct view {
  constexpr view(T *data, size_t width, size_t height = 1, size_t pitch = 0)
      : data(data), width(width), height(height), pitch(pitch) {}
  T *data;
  size_t width, height, pitch;
};

namespace detail {

struct no_range {};

/* Thrust's containers give a pointer with `get()`. */
template <class T> T *address(T *pointer) { return pointer; }
template <class Pointer> auto address(Pointer pointer) -> decltype(pointer.get()) { return pointer.get(); }

template <class Range, class = void> constexpr bool is_contiguous = false;
template <class Range>
constexpr bool is_contiguous<
    Range, std::void_t<decltype(detail::address(std::declval<Range &>().data()) + std::declval<Range &>().size())>> =
    true;

template <class> constexpr bool is_view = false;
template <class T> constexpr bool is_view<view<T>> = true;

template <class Range> auto view_of(Range &range) {
  if constexpr (is_view<std::remove_const_t<Range>>)
    return range;
  else if constexpr (std::rank_v<Range> == 1)
    return view(&range[0], std::extent_v<Range>);
  else if constexpr (std::rank_v<Range> == 2)
    return view(&range[0][0], std::extent_v<Range, 1>, std::extent_v<Range>);
  else if constexpr (is_contiguous<Range>)
    return view(detail::address(range.data()), range.size());
  else
    return view<no_range>(nullptr, 0);
}

} // namespace detail
} // namespace kerf

#endif
