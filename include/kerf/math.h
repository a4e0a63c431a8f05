/* Lets this file's kernels use vector forms of C's math functions: expf, log, powf and the rest. docs/math.md lists
 * them, with their error bounds. Code that calls a kernel's function directly keeps the C library's results.
 *
 * A kernel must then neither read `errno` nor depend on the rounding mode.
 */
#ifndef KERF_MATH_H
#define KERF_MATH_H
#pragma clang system_header

#include "marks.h"

#if KERF_ON_GPU_
#include "gpu/math.h"
#else
#include <math.h>

/* The plugin looks for this variable. glibc's vector library has had all the functions since 2.35. */
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235 && !defined(KERF_MATH_LIBCLC)
__attribute__((used)) static const char kerf_math_library_[] = "libmvec";
#else
__attribute__((used)) static const char kerf_math_library_[] = "libclc";
#endif

#endif
#endif
