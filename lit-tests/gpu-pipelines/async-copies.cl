// Beside libclc, asynchronous copies link under each version of OpenCL C, and are kerf's.
// REQUIRES: llvm22
//
// DEFINE: %{link} = -Xclang -mlink-builtin-bitcode -Xclang /usr/lib/clc
// DEFINE: %{amdgpu} = %clang -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -Werror -mllvm -amdgpu-internalize-symbols \
// DEFINE:   -mllvm -kerf-passes=kerf-amdgpu %{link}/amdgcn-amd-amdhsa.bc %s
// RUN: %{amdgpu} -O2 -o %t.hsaco && llvm-nm %t.hsaco | FileCheck %s --check-prefix=OBJECT --implicit-check-not=' U '
// RUN: %{amdgpu} -O0 -g -o %t.hsaco && llvm-nm %t.hsaco | FileCheck %s --check-prefix=OBJECT --implicit-check-not=' U '
// RUN: %{amdgpu} -O2 -cl-std=CL2.0 -S -o - | FileCheck %s --check-prefix=GCN
// RUN: %clang -target nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx78 -nogpulib -Wno-linker-warnings -O2 -S %s -o - \
// RUN:   -mllvm -kerf-passes=kerf-nvptx %{link}/nvptx64--.bc %{link}/nvptx64--nvidiacl.bc \
// RUN:   | FileCheck %s --check-prefix=PTX --implicit-check-not=.extern
//
// A definition of the user's own stays.
// RUN: %{amdgpu} -DOWN -O2 -S -o - | FileCheck %s --check-prefix=OWN

// OBJECT: R rotate_tile.kd

// The stores must be complete before the barrier.
// GCN:      ds_write
// GCN:      s_waitcnt {{.*}}lgkmcnt(0)
// GCN-NEXT: s_barrier
// GCN:      ds_read

// PTX: st.shared
// PTX: bar.sync 0;
// PTX: ld.shared

// OWN: s_sleep 7
#ifdef OWN
__attribute__((overloadable)) void wait_group_events(int count, event_t *events) { __builtin_amdgcn_s_sleep(7); }
#endif

kernel void rotate_tile(global float4 *data) {
  local float4 tile[128];
  event_t event = async_work_group_copy(tile, data, 128, 0);
  wait_group_events(1, &event);
  data[128 + get_local_id(0)] = tile[(get_local_id(0) + 1) % 128];
}
