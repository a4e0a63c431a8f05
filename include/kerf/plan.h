/* Asks kerf to fuse grid kernels. Valid in OpenCL C, CUDA, HIP, C and C++; see docs/grid-fusion.md.
 *
 *     KERF_PLAN("F = scale(x, t, 2.0, n); bias(t, y, n); temp t");
 *
 * Use it at file scope, with a string literal. It defines a string that kerf-fuse reads and then removes.
 */
#ifndef KERF_PLAN_H
#define KERF_PLAN_H

#define KERF_PLAN_JOIN_(a, b) a##b
#define KERF_PLAN_NAME_(number) KERF_PLAN_JOIN_(kerf_grid_plan_, number)
#define KERF_PLAN_QUOTE_(text) #text
#define KERF_PLAN_LINE_(line) KERF_PLAN_QUOTE_(line)
#define KERF_PLAN_STRING_(text) char KERF_PLAN_NAME_(__COUNTER__)[] = __FILE__ "\n" KERF_PLAN_LINE_(__LINE__) "\n" text

#if defined(__OPENCL_C_VERSION__) || defined(__OPENCL_CPP_VERSION__)
#define KERF_PLAN(text) __attribute__((used)) static __constant KERF_PLAN_STRING_(text)
#elif defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define KERF_PLAN(text) __attribute__((device, used)) static const KERF_PLAN_STRING_(text)
#else
/* Host code has no grid kernels. */
#define KERF_PLAN(text) struct kerf_grid_plan_on_host
#endif

#endif
