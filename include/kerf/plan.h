/* Asks kerf to fuse grid kernels. Valid in OpenCL C, CUDA, HIP, C and C++; see docs/grid-fusion.md.
 *
 *     KERF_PLAN("F = scale(x, t, 2.0, n); bias(t, y, n); temp t");
 *
 * Use it at file scope, with a string literal. It defines a string that kerf-fuse reads and then removes.
 *
 * In CUDA and HIP, KERF_FUSED defines a kernel that is launched like any other:
 *
 *     KERF_FUSED(F, (const float *x, int n, float *y), "scale(x, t, 2.0, n); bias(t, y, n); temp t");
 *     F<<<blocks, 256>>>(x, n, y);
 *
 * After the plan, list the stages that are templates, to have them instantiated. `static`, `template <...>` and
 * `__launch_bounds__` may go in front. Define KERF_NO_LAUNCH_CHECKS, and the kernel does not check its launches.
 */
#ifndef KERF_PLAN_H
#define KERF_PLAN_H

#define KERF_PLAN_JOIN_(a, b) a##b
#define KERF_PLAN_NAME_(number) KERF_PLAN_JOIN_(kerf_grid_plan_, number)
#define KERF_PLAN_QUOTE_(text) #text
#define KERF_PLAN_LINE_(line) KERF_PLAN_QUOTE_(line)
#define KERF_PLAN_PLACE_ __FILE__ "\n" KERF_PLAN_LINE_(__LINE__) "\n"
#define KERF_PLAN_STRING_(text) char KERF_PLAN_NAME_(__COUNTER__)[] = KERF_PLAN_PLACE_ text

#if defined(__OPENCL_C_VERSION__) || defined(__OPENCL_CPP_VERSION__)
#define KERF_PLAN(text) __attribute__((used)) static __constant KERF_PLAN_STRING_(text)
#elif defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define KERF_PLAN(text) __attribute__((device, used)) static const KERF_PLAN_STRING_(text)
#else
/* Host code has no grid kernels. */
#define KERF_PLAN(text) struct kerf_grid_plan_on_host
#endif

#if defined(__clang__) && (defined(__CUDA__) || defined(__HIP__))
#include "stub.h"
#define KERF_FUSED(name, parameters, plan, ...)                                                                        \
  KERF_FUSED_(name, parameters, #parameters, plan, #__VA_ARGS__, __VA_ARGS__)
#elif defined(__cplusplus) && !defined(__OPENCL_CPP_VERSION__)
#define KERF_FUSED(...)                                                                                                \
  static_assert(false, "KERF_FUSED needs a CUDA or HIP file that clang compiles; nvcc cannot load kerf")
#endif

#endif
