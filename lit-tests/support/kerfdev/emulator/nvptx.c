// NVPTX's intrinsics.
#include "scheduler.h"

#include <stdio.h>
#include <stdlib.h>

enum { WARP = 32 };

AXES(nvvm_read_ptx_sreg_tid, emulated.local)
AXES(nvvm_read_ptx_sreg_ntid, emulated.size)
AXES(nvvm_read_ptx_sreg_ctaid, emulated.group)
AXES(nvvm_read_ptx_sreg_nctaid, emulated.groups)

uint32_t nvvm_read_ptx_sreg_warpsize(void) { return WARP; }
uint32_t nvvm_read_ptx_sreg_laneid(void) { return emulated.position % WARP; }
void nvvm_barrier0(void) { emulator_barrier(); }
void nvvm_barrier_cta_sync_aligned_all(uint32_t id) { emulator_barrier(); }
void nvvm_membar_gl(void) {}

uint32_t nvvm_shfl_sync_bfly_i32(uint32_t mask, uint32_t word, uint32_t bits, uint32_t last) {
  return emulator_exchange(word, emulated.position ^ (bits & last));
}

void __assertfail(const char *problem, const char *file, uint32_t line, const char *kernel, uint64_t character_size) {
  fprintf(stderr, "%s:%u: %s: %s\n", file, line, kernel, problem);
  exit(1);
}
