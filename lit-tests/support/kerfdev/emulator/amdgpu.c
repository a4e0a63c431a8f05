// AMDGPU's intrinsics, and the structures that ROCm fills in for code object version 5.
#include "scheduler.h"

enum { WAVEFRONT = 64 };

AXES(amdgcn_workitem_id, emulated.local)
AXES(amdgcn_workgroup_id, emulated.group)

uint32_t amdgcn_wavefrontsize(void) { return WAVEFRONT; }
void amdgcn_s_barrier(void) { emulator_barrier(); }

static uint64_t lower_lanes(void) { return (UINT64_C(1) << emulated.position % WAVEFRONT) - 1; }
uint32_t amdgcn_mbcnt_lo(uint32_t mask, uint32_t sum) { return sum + __builtin_popcount(mask & lower_lanes()); }
uint32_t amdgcn_mbcnt_hi(uint32_t mask, uint32_t sum) { return sum + __builtin_popcount(mask & lower_lanes() >> 32); }

uint32_t amdgcn_ds_bpermute(uint32_t address, uint32_t word) {
  return emulator_exchange(word, emulated.position / WAVEFRONT * WAVEFRONT + address / 4 % WAVEFRONT);
}

const void *amdgcn_implicitarg_ptr(void) {
  static struct {
    uint32_t full_groups[3];
    uint16_t group_size[3], remainder[3];
    char reserved[16];
    uint64_t offset[3];
    uint16_t dimensions;
    char rest[190];
  } hidden;
  const Range *range = &emulated.range;
  for (int d = 0; d < 3; ++d) {
    hidden.full_groups[d] = range->global_size[d] / range->group_size[d];
    hidden.group_size[d] = range->group_size[d];
    hidden.remainder[d] = range->global_size[d] % range->group_size[d];
    hidden.offset[d] = range->offset[d];
  }
  hidden.dimensions = range->dimensions;
  return &hidden;
}

const void *amdgcn_dispatch_ptr(void) {
  static struct {
    uint16_t header, dimensions, group_size[3], reserved;
    uint32_t global_size[3];
    char rest[40];
  } packet;
  for (int d = 0; d < 3; ++d) {
    packet.group_size[d] = emulated.range.group_size[d];
    packet.global_size[d] = emulated.range.global_size[d];
  }
  packet.dimensions = emulated.range.dimensions;
  return &packet;
}
