/* Part of kerf.h: checks of the function that a mark names. */
#ifndef KERF_SIGNATURE_H
#define KERF_SIGNATURE_H
#pragma clang system_header

#include "preprocessor.h"

#ifdef __cplusplus
extern "C++" {
template <bool Holds> struct kerf_verdict_ {
  static constexpr bool holds = Holds;
};

/* An input is taken by value or by reference, whichever the mark lists. A pointer is taken as it is listed. */
template <class T> struct kerf_other_way_ {
  typedef const T &type;
};
template <class T> struct kerf_other_way_<const T &> {
  typedef T type;
};
template <class T> struct kerf_other_way_<T *> {
  typedef T *type;
};

/* Looks no further than the first that holds, since trying a type on a template may compile its body. */
template <class First, class Second, bool = First::holds> struct kerf_either_ : First {};
template <class First, class Second> struct kerf_either_<First, Second, false> : Second {};

/* Whether the function has the type `Chosen` with more parameters, which take each of `Rest` in either way. */
template <class Probe, class Chosen, class Rest> struct kerf_fits_ : decltype(Probe::template kerf_as<Chosen>(0)) {};
template <class Probe, class Result, class... Chosen, class Next, class... Rest>
struct kerf_fits_<Probe, Result(Chosen...), void(Next, Rest...)>
    : kerf_either_<kerf_fits_<Probe, Result(Chosen..., Next), void(Rest...)>,
                   kerf_fits_<Probe, Result(Chosen..., typename kerf_other_way_<Next>::type), void(Rest...)>> {};

constexpr bool kerf_is_identifier_(const char *text) {
  return !*text || (*text != ':' && *text != '<' && kerf_is_identifier_(text + 1));
}
}

/* clang-format off */
/* These cast, since the name may be overloaded, a template or noexcept. */
#define KERF_HAS_TYPE_(function, ...) (sizeof(static_cast<__typeof__(__VA_ARGS__) *>(&function)) != 0)
#define KERF_CHECK_TYPE_(name, function, message, result, ...) \
  extern "C++" { \
  struct name##_kerf_probe { \
    template <class kerf_type> \
    KERF_FUNCTION static kerf_verdict_<sizeof(static_cast<kerf_type *>(&function)) != 0> kerf_as(int); \
    template <class> KERF_FUNCTION static kerf_verdict_<false> kerf_as(long); \
  }; \
  } \
  KERF_REQUIRE_((kerf_fits_<name##_kerf_probe, result(), void(__VA_ARGS__)>::holds), message)
/* clang-format on */
#define KERF_IS_IDENTIFIER_(text) kerf_is_identifier_(text)
#else
#define KERF_HAS_TYPE_(function, ...) KERF_SAME_(__typeof__(function), __VA_ARGS__)
#define KERF_CHECK_TYPE_(name, function, message, result, ...)                                                         \
  KERF_REQUIRE_(KERF_HAS_TYPE_(function, result(__VA_ARGS__)), message)
#define KERF_IS_IDENTIFIER_(text) 1
#endif

/* A mark makes its declarations' names from its own. This comes first, so that clang's first error gives the cause. */
#define KERF_CHECK_NAME_(name)                                                                                         \
  KERF_REQUIRE_(KERF_IS_IDENTIFIER_(#name), "'" #name "' cannot name a kernel; write KERF_AS(a_name, " #name ")");     \
  enum { name##_is_marked_twice_so_name_one_with_KERF_AS }

#endif
