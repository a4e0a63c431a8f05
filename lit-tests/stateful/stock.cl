// The two modes for stock back ends, as IR and as machine code.
// REQUIRES: llvm22
// DEFINE: %{chip} = gfx90a
// DEFINE: %{compile} = %clang -target amdgcn-amd-amdhsa -mcpu=%{chip} -nogpulib -O2 -S %s -o -
// DEFINE: %{amdgpu} = -mllvm -kerf-passes='kerf-stateful<mode=amdgpu;positive-offsets;atomics>'
// DEFINE: %{offset32} = -mllvm -kerf-passes='kerf-stateful<mode=offset32;positive-offsets;atomics>'
//
// RUN: %{compile} %{offset32} | FileCheck %s --check-prefixes=ASM,NARROW
// RUN: %{compile} %{amdgpu} -Rpass-missed=kerf 2>%t | FileCheck %s --check-prefixes=ASM,BUFFER
// RUN: FileCheck %s --check-prefix=WHY < %t
// RUN: %{compile} %{amdgpu} -emit-llvm | FileCheck %s --check-prefix=IR -DFLAGS=131072
// REDEFINE: %{chip} = gfx1030
// RUN: %{compile} %{amdgpu} -emit-llvm | FileCheck %s --check-prefix=IR -DFLAGS=822165504
// REDEFINE: %{chip} = gfx1100
// RUN: %{compile} %{amdgpu} -emit-llvm | FileCheck %s --check-prefix=IR -DFLAGS=822099968
// REDEFINE: %{chip} = gfx1201
// RUN: %{compile} %{amdgpu} | FileCheck %s --check-prefix=SCOPE
//
// kerf-amdgpu promotes with the promise, and only then.
// REDEFINE: %{chip} = gfx90a
// RUN: %{compile} -mllvm -kerf-passes='kerf-amdgpu<small-buffers>' -emit-llvm | FileCheck %s --check-prefix=PROMISED
// RUN: %{compile} -mllvm -kerf-passes=kerf-amdgpu -emit-llvm | not grep offset32
// PROMISED: !"stateful", {{.*}}offset32

#define ID ((int)__builtin_amdgcn_workitem_id_x())

// ASM-LABEL:  {{^}}gather:
// NARROW-NOT: v_addc
// NARROW:     global_load_dword [[V:v[0-9]+]], v{{[0-9]+}}, s[
// NARROW-NOT: v_addc
// NARROW:     global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[
// BUFFER:     buffer_load_dword {{.*}} offen
// BUFFER:     buffer_store_dword {{.*}} offen
// IR:         @llvm.amdgcn.make.buffer.rsrc.p7.p1({{.*}}, i16 0, i64 4294967295, i32 [[FLAGS]])
kernel void gather(global const int *index, global const float *in, global float *out) { out[ID] = in[index[ID]]; }

// The constant must stay in the sum, which is negative without it for first = -16.
// ASM-LABEL: {{^}}negative_rest:
// ASM-NOT:   offset:
// ASM:       s_endpgm
kernel void negative_rest(global float *out, int first) { out[(long)first + ID + 16] = 1; }

// Neighbours share one offset, and so still merge.
// ASM-LABEL: {{^}}neighbours:
// ASM:       {{global|buffer}}_load_dwordx2
// ASM:       {{global|buffer}}_load_dword {{.*}} offset:64
kernel void neighbours(global const float *in, global float *out, int first) {
  int i = first + ID;
  out[i] = in[i] * in[i + 1] + in[i + 16];
}

// The store is in another block than the load, and still needs no 64-bit address.
// ASM-LABEL: {{^}}in_place:
// NARROW-NOT: v_addc
// NARROW:    global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[
kernel void in_place(global float *data) {
  if (data[ID] < 0)
    data[ID] = 0;
}

// ASM-LABEL: {{^}}uniform:
// ASM:       s_load_dword s
// ASM-NOT:   {{global|buffer}}_load
// ASM:       s_endpgm
// WHY:       'uniform': load stays stateless: its address is the same in all lanes
kernel void uniform(global const float *restrict weights, global float *restrict out, int n) { out[ID] = weights[n]; }

// ASM-LABEL: {{^}}choices:
// ASM-NOT:   v_readfirstlane
// NARROW:    global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[
// BUFFER:    buffer_store_dword
// ASM-NOT:   v_readfirstlane
// ASM:       global_store_dword v[{{.*}}, off
// WHY:       'choices': store stays stateless: lanes may choose different buffers
kernel void choices(global float *a, global float *b, int which) {
  (which ? a : b)[ID] = 1;
  (ID & 1 ? a : b)[ID + 999] = 2;
}

// ASM-LABEL: {{^}}atomics:
// NARROW:    global_atomic_add v{{[0-9]+}}, v{{[0-9]+}}, s[
// BUFFER:    global_atomic_add
// SCOPE:     global_atomic_add_u32 {{.*}} scope:SCOPE_SYS
// WHY:       'atomics': atomic stays stateless: AMDGPU's back end drops the scope of a buffer atomic
kernel void atomics(global int *counts, global const int *keys) { __sync_fetch_and_add(counts + keys[ID], 1); }

// ASM-LABEL: {{^}}clear:
// ASM-NOT:   store_byte
// ASM:       {{global|buffer}}_store_dwordx4
// ASM-NOT:   store_byte
// ASM:       s_endpgm
kernel void clear(global int8 *out) { __builtin_memset(out + ID, 7, 32); }

// WHY: 'long_clear': call stays stateless: it is long or of unknown length
kernel void long_clear(global char *out, uint n) { __builtin_memset(out + ID * n, 0, n); }
