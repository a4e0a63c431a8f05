// The two commands of docs/opencl-gpu.md: libclc supplies the library, and kerf the work-item functions.
// REQUIRES: llvm22
//
// DEFINE: %{link} = -Xclang -mlink-builtin-bitcode -Xclang /usr/lib/clc
// DEFINE: %{nvptx} = %clang -target nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx78 -nogpulib \
// DEFINE:   -mllvm -kerf-passes='kerf-nvptx<global-offset>' -mllvm -nvptx-approx-log2f32 -Wno-linker-warnings \
// DEFINE:   %{link}/nvptx64--.bc %{link}/nvptx64--nvidiacl.bc -S %s -o -
// RUN: %{nvptx} -O2 | FileCheck %s --check-prefix=PTX --implicit-check-not=.extern --implicit-check-not=call
// RUN: %{nvptx} -O0 -g | FileCheck %s --check-prefix=PTX-O0 --implicit-check-not=.extern
//
// DEFINE: %{amdgpu} = %clang -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -Werror -mllvm -amdgpu-internalize-symbols \
// DEFINE:   -mllvm -kerf-passes='kerf-amdgpu<global-offset>' %{link}/amdgcn-amd-amdhsa.bc %s
// RUN: %{amdgpu} -O2 -o %t.hsaco && llvm-nm %t.hsaco | FileCheck %s --check-prefix=OBJECT --implicit-check-not=' U '
// RUN: %{amdgpu} -O0 -g -o %t.hsaco && llvm-nm %t.hsaco | FileCheck %s --check-prefix=OBJECT --implicit-check-not=' U '
// RUN: %{amdgpu} -O2 -S -emit-llvm -o - | FileCheck %s --check-prefix=HIDDEN

// PTX-DAG: .weak .const .align 8 .b8 __kerf_global_offset[24];
// PTX-DAG: .weak .const .align 4 .u32 __kerf_work_dim = 3;
// PTX:     .visible .entry mirror(
// PTX:     .reqntid 64, 1, 1
// PTX:     [__kerf_global_offset]
// PTX:     bar.sync 0;

// PTX-O0: .visible .entry mirror(
// PTX-O0: __kerf_global_offset

// OBJECT: R mirror.kd

// libclc would read the offset at byte 4 of the hidden arguments, and the dimension at byte 0.
// HIDDEN: [[BASE:%[0-9]+]] = {{.*}} @llvm.amdgcn.implicitarg.ptr()
// HIDDEN: getelementptr {{.*}} [[BASE]], i64 40
// HIDDEN: getelementptr {{.*}} [[BASE]], i64 64

__attribute__((reqd_work_group_size(64, 1, 1))) kernel void mirror(global float *data) {
  local float tile[64];
  size_t id = get_global_id(0);
  tile[get_local_id(0)] = log(sqrt(native_log2(data[id])));
  barrier(CLK_LOCAL_MEM_FENCE);
  data[id] = tile[get_local_size(0) - 1 - get_local_id(0)] * get_work_dim();
}
