/* Part of kerf.h: checks of the function that a mark names. */
#ifndef KERF_SIGNATURE_H
#define KERF_SIGNATURE_H
#pragma clang system_header

#include "preprocessor.h"

#ifdef __cplusplus
extern "C++" {
/* The two ways to take an input. A pointer is no input. */
template <class T> struct kerf_passed_ {
  typedef T by_value;
  typedef const T &by_reference;
};
template <class T> struct kerf_passed_<const T &> : kerf_passed_<T> {};
template <class T> struct kerf_passed_<T *> {
  typedef T *by_value, *by_reference;
};

template <bool Holds> struct kerf_verdict_ {
  static constexpr bool holds = Holds;
};

/* The first two pick one function from a template or from overloads. The third lets a plain function mix the ways. */
template <class> struct kerf_signature_;
template <class Result, class... Listed> struct kerf_signature_<Result(Listed...)> {
  static kerf_verdict_<true> fits(Result (*)(Listed...), int);
  static kerf_verdict_<true> fits(Result (*)(typename kerf_passed_<Listed>::by_reference...), long);
  template <class... Own>
  static kerf_verdict_<__is_same(void(typename kerf_passed_<Own>::by_value...),
                                 void(typename kerf_passed_<Listed>::by_value...))>
  fits(Result (*)(Own...), ...);
  template <class Other> static kerf_verdict_<false> fits(Other, ...);
};

constexpr bool kerf_is_identifier_(const char *text) {
  return !*text || (*text != ':' && *text != '<' && kerf_is_identifier_(text + 1));
}
}
#define KERF_HAS_TYPE_(function, ...) decltype(kerf_signature_<__typeof__(__VA_ARGS__)>::fits(&function, 0))::holds
#define KERF_IS_IDENTIFIER_(text) kerf_is_identifier_(text)
#else
#define KERF_HAS_TYPE_(function, ...) KERF_SAME_(__typeof__(function), __VA_ARGS__)
#define KERF_IS_IDENTIFIER_(text) 1
#endif

/* A mark makes its declarations' names from its own. This comes first, so that clang's first error gives the cause. */
#define KERF_CHECK_NAME_(name)                                                                                         \
  KERF_REQUIRE_(KERF_IS_IDENTIFIER_(#name), "'" #name "' cannot name a kernel; write KERF_AS(a_name, " #name ")");     \
  enum { name##_is_marked_twice_so_name_one_with_KERF_AS }

#endif
