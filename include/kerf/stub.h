/* What KERF_FUSED expands to. Nothing here is part of the interface.
 *
 * It is an ordinary kernel, so clang writes the host's launch stub and registers it with the runtime. On the device its
 * body is one call, which tells kerf-fuse what to put in its place. src/kernel/grid_plan/stub.rs reads that call.
 */
#ifndef KERF_STUB_H
#define KERF_STUB_H

extern "C++" {
typedef void kerf_grid_stop_function_(const char *problem, const char *file, unsigned line, const char *kernel);

/* Nothing defines these two. */
extern "C" __attribute__((device, error("KERF_FUSED needs kerf: compile with -fpass-plugin=libkerf.so"))) void
kerf_grid_stub_(const char *plan, const char *parameters, const char *stages, void (*list)(),
                kerf_grid_stop_function_ *stop);
extern "C" __attribute__((device)) void kerf_grid_stage_(const void *kernel);

/* Ends a launch as a failed assert does, even under NDEBUG. Without the runtime's header there is no way to print. */
__attribute__((device, always_inline)) inline void kerf_grid_stop_(const char *problem, const char *file, unsigned line,
                                                                   const char *kernel) {
#if defined(__CLANG_CUDA_RUNTIME_WRAPPER_H__) || defined(HIP_INCLUDE_HIP_HIP_RUNTIME_H)
  __assert_fail(problem, file, line, kernel);
#else
  (void)problem, (void)file, (void)line, (void)kernel;
#endif
  __builtin_trap();
}

#if __cplusplus >= 201703L
/* Device code may name a kernel only in a constant expression, which a template argument is. */
template <auto... kernels> __attribute__((device)) void kerf_grid_list_() {
  (kerf_grid_stage_(reinterpret_cast<const void *>(kernels)), ...);
}
#define KERF_FUSED_LIST_(...) kerf_grid_list_<__VA_ARGS__>
#define KERF_FUSED_CAN_LIST_ true
#else
#define KERF_FUSED_LIST_(...) nullptr
#define KERF_FUSED_CAN_LIST_ false
#endif
}

#ifdef KERF_NO_LAUNCH_CHECKS
#define KERF_FUSED_STOP_ nullptr
#else
#define KERF_FUSED_STOP_ kerf_grid_stop_
#endif

/* clang-format off */
#define KERF_FUSED_(name, parameters, parameters_text, plan, stages_text, ...)                                         \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wunused-parameter\"")                          \
  __attribute__((global)) void name parameters {                                                                       \
    kerf_grid_stub_(KERF_PLAN_PLACE_ #name " = " plan, parameters_text, stages_text, KERF_FUSED_LIST_(__VA_ARGS__),    \
                    KERF_FUSED_STOP_);                                                                                 \
  }                                                                                                                    \
  _Pragma("clang diagnostic pop")                                                                                      \
  static_assert(KERF_FUSED_CAN_LIST_ || sizeof(stages_text) == 1, "listing stages in KERF_FUSED needs C++17")
/* clang-format on */

#endif
