// The OpenCL functions that the tests' kernels call before kerf lowers them.
#include "scheduler.h"

#include <stddef.h>

typedef uint32_t uint4 __attribute__((ext_vector_type(4)));

#define IN(space) __attribute__((address_space(space)))

#pragma clang attribute push(__attribute__((overloadable)), apply_to = function)
size_t get_local_id(uint32_t d) { return emulated.local[d]; }
size_t get_local_size(uint32_t d) { return emulated.size[d]; }
size_t get_group_id(uint32_t d) { return emulated.group[d]; }
size_t get_num_groups(uint32_t d) { return emulated.groups[d]; }
size_t get_global_size(uint32_t d) { return emulated.range.global_size[d]; }

size_t get_global_id(uint32_t d) {
  return emulated.range.offset[d] + emulated.group[d] * emulated.range.group_size[d] + emulated.local[d];
}

uint32_t atomic_add(volatile IN(1) uint32_t *address, uint32_t value) {
  uint32_t old = *address;
  *address = old + value;
  return old;
}

#define VLOAD4(space)                                                                                                  \
  uint4 vload4(size_t i, const space uint32_t *p) {                                                                    \
    return (uint4){p[4 * i], p[4 * i + 1], p[4 * i + 2], p[4 * i + 3]};                                                \
  }
VLOAD4()
VLOAD4(IN(1))
VLOAD4(IN(2))
VLOAD4(IN(4))
#pragma clang attribute pop
