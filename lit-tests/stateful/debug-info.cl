// With debug info, mode=amdgpu passes llc's verifier, and gives the same buffer instructions as without.
// REQUIRES: llvm22
// DEFINE: %{compile} = %clang -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 -S -emit-llvm %s -o - \
// DEFINE:   -mllvm -kerf-passes='kerf-stateful<mode=amdgpu;positive-offsets>'
// RUN: %{compile} | llc -mcpu=gfx90a | FileCheck %s
// RUN: %{compile} -g | llc -mcpu=gfx90a | FileCheck %s
// RUN: %{compile} -g | FileCheck %s --check-prefix=IR --implicit-check-not='addrspace(7)'
// IR: call {{.*}} @llvm.amdgcn.raw.ptr.buffer.load.i8({{.*}}, !dbg

#define ID __builtin_amdgcn_workitem_id_x()

// CHECK-LABEL: {{^}}narrow:
// CHECK:       buffer_load_ubyte {{.*}} offen glc
// CHECK:       buffer_store_short {{.*}} offen glc slc
kernel void narrow(global volatile uchar *in, global short *out) {
  __builtin_nontemporal_store((short)in[ID], out + ID);
}

// CHECK-LABEL: {{^}}neighbours:
// CHECK-DAG:   buffer_load_dwordx2 {{.*}} offen{{$}}
// CHECK-DAG:   buffer_load_dwordx2 {{.*}} offen offset:64
// CHECK:       buffer_store_dword v
kernel void neighbours(constant double *in, global float *out) { out[ID] = in[ID] + in[ID + 8]; }

// CHECK-LABEL: {{^}}wide:
// CHECK-DAG:   buffer_load_dwordx4 [[LOW:v\[[0-9:]+\]]], {{.*}} offen{{$}}
// CHECK-DAG:   buffer_load_dwordx4 [[HIGH:v\[[0-9:]+\]]], {{.*}} offen offset:16
// CHECK-DAG:   buffer_store_dwordx4 [[LOW]], {{.*}} offen{{$}}
// CHECK-DAG:   buffer_store_dwordx4 [[HIGH]], {{.*}} offen offset:16
kernel void wide(global const float8 *in, global float8 *out) { out[ID] = in[ID]; }
