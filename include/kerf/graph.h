/* Part of kerf.h: what KERF_FUSE and KERF_GRAPH expand to. marks.h lists the names that each leaves. */
#ifndef KERF_GRAPH_H
#define KERF_GRAPH_H
#pragma clang system_header

#include "marks.h"

/* clang-format off */

/* What each stage of a plan contributes. */
#define KERF_LINK_(id, previous, stage) \
  KERF_REQUIRE_(!previous##_kerf_reduces, "'" #previous "' is a reduction, so it must be the last stage"); \
  KERF_REQUIRE_(KERF_SAME_(stage##_kerf_inputs, void(void *, const previous##_kerf_output0 *)), \
                "type mismatch: '" #stage "' must take one input, of the type that '" #previous "' returns");
#define KERF_HAS_ONE_OUTPUT_(id, previous, stage) \
  KERF_REQUIRE_(stage##_kerf_outputs == 1, "'" #stage "' has several outputs, so it needs KERF_GRAPH");
#define KERF_OR_PARAMS_(id, previous, stage) 0 ? (stage##_kerf_params)0 :
#define KERF_SHARES_PARAMS_(id, previous, stage) \
  KERF_REQUIRE_(KERF_SAME_(stage##_kerf_params, kerf_params) || KERF_SAME_(stage##_kerf_params, kerf_null_), \
                "the stages of a plan share one KERF_PARAMS type, but '" #stage "' has another");
#define KERF_THEN_RESULT_(id, previous, stage) , (stage##_kerf_output0 *)0
#define KERF_OR_AXES_(id, previous, stage) | (int)stage##_kerf_axes
#define KERF_OR_STAGED_(id, previous, stage) | (int)stage##_kerf_staged
#define KERF_OR_REDUCES_(id, previous, stage) | (int)stage##_kerf_reduces
#define KERF_THEN_REDUCER_(id, previous, stage) , stage##_kerf_reducer(0)
#define KERF_STAGE_MARKS_(id, previous, stage) stage##_kerf_marks();
#define KERF_STAGE_(id, previous, stage) stage##_kerf_expand,

/* What plans and graphs have in common. */
#define KERF_STAGES_(name, outputs, reduces, ...) \
  typedef __typeof__(KERF_EACH_(KERF_OR_PARAMS_, __VA_ARGS__) (kerf_null_)0) name##_kerf_params; \
  enum { \
    name##_kerf_axes = 0 KERF_EACH_(KERF_OR_AXES_, __VA_ARGS__), \
    name##_kerf_outputs = outputs, \
    name##_kerf_staged = (outputs > 1) KERF_EACH_(KERF_OR_STAGED_, __VA_ARGS__), \
    name##_kerf_reduces = reduces \
  }; \
  KERF_INLINE_ void name##_kerf_check(void) { \
    typedef name##_kerf_params kerf_params KERF_UNUSED_; \
    KERF_EACH_(KERF_SHARES_PARAMS_, __VA_ARGS__) \
  } \
  KERF_PLACEHOLDER_(name) \
  static kerf_expand_ *const name##_kerf_stages[] = {KERF_EACH_(KERF_STAGE_, __VA_ARGS__) 0};
#define KERF_PLAN_MARK_(name, inputs, wiring, ...) \
  KERF_MARK_(name, KERF_EACH_(KERF_STAGE_MARKS_, __VA_ARGS__), KERF_FORMAT_(name), name##_kerf_stages, 0, inputs, \
             {0, 0}, {0, 0}, {0, 0}, 0, 0, 0, 0, 0, wiring)

#define KERF_FUSE_(name, first, ...) \
  KERF_PAIRS_(KERF_LINK_, first, __VA_ARGS__) \
  KERF_PLAN_OF_(name, first, first __VA_OPT__(,) __VA_ARGS__)
#define KERF_PLAN_OF_(name, first, ...) \
  KERF_EACH_(KERF_HAS_ONE_OUTPUT_, __VA_ARGS__) \
  typedef __typeof__(*((void)0 KERF_EACH_(KERF_THEN_RESULT_, __VA_ARGS__))) name##_kerf_output0; \
  typedef first##_kerf_inputs name##_kerf_inputs, name##_kerf_arrays; \
  KERF_STAGES_(name, 1, 0 KERF_EACH_(KERF_OR_REDUCES_, __VA_ARGS__), __VA_ARGS__) \
  KERF_INLINE_ struct kerf_reducer_ name##_kerf_reducer(KERF_UNUSED_ int kerf_output) { \
    return (void)0 KERF_EACH_(KERF_THEN_REDUCER_, __VA_ARGS__); \
  } \
  KERF_PLAN_MARK_(name, 0, 0, __VA_ARGS__)

/* Each value of a graph has a type, a constant that says whether it is a reduction's result, and a function that
 * describes that reduction. The constants' names are what clang's errors show for a name that is unknown or repeated. */
#define KERF_TYPE_OF_(graph, value) graph##_kerf_type_##value
#define KERF_REDUCED_(graph, value) (int)graph##_has_no_value_named_##value
#define KERF_VALUE_IS_(graph, value, type, is_reduced) \
  enum { graph##_already_has_a_value_named_##value, graph##_has_no_value_named_##value = is_reduced }; \
  typedef type KERF_TYPE_OF_(graph, value);

#define KERF_AS_LIST_(names) KERF_SECOND_(KERF_IS_LIST_ names, KERF_ENCLOSE_, ~)(names)
#define KERF_IS_LIST_(...) ~, KERF_UNWRAP_
#define KERF_ENCLOSE_(name) (name)
#define KERF_OVER_(macro, context, list) KERF_OVER_ITEMS_(macro, context, KERF_UNWRAP_ list)
#define KERF_OVER_ITEMS_(...) KERF_NUMBERED_(__VA_ARGS__)
#define KERF_ONE_MORE_(context, number, value) + 1

/* What each item of a graph contributes, in each of the places that list them. */
#define KERF_DECLARE_(id, graph, item) KERF_SWITCH_(KERF_DECLARE_, graph, item)
#define KERF_DECLARE_KERF_SOURCE_(graph, value, type) \
  KERF_REQUIRE_(KERF_IS_PLAIN_(type), "'" #type "' must be trivially copyable"); \
  KERF_VALUE_IS_(graph, value, __typeof__(type), 0) \
  KERF_INLINE_ struct kerf_reducer_ graph##_kerf_reducer_##value(void) { \
    struct kerf_reducer_ kerf_none = {0, 0, 0, 0, 0, 0, 0, 0, 0}; \
    return kerf_none; \
  }
#define KERF_DECLARE_KERF_NODE_(graph, values, kernel, arguments) \
  KERF_REQUIRE_(kernel##_kerf_outputs == 0 KERF_OVER_(KERF_ONE_MORE_, ~, values), \
                "step " #values " of '" #graph "' needs one name for each output of '" #kernel "'"); \
  KERF_OVER_(KERF_DECLARE_RESULT_, (graph, kernel), values)
#define KERF_DECLARE_KERF_SINK_(graph, ...)
#define KERF_DECLARE_KERF_INPUT_(graph, ...) \
  KERF_REQUIRE_(sizeof #__VA_ARGS__ == 1, "'" #__VA_ARGS__ "' is not a KERF_INPUT, a KERF_STEP or a KERF_OUTPUT");
#define KERF_DECLARE_RESULT_(context, number, value) KERF_DECLARE_RESULT_IN_(KERF_UNWRAP_ context, number, value)
#define KERF_DECLARE_RESULT_IN_(...) KERF_DECLARE_RESULT_OF_(__VA_ARGS__)
#define KERF_DECLARE_RESULT_OF_(graph, kernel, number, value) \
  KERF_VALUE_IS_(graph, value, kernel##_kerf_output##number, kernel##_kerf_reduces >> number & 1) \
  KERF_INLINE_ struct kerf_reducer_ graph##_kerf_reducer_##value(void) { return kernel##_kerf_reducer(number); }

#define KERF_CONNECT_(id, graph, item) KERF_SWITCH_(KERF_CONNECT_, graph, item)
#define KERF_CONNECT_KERF_SOURCE_(graph, ...)
#define KERF_CONNECT_KERF_NODE_(graph, values, kernel, arguments) \
  KERF_REQUIRE_(!(0 KERF_OVER_(KERF_OR_REDUCED_, graph, arguments)), \
                "step " #values " of '" #graph "' takes a reduction's result, which can only be an output"); \
  KERF_REQUIRE_(KERF_SAME_(kernel##_kerf_inputs, void(void * KERF_OVER_(KERF_ARRAY_OF_, graph, arguments))), \
                "step " #values " of '" #graph "': " #arguments " do not have the types that '" #kernel "' takes");
#define KERF_CONNECT_KERF_SINK_(graph, ...)
#define KERF_CONNECT_KERF_INPUT_(graph, ...)
#define KERF_OR_REDUCED_(graph, number, value) | KERF_REDUCED_(graph, value) << number
#define KERF_ARRAY_OF_(graph, number, value) , const KERF_TYPE_OF_(graph, value) *

/* These list the names of the inputs, the kernels and the outputs, each after a comma. */
#define KERF_SOURCES_(id, graph, item) KERF_SWITCH_(KERF_SOURCES_, graph, item)
#define KERF_SOURCES_KERF_SOURCE_(graph, value, type) , value
#define KERF_SOURCES_KERF_NODE_(graph, ...)
#define KERF_SOURCES_KERF_SINK_(graph, ...)
#define KERF_SOURCES_KERF_INPUT_(graph, ...)

#define KERF_KERNELS_(id, graph, item) KERF_SWITCH_(KERF_KERNELS_, graph, item)
#define KERF_KERNELS_KERF_SOURCE_(graph, ...)
#define KERF_KERNELS_KERF_NODE_(graph, values, kernel, arguments) , kernel
#define KERF_KERNELS_KERF_SINK_(graph, ...)
#define KERF_KERNELS_KERF_INPUT_(graph, ...)

#define KERF_SINKS_(id, graph, item) KERF_SWITCH_(KERF_SINKS_, graph, item)
#define KERF_SINKS_KERF_SOURCE_(graph, ...)
#define KERF_SINKS_KERF_NODE_(graph, ...)
#define KERF_SINKS_KERF_SINK_(graph, ...) , __VA_ARGS__
#define KERF_SINKS_KERF_INPUT_(graph, ...)

/* The text that the plugin reads: see wiring.rs. */
#define KERF_WIRING_(id, graph, item) KERF_SWITCH_(KERF_WIRING_, graph, item)
#define KERF_WIRING_KERF_SOURCE_(graph, value, type) "input " #value ";"
#define KERF_WIRING_KERF_NODE_(graph, values, kernel, arguments) "step " #values "=" #arguments ";"
#define KERF_WIRING_KERF_SINK_(graph, ...) "output " #__VA_ARGS__ ";"
#define KERF_WIRING_KERF_INPUT_(graph, ...)

#define KERF_NUMBER_OUTPUT_(graph, number, value) typedef KERF_TYPE_OF_(graph, value) graph##_kerf_output##number;
#define KERF_SHAPE_OF_(graph, number, value) KERF_SHAPE_(KERF_TYPE_OF_(graph, value)),
#define KERF_REDUCER_OF_(graph, number, value) kerf_output == number ? graph##_kerf_reducer_##value() :
#define KERF_LIST_(which, ...) (KERF_REST_(~ KERF_EACH_(which, __VA_ARGS__)))

#define KERF_GRAPH_(name, ...) \
  KERF_EACH_IN_(KERF_DECLARE_, name, __VA_ARGS__) \
  KERF_EACH_IN_(KERF_CONNECT_, name, __VA_ARGS__) \
  KERF_GRAPH_OF_(name, KERF_LIST_(KERF_SOURCES_, __VA_ARGS__), KERF_LIST_(KERF_KERNELS_, __VA_ARGS__), \
                 KERF_LIST_(KERF_SINKS_, __VA_ARGS__), KERF_EACH_(KERF_WIRING_, __VA_ARGS__))
#define KERF_GRAPH_OF_(name, inputs, kernels, outputs, wiring) \
  KERF_REQUIRE_(0 KERF_OVER_(KERF_ONE_MORE_, ~, outputs), "'" #name "' has no KERF_OUTPUT"); \
  KERF_GRAPH_STAGES_(name, 0 KERF_OVER_(KERF_ONE_MORE_, ~, outputs), 0 KERF_OVER_(KERF_OR_REDUCED_, name, outputs), \
                     KERF_UNWRAP_ kernels) \
  KERF_OVER_(KERF_NUMBER_OUTPUT_, name, outputs) \
  typedef void name##_kerf_inputs(void * KERF_OVER_(KERF_ARRAY_OF_, name, inputs)); \
  typedef void name##_kerf_arrays(void * KERF_OVER_(KERF_ARRAY_OF_, name, (KERF_REST_OF_ outputs)) \
                                         KERF_OVER_(KERF_ARRAY_OF_, name, inputs)); \
  KERF_INLINE_ struct kerf_reducer_ name##_kerf_reducer(int kerf_output) { \
    struct kerf_reducer_ kerf_none = {0, 0, 0, 0, 0, 0, 0, 0, 0}; \
    return KERF_OVER_(KERF_REDUCER_OF_, name, outputs) kerf_none; \
  } \
  static const struct kerf_shape_ name##_kerf_shapes[] = {KERF_OVER_(KERF_SHAPE_OF_, name, inputs) {0, 0}}; \
  KERF_PLAN_MARK_(name, name##_kerf_shapes, wiring, KERF_UNWRAP_ kernels)
#define KERF_GRAPH_STAGES_(...) KERF_STAGES_(__VA_ARGS__)

/* clang-format on */
#endif
