// RUN: %clang -target spir64 -O2 -fno-discard-value-names -c -emit-llvm %s -o %t.bc
// DEFINE: %{check} = FileCheck %s --implicit-check-not='call {{.*}}@kerf.vulkan.{{load|store|Atomic}}'
// RUN: %opt -passes=kerf-vulkan -S %t.bc | %{check} --check-prefixes=CHECK,WORDS
// RUN: %opt '-passes=kerf-vulkan<8bit-storage;16bit-storage>' -S %t.bc | %{check} --check-prefixes=CHECK,NARROW

// CHECK-LABEL: @aligned(
// CHECK:         call <4 x i32> @kerf.vulkan.load.v4i32.p1.i32(ptr addrspace(1) %in, i32 [[I:%[0-9]+]])
// CHECK:         call void @kerf.vulkan.store.p1.i32.v4i32(ptr addrspace(1) %out, i32 [[I]],
kernel void aligned(global float4 *out, global const float4 *in, int i) { out[i] = 2 * in[i]; }

// vload4 promises only the alignment of a float.
// CHECK-LABEL: @unproved(
// CHECK-COUNT-4: call i32 @kerf.vulkan.load.i32.p1.i32(ptr addrspace(1) %in,
// CHECK:         call void @kerf.vulkan.store.p1.i32.v4i32(
kernel void unproved(global float4 *out, global const float *in, int i) { *out = vload4(0, in + i); }

// CHECK-LABEL: @narrow(
// WORDS:         call i32 @kerf.vulkan.load.i32.p1.i32(
// WORDS:         call i32 @kerf.vulkan.AtomicLoad.
// WORDS:         call i32 @kerf.vulkan.AtomicCompareExchange.
// NARROW:        call i16 @kerf.vulkan.load.i16.p1.i32(
// NARROW:        call void @kerf.vulkan.store.p1.i32.i8(
kernel void narrow(global char *out, global const short *in, int i) { out[i] = in[i] >> 3; }

// CHECK-LABEL: @whole_word(
// CHECK:         call void @kerf.vulkan.store.p1.i32.i32(
kernel void whole_word(global char4 *out, char4 v) { *out = v; }

// Local memory needs no storage feature for its bytes. Neighbours stay a constant apart.
// CHECK-LABEL: @tile(
// CHECK:         call void @kerf.vulkan.store.p3.i32.i8(ptr addrspace(3) %bytes,
// CHECK:         call void @kerf.vulkan.barrier_local()
// CHECK:         call i32 @kerf.vulkan.load.i32.p3.i32(ptr addrspace(3) %words, i32 [[I:%[0-9]+]])
// CHECK:         [[NEXT:%[0-9]+]] = add i32 [[I]], 5
// CHECK:         call i32 @kerf.vulkan.load.i32.p3.i32(ptr addrspace(3) %words, i32 [[NEXT]])
// CHECK:         call void @kerf.vulkan.store.p1.i32.i32(
kernel void tile(global float *out, local char *bytes, local float *words, int i) {
  bytes[i] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  *out = words[i] * words[i + 5];
}
