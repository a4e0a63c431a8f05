/* Gives <math.h> to element kernels on a GPU that has no C library. Everywhere else this is the usual header. */
#pragma clang system_header

#if (defined(__NVPTX__) || defined(__AMDGPU__)) && !defined(__CUDA__) && !defined(__HIP__) &&                          \
    !__has_include(<llvm-libc-macros/math-macros.h>)
#include "kerf/gpu/math.h"
#else
#include_next <math.h>
#endif
