/* Part of kerf.hpp: leaves the marks, thunks and placeholders that kerf.h's macros do, for each stage of a launch. */
#ifndef KERF_CPP_MARKS_H
#define KERF_CPP_MARKS_H
#pragma clang system_header

#include "stages.h"

/* On a GPU, kerf-entries puts the launch's parameters in the place of this call. The CPU's launches never make it. */
extern "C" __attribute__((weak, noinline)) inline KERF_FUNCTION const void *kerf_launch_parameters() noexcept {
  __builtin_trap();
}

namespace kerf::detail {

template <class...> struct list {};

/* What a stage gives if it cannot be called with its inputs. */
struct mismatch {};

/* The parameters of a launch. A map's `initial` is a dummy. */
template <class Function, class T> struct job {
  T initial;
  Function function;
};

template <class Function, class... Arguments>
KERF_FUNCTION auto try_call(int, const Function &function, Arguments &&...arguments)
    -> decltype(function(static_cast<Arguments &&>(arguments)...));
template <class... Any> KERF_FUNCTION mismatch try_call(long, Any &&...);

/* The type in which a stage gets its input with this number. */
template <class Stage, size_t Number, class T, bool = Number == 0 && manner<Stage>::reach.width != 0> struct input {
  using type = const T;
};
template <class Stage, size_t Number, class T> struct input<Stage, Number, T, true> {
  using type = const T[manner<Stage>::reach.height][manner<Stage>::reach.width];
};

/* Each of the `Arguments` is a reference. */
template <class Stage, class... Arguments> struct call {
  using function = const typename manner<Stage>::function;
  template <class... Position>
  using with = std::decay_t<decltype(detail::try_call(0, std::declval<function &>(), std::declval<Arguments>()...,
                                                      std::declval<Position &>()...))>;
  static auto probe() {
    if constexpr (manner<Stage>::has_position)
      return (with<const uint32_t, const uint32_t> *)nullptr;
    else
      return (with<> *)nullptr;
  }
  using result = std::remove_pointer_t<decltype(probe())>;

  KERF_FUNCTION static decltype(auto) run(const Stage &stage, const uint32_t x, const uint32_t y,
                                          Arguments... arguments) {
    if constexpr (manner<Stage>::has_position)
      return manner<Stage>::unwrap(stage)(arguments..., x, y);
    else
      return manner<Stage>::unwrap(stage)(arguments...);
  }
};

struct source_place {
  char file[256];
  size_t line;
};

/* For kerf's messages. clang spells a lambda's type as `(lambda at FILE:LINE:COLUMN)`, and any other by its name. */
template <class Function> constexpr source_place place_of() {
  const char *start = __builtin_strchr(__PRETTY_FUNCTION__, '=') + 2, *end = start + __builtin_strlen(start) - 1;
  source_place place = {{}, 1};
  if (__builtin_strncmp(start, "(lambda at ", 11) == 0) {
    start += 11;
    for (int colons = 0; colons < 2;)
      colons += *--end == ':';
    place.line = 0;
    for (const char *digit = end + 1; *digit != ':'; ++digit)
      place.line = 10 * place.line + (*digit - '0');
  }
  for (size_t i = 0; start + i < end && i + 1 < sizeof place.file; ++i)
    place.file[i] = start[i];
  return place;
}

/* Each file has its own marks and loops, even of a function object that several share. */
namespace {

template <class Mark> kerf_work_ work = {Mark::axes, 0, 0, 0, 0, 0};
template <class T, class Mark> KERF_DEVICE_DATA_ kerf_parts_ parts = {0, sizeof(T), 0, 0, 0, 0, 0};

template <class Mark> struct placeholder {
  __attribute__((noinline)) KERF_FUNCTION static void loop(void *info, uint32_t x1, uint32_t x2, void *accumulator) {
    kerf_needs_the_plugin(info, x1, x2, accumulator, KERF_WORK_(work<Mark>));
  }
};

/* The stage with this index, on these inputs. The last gives an `Out`, or if the job `Reduces` accumulates into one. */
template <class Job, class Out, bool Reduces, size_t Index, class Inputs, class Numbers> struct stage;
template <class Job, class Out, bool Reduces, size_t Index, class... In>
using stage_on = stage<Job, Out, Reduces, Index, list<In...>, std::index_sequence_for<In...>>;

template <class Job, class Out, bool Reduces, size_t Index, class... In, size_t... Number>
struct stage<Job, Out, Reduces, Index, list<In...>, std::index_sequence<Number...>> {
  using type = std::decay_t<decltype(detail::stage_of<Index>(std::declval<const Job &>().function))>;
  static constexpr bool is_last = Index + 1 == stage_count<decltype(Job::function)>, accumulates = Reduces && is_last;
  static constexpr size_t axes = manner<type>::has_position ? 3 : 0;
  static constexpr bool has_window = manner<type>::reach.width != 0;

  using caller = std::conditional_t<accumulates, call<type, Out &, typename input<type, Number, In>::type &...>,
                                    call<type, typename input<type, Number, In>::type &...>>;
  using given = typename caller::result;
  using result = std::conditional_t<is_last, Out, given>;
  static constexpr bool is_callable = !std::is_same_v<given, mismatch>;
  static constexpr bool gives_result() {
    /* An accumulator that would take a temporary may be changing a copy. */
    if constexpr (accumulates)
      return std::is_void_v<given> &&
             std::is_same_v<typename call<type, Out &&, typename input<type, Number, In>::type &...>::result, mismatch>;
    else
      return is_last ? std::is_convertible_v<given, Out> : std::is_trivially_copyable_v<given>;
  }

  KERF_FUNCTION static void body(void *target, const In *...in, const void *params, uint32_t x, uint32_t y, uint32_t) {
    const type &own = detail::stage_of<Index>(static_cast<const Job *>(params)->function);
    if constexpr (accumulates) {
      caller::run(own, x, y, *static_cast<Out *>(target), *in...);
    } else {
      result value = caller::run(own, x, y, *reinterpret_cast<typename input<type, Number, In>::type *>(in)...);
      __builtin_memcpy(target, &value, sizeof value);
    }
  }

  KERF_FUNCTION static void initialize(void *to) { __builtin_memcpy(to, kerf_launch_parameters(), sizeof(Out)); }
  __attribute__((noinline)) KERF_FUNCTION static void combine(void *to, const void *from) {
    kerf_needs_the_plugin(to, 0, 0, from, 0);
  }
  static void finish(void *to, const void *from) { __builtin_memcpy(to, from, sizeof(Out)); }

  static constexpr kerf_shape_ shapes[] = {{sizeof(In), alignof(In)}..., {0, 0}};

  KERF_FUNCTION static void marks() {
    constexpr kerf_reach_ reach = manner<type>::reach;
    static constexpr kerf_reach_ reaches[sizeof...(In) + 1] = {{reach.kind, reach.width, reach.height}};
    static constexpr source_place place = place_of<typename manner<type>::function>();
    constexpr size_t line = place.line;
    /* clang-format off */
    if constexpr (accumulates) {
      __attribute__((used)) static const kerf_mark_ mark = {
          KERF_MARK_FORMAT_, "reduction", place.file, line, placeholder<stage>::loop, 0, (kerf_function_ *)body, shapes,
          KERF_SHAPE_(Job), KERF_SHAPE_(Out), KERF_SHAPE_(Out), initialize, combine, 0, &parts<Out, stage>, reaches, 0};
    } else {
      __attribute__((used)) static const kerf_mark_ mark = {
          KERF_MARK_FORMAT_, "map", place.file, line, placeholder<stage>::loop, 0, (kerf_function_ *)body, shapes,
          KERF_SHAPE_(Job), KERF_SHAPE_(result), {0, 0}, 0, 0, 0, 0, reaches, 0};
    }
    /* clang-format on */
  }

  static kerf_reducer_ reducer(int) {
    return {sizeof(Out),  alignof(Out), initialize, combine, finish, &parts<Out, stage>, placeholder<stage>::loop,
            &work<stage>, shapes};
  }
};

/* All stages of a launch. */
template <class... Stages> struct plan {
  using last = std::remove_pointer_t<decltype(((Stages *)nullptr, ...))>;
  using whole = std::conditional_t<sizeof...(Stages) == 1, last, plan>;
  static constexpr size_t axes = (Stages::axes | ...);
  static constexpr bool has_window = (Stages::has_window || ...);
  static constexpr kerf_expand_ *loop = placeholder<whole>::loop;

  KERF_FUNCTION static void marks() {
    (Stages::marks(), ...);
    if constexpr (sizeof...(Stages) > 1) {
      static constexpr kerf_expand_ *stages[] = {placeholder<Stages>::loop..., nullptr};
      __attribute__((used)) static const kerf_mark_ mark = {KERF_MARK_FORMAT_, "chain", __FILE__,
                                                            __LINE__,          loop,    stages};
    }
  }
};

/* Returns a pointer to the plan that starts with `Done` and `Next`, or `mismatch` after one error. */
template <class Job, class Out, bool Reduces, class Next, class... Done> auto plan_from() {
  if constexpr (!Next::is_callable) {
    static_assert(Next::is_callable, "kerf: a function cannot be called with the elements that it gets; it takes each "
                                     "input by value or as const, after a reference to the initial value's own type in "
                                     "an accumulator, and before x and y under with_position; it must not be mutable");
    return mismatch{};
  } else if constexpr (!Next::gives_result()) {
    static_assert(!Next::accumulates,
                  "kerf: an accumulator changes its first parameter, a `T &` or an `auto &`, and returns nothing");
    static_assert(Next::accumulates, "kerf: a function's result must be trivially copyable, and the last one's must "
                                     "convert to the output's elements");
    return mismatch{};
  } else if constexpr (Next::accumulates && Next::has_window) {
    static_assert(!Next::has_window,
                  "kerf: an accumulator cannot take a window; give that to a function, and fuse the two");
    return mismatch{};
  } else if constexpr (Next::is_last) {
    return (plan<Done..., Next> *)nullptr;
  } else {
    return plan_from<Job, Out, Reduces, stage_on<Job, Out, Reduces, sizeof...(Done) + 1, typename Next::result>,
                     Done..., Next>();
  }
}

} // namespace
} // namespace kerf::detail

#endif
