// Vulkan's built-in variables, as clspv spells them, and the calls that clspv lowers itself.
#include "scheduler.h"

enum { SUB_GROUP = 8 };

// A module defines those that it reads.
extern __attribute__((weak)) uint32_t __spirv_GlobalInvocationId[3], __spirv_LocalInvocationId[3],
    __spirv_WorkgroupId[3], __spirv_WorkgroupSize[3], __spirv_NumWorkgroups[3];

static void set(uint32_t *variable, int axis, uint32_t value) {
  if (variable)
    variable[axis] = value;
}

void emulator_switched(void) {
  for (int d = 0; d < 3; ++d) {
    set(__spirv_GlobalInvocationId, d, emulated.group[d] * emulated.size[d] + emulated.local[d]);
    set(__spirv_LocalInvocationId, d, emulated.local[d]);
    set(__spirv_WorkgroupId, d, emulated.group[d]);
    set(__spirv_WorkgroupSize, d, emulated.size[d]);
    set(__spirv_NumWorkgroups, d, emulated.groups[d]);
  }
}

#pragma clang attribute push(__attribute__((overloadable)), apply_to = function)
uint32_t get_num_sub_groups(void) { return (emulated.volume + SUB_GROUP - 1) / SUB_GROUP; }
uint32_t get_sub_group_id(void) { return emulated.position / SUB_GROUP; }
uint32_t get_sub_group_local_id(void) { return emulated.position % SUB_GROUP; }

uint32_t get_sub_group_size(void) {
  uint32_t left = emulated.volume - get_sub_group_id() * SUB_GROUP;
  return left < SUB_GROUP ? left : SUB_GROUP;
}
#pragma clang attribute pop
