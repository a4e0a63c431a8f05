// Lets the random kernels compile as host C too, for the emulator.

#ifndef __OPENCL_C_VERSION__
#define VECTOR(type, lanes) typedef type type##lanes __attribute__((ext_vector_type(lanes)));
#define UNSIGNED(type)                                                                                                 \
  typedef unsigned type u##type;                                                                                       \
  VECTOR(u##type, 2) VECTOR(u##type, 4) VECTOR(u##type, 8) VECTOR(u##type, 16)
UNSIGNED(char)
UNSIGNED(short)
UNSIGNED(int)
UNSIGNED(long)

#define kernel
#define global
#define local static
#define constant const

enum { CLK_LOCAL_MEM_FENCE = 1, CLK_GLOBAL_MEM_FENCE = 2 };

__attribute__((overloadable)) ulong get_global_id(uint dimension);
__attribute__((overloadable)) void barrier(uint flags);
#endif
