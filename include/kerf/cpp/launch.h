/* Part of kerf.hpp: checks a launch's types and sizes, and hands it to kerf.h's launches. */
#ifndef KERF_CPP_LAUNCH_H
#define KERF_CPP_LAUNCH_H
#pragma clang system_header

#include <stdexcept>
#include <utility>

#include "../launch.h"
#include "marks.h"
#include "view.h"

namespace kerf::detail {

struct extent {
  size_t width, height;
};

[[noreturn]] inline void refuse(const char *problem) {
#ifdef __cpp_exceptions
  throw std::invalid_argument(problem);
#else
  kerf_abort_("kerf.hpp", problem);
#endif
}

/* An array of one row may stand for several rows without gaps. */
template <class... T> __attribute__((always_inline)) inline kerf_range range_of(view<T>... arrays) {
  const extent all[] = {{arrays.width, arrays.height}...};
  extent whole = all[0];
  for (extent each : all)
    whole = each.height != 1 ? each : whole;
  for (extent each : all)
    if (each.height == 1 ? each.width != whole.width * whole.height
                         : each.width != whole.width || each.height != whole.height)
      refuse("kerf: the ranges of a launch differ in size");
  return kerf_2d(whole.width, whole.height);
}

template <class T> size_t pitch_of(view<T> array) { return array.height == 1 ? 0 : array.pitch; }

/* Returns a pointer to the plan, or `mismatch` after one error. */
template <class Function, class Out, bool Reduces, class... In> static auto checked_plan() {
  constexpr bool are_ranges = !(std::is_same_v<Out, no_range> || ... || std::is_same_v<In, no_range>);
  constexpr bool are_plain = (std::is_trivially_copyable_v<Out> && ... && std::is_trivially_copyable_v<In>);
  constexpr bool has_count = sizeof...(In) <= KERF_MAX_INPUTS && sizeof...(In) >= Reduces;
  constexpr bool is_object = std::is_class_v<Function> && std::is_trivially_copyable_v<Function>;
  static_assert(are_ranges,
                "kerf: an array must have data() and size(), or be a C array or a kerf::view(pointer, size)");
  static_assert(are_plain, "kerf: elements and results must be trivially copyable");
  static_assert(!std::is_const_v<Out>, "kerf: the output is const; it comes first, and the inputs after the function");
  static_assert(has_count, "kerf: a launch takes up to 8 inputs, and a reduction at least one");
  static_assert(is_object || !are_ranges,
                "kerf: a launch copies the bytes of its function, which must be a lambda or a "
                "function object; wrap a plain function in a lambda, and capture a container by its data()");
  if constexpr (are_ranges && are_plain && !std::is_const_v<Out> && has_count && is_object) {
    using Job = job<Function, std::conditional_t<Reduces, Out, char>>;
    return plan_from<Job, Out, Reduces, stage_on<Job, Out, Reduces, 0, std::remove_const_t<In>...>>();
  } else {
    return mismatch{};
  }
}

struct cpu {
  using status = void;

  template <class Plan, bool Reduces>
  __attribute__((always_inline)) static void run(kerf_launch_ *launch, const kerf_range *range, Plan *) {
    Plan::marks();
    launch->expand = Plan::loop;
    launch->work = work<typename Plan::whole>;
    if constexpr (!Reduces)
      kerf_map_(launch, range);
    else if constexpr (Plan::has_window)
      kerf_run_sinks_(launch, range, 1, Plan::last::reducer);
    else
      kerf_reduce_(launch, range, Plan::last::reducer(0));
  }
};

#if KERF_HAS_STREAMS_
struct gpu {
  using status = kerf_error;
  kerf_stream stream;

  template <class Plan, bool Reduces> kerf_error run(kerf_launch_ *launch, const kerf_range *range, Plan *) const {
    /* Only the CPU's loop knows which inputs a later stage's window looks at, so all count. */
    launch->work = {Plan::axes, 0, 0, 0, 0, Plan::has_window ? SIZE_MAX : 0};
    return kerf_launch_on_<Plan>(stream, launch, range, Reduces, false);
  }
};
#endif

template <bool Reduces, class Where, class Out, class Job, class... In>
__attribute__((always_inline)) static inline
    typename Where::status start(Where where, kerf_range range, Out *out, const Job &job, view<In>... in) {
  auto plan = checked_plan<decltype(job.function), Out, Reduces, In...>();
  if constexpr (std::is_pointer_v<decltype(plan)>) {
    const kerf_array_ arrays[] = {{out, sizeof(Out), {0, 0}}, {in.data, sizeof(In), {0, 0}}...};
    size_t next = 0;
    ((range.in[next++].row = pitch_of(in)), ...);
    kerf_launch_ launch;
    launch.name = Reduces ? "kerf::reduce" : "kerf::map";
    launch.params = &job;
    launch.initial = &job.initial;
    kerf_set_arrays_(&launch, arrays, 1 + sizeof...(In), 1);
    return where.template run<std::remove_pointer_t<decltype(plan)>, Reduces>(&launch, &range, plan);
  } else {
    return typename Where::status();
  }
}

template <class Where, class Out, class Function, class... In>
static auto map(Where where, view<Out> out, const Function &function, view<In>... in) {
  kerf_range range = range_of(out, in...);
  range.out.row = pitch_of(out);
  return start<false>(where, range, out.data, job<std::decay_t<Function>, char>{0, function}, in...);
}

template <class Where, class T, class Function, class... In>
static auto reduce(Where where, T *result, const T &initial, const Function &accumulate, view<In>... in) {
  return start<true>(where, range_of(in...), result, job<std::decay_t<Function>, T>{initial, accumulate}, in...);
}

} // namespace kerf::detail

#endif
