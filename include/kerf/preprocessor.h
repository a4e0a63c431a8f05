/* Part of kerf.h: loops over macro arguments, and one spelling for what C and C++ spell differently. */
#ifndef KERF_PREPROCESSOR_H
#define KERF_PREPROCESSOR_H
#pragma clang system_header

/* clang-format off */
#define KERF_UNWRAP_(...) __VA_ARGS__
#define KERF_APPLY_(macro, ...) macro(__VA_ARGS__)
#define KERF_FIRST_(...) KERF_FIRST_OF_(__VA_ARGS__, ~)
#define KERF_FIRST_OF_(first, ...) first
#define KERF_REST_(...) KERF_REST_OF_(__VA_ARGS__)
#define KERF_REST_OF_(first, ...) __VA_ARGS__

/* Expands to `macro(id, held, item)` for each item. Each `id` is a different identifier, and `held` is the context or the
 * item before. A macro cannot recurse, so the steps do 16 items, and each of KERF_SCAN_'s 85 rescans lets them start
 * again: enough for the longest plan. */
#define KERF_EACH_(macro, ...) KERF_EACH_IN_(macro, ~, __VA_ARGS__)
#define KERF_EACH_IN_(macro, context, ...) __VA_OPT__(KERF_SCAN_(KERF_STEP_(macro, KERF_KEEP_, kerf_i, context, __VA_ARGS__, )))
#define KERF_PAIRS_(macro, first, ...) __VA_OPT__(KERF_SCAN_(KERF_STEP_(macro, KERF_PASS_ON_, kerf_i, first, __VA_ARGS__, )))
#define KERF_KEEP_(held, item) held
#define KERF_PASS_ON_(held, item) item
#define KERF_STEP_(m, k, id, held, item, ...) m(id, held, item) __VA_OPT__(KERF_STEP_1_(m, k, id##i, k(held, item), __VA_ARGS__))
#define KERF_STEP_1_(m, k, id, held, item, ...) m(id, held, item) __VA_OPT__(KERF_STEP_2_(m, k, id##i, k(held, item), __VA_ARGS__))
#define KERF_STEP_2_(m, k, id, held, item, ...) m(id, held, item) __VA_OPT__(KERF_STEP_3_(m, k, id##i, k(held, item), __VA_ARGS__))
#define KERF_STEP_3_(m, k, id, held, item, ...) m(id, held, item) __VA_OPT__(KERF_STEP_4_(m, k, id##i, k(held, item), __VA_ARGS__))
#define KERF_STEP_4_(m, k, id, held, item, ...) m(id, held, item) __VA_OPT__(KERF_STEP_5_(m, k, id##i, k(held, item), __VA_ARGS__))
#define KERF_STEP_5_(m, k, id, held, item, ...) m(id, held, item) __VA_OPT__(KERF_STEP_6_(m, k, id##i, k(held, item), __VA_ARGS__))
#define KERF_STEP_6_(m, k, id, held, item, ...) m(id, held, item) __VA_OPT__(KERF_STEP_7_(m, k, id##i, k(held, item), __VA_ARGS__))
#define KERF_STEP_7_(m, k, id, held, item, ...) m(id, held, item) __VA_OPT__(KERF_STEP_8_(m, k, id##i, k(held, item), __VA_ARGS__))
#define KERF_STEP_8_(m, k, id, held, item, ...) m(id, held, item) __VA_OPT__(KERF_STEP_9_(m, k, id##i, k(held, item), __VA_ARGS__))
#define KERF_STEP_9_(m, k, id, held, item, ...) m(id, held, item) __VA_OPT__(KERF_STEP_10_(m, k, id##i, k(held, item), __VA_ARGS__))
#define KERF_STEP_10_(m, k, id, held, item, ...) m(id, held, item) __VA_OPT__(KERF_STEP_11_(m, k, id##i, k(held, item), __VA_ARGS__))
#define KERF_STEP_11_(m, k, id, held, item, ...) m(id, held, item) __VA_OPT__(KERF_STEP_12_(m, k, id##i, k(held, item), __VA_ARGS__))
#define KERF_STEP_12_(m, k, id, held, item, ...) m(id, held, item) __VA_OPT__(KERF_STEP_13_(m, k, id##i, k(held, item), __VA_ARGS__))
#define KERF_STEP_13_(m, k, id, held, item, ...) m(id, held, item) __VA_OPT__(KERF_STEP_14_(m, k, id##i, k(held, item), __VA_ARGS__))
#define KERF_STEP_14_(m, k, id, held, item, ...) m(id, held, item) __VA_OPT__(KERF_STEP_15_(m, k, id##i, k(held, item), __VA_ARGS__))
#define KERF_STEP_15_(m, k, id, held, item, ...) m(id, held, item) __VA_OPT__(KERF_AGAIN_ KERF_CALL_ (m, k, id##i, k(held, item), __VA_ARGS__))
#define KERF_AGAIN_() KERF_STEP_
#define KERF_CALL_ ()
#define KERF_SCAN_(...) KERF_SCAN_16_(KERF_SCAN_16_(KERF_SCAN_16_(KERF_SCAN_16_(__VA_ARGS__))))
#define KERF_SCAN_16_(...) KERF_SCAN_4_(KERF_SCAN_4_(KERF_SCAN_4_(KERF_SCAN_4_(__VA_ARGS__))))
#define KERF_SCAN_4_(...) KERF_SCAN_1_(KERF_SCAN_1_(KERF_SCAN_1_(KERF_SCAN_1_(__VA_ARGS__))))
#define KERF_SCAN_1_(...) __VA_ARGS__

/* Expands to `macro(context, number, item)` for up to 8 items. Unlike KERF_EACH_, it may be used inside that. */
#define KERF_NUMBERED_(m, c, ...) __VA_OPT__(KERF_NUMBER_0_(m, c, __VA_ARGS__, ))
#define KERF_NUMBER_0_(m, c, item, ...) m(c, 0, item) __VA_OPT__(KERF_NUMBER_1_(m, c, __VA_ARGS__))
#define KERF_NUMBER_1_(m, c, item, ...) m(c, 1, item) __VA_OPT__(KERF_NUMBER_2_(m, c, __VA_ARGS__))
#define KERF_NUMBER_2_(m, c, item, ...) m(c, 2, item) __VA_OPT__(KERF_NUMBER_3_(m, c, __VA_ARGS__))
#define KERF_NUMBER_3_(m, c, item, ...) m(c, 3, item) __VA_OPT__(KERF_NUMBER_4_(m, c, __VA_ARGS__))
#define KERF_NUMBER_4_(m, c, item, ...) m(c, 4, item) __VA_OPT__(KERF_NUMBER_5_(m, c, __VA_ARGS__))
#define KERF_NUMBER_5_(m, c, item, ...) m(c, 5, item) __VA_OPT__(KERF_NUMBER_6_(m, c, __VA_ARGS__))
#define KERF_NUMBER_6_(m, c, item, ...) m(c, 6, item) __VA_OPT__(KERF_NUMBER_7_(m, c, __VA_ARGS__))
#define KERF_NUMBER_7_(m, c, item, ...) m(c, 7, item) __VA_OPT__(KERF_NUMBER_8_(m, c, __VA_ARGS__))
#define KERF_NUMBER_8_(m, c, ...) kerf_takes_at_most_8_values_here

/* Expands an item `(TAG, values...)` to `prefix##TAG(id, values...)`. A bare type has the tag KERF_INPUT_. */
#define KERF_SWITCH_(prefix, id, item) KERF_CASE_(prefix, id, KERF_SECOND_(KERF_PROBE_ item, KERF_BARE_, ~)(item))
#define KERF_PROBE_(...) ~, KERF_TAGGED_
#define KERF_SECOND_(...) KERF_SECOND_OF_(__VA_ARGS__)
#define KERF_SECOND_OF_(first, second, ...) second
#define KERF_TAGGED_(item) KERF_UNWRAP_ item
#define KERF_BARE_(item) KERF_INPUT_, item
#define KERF_CASE_(...) KERF_CASE_OF_(__VA_ARGS__)
#define KERF_CASE_OF_(prefix, id, tag, ...) prefix##tag(id, __VA_ARGS__)

#ifdef __cplusplus
#define KERF_REQUIRE_(condition, message) static_assert(condition, "kerf: " message)
#define KERF_SAME_(...) __is_same(__VA_ARGS__)
#define KERF_IS_PLAIN_(type) __is_trivially_copyable(type)
#define KERF_ELEMENT_(type) __remove_reference_t(type)
#define KERF_EXTERN_ extern "C"
typedef decltype(nullptr) kerf_null_;
#else
#define KERF_REQUIRE_(condition, message) _Static_assert(condition, "kerf: " message)
#define KERF_SAME_(...) __builtin_types_compatible_p(__VA_ARGS__)
#define KERF_IS_PLAIN_(type) 1
#define KERF_ELEMENT_(type) __typeof__(type)
#define KERF_EXTERN_ extern
typedef int kerf_null_;
#endif
/* clang-format on */

#endif
