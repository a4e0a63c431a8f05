// The records of a module with several kernels.
// REQUIRES: vulkan
// RUN: %clspv %s -global-offset -cl-arm-non-uniform-work-group-size -o %t.spv
// RUN: %python %S/Inputs/records.py %t.spv | FileCheck --match-full-lines %s
// RUN: %clspv %s -global-offset -cl-arm-non-uniform-work-group-size -o %t.again.spv && cmp %t.spv %t.again.spv

// The launch values are the module's, and come first.
// CHECK:      SpecConstantWorkgroupSize 0 1 2
// CHECK-NEXT: SpecConstantWorkDim 3
// CHECK-NEXT: PushConstantGlobalSize 0 12
// CHECK-NEXT: PushConstantRegionOffset 12 12

// CHECK-NEXT: Kernel _ "blur" 5 1 "reqd_work_group_size(8,4,1) vec_type_hint(uchar4)"
// CHECK-NEXT: PropertyRequiredWorkgroupSize _ 8 4 1
// CHECK-NEXT: ArgumentInfo "in" "image2d_t" 4507 4512 0
// CHECK-NEXT: ArgumentSampledImage _ 0 0 0 _
// CHECK-NEXT: ImageArgumentInfoChannelOrderPushConstant _ 0 24 4
// CHECK-NEXT: ImageArgumentInfoChannelDataTypePushConstant _ 0 28 4
// CHECK-NEXT: ArgumentInfo "sampler" "sampler_t" 4510 4515 0
// CHECK-NEXT: ArgumentSampler _ 1 0 1 _
// CHECK-NEXT: NormalizedSamplerMaskPushConstant _ 1 32 4
// CHECK-NEXT: ArgumentInfo "out" "float4*" 4507 4515 6
// CHECK-NEXT: ArgumentStorageBuffer _ 2 0 2 _
// CHECK-NEXT: ArgumentInfo "shift" "char" 4510 4515 0
// CHECK-NEXT: ArgumentPodPushConstant _ 3 36 1 _
// CHECK-NEXT: ArgumentInfo "unused" "float3" 4510 4515 0
// CHECK-NEXT: ArgumentPodPushConstant _ 4 40 16 _
__attribute__((reqd_work_group_size(8, 4, 1), vec_type_hint(uchar4))) kernel void
blur(read_only image2d_t in, sampler_t sampler, global volatile float4 *restrict out, char shift, float3 unused) {
  local float4 row[8];
  row[get_local_id(0)] = read_imagef(in, sampler, (float2)(get_global_id(0), shift));
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = row[7 - get_local_id(0)];
}

// clvk rounds a local array's length down, so it is given in bytes.
// CHECK-NEXT: Kernel _ "gather" 2 1 ""
// CHECK-NEXT: ArgumentInfo "table" "int*" 4509 4515 1
// CHECK-NEXT: ArgumentStorageBuffer _ 0 0 0 _
// CHECK-NEXT: ArgumentInfo "scratch" "int*" 4508 4515 0
// CHECK-NEXT: ArgumentWorkgroup _ 1 4 1 _
kernel void gather(constant int *table, local int *scratch) {
  local int small[4];
  small[get_local_id(0)] = scratch[get_local_id(0)] = table[get_global_size(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  printf("%d of %u", small[1] + scratch[1], get_work_dim());
}

// CHECK-NEXT: Kernel _ "greet" 0 1 ""
kernel void greet(void) { printf("hello\n"); }

// Only the hungriest kernel's local memory counts, since clvk adds these up.
// CHECK-NEXT: WorkgroupVariableSize _ 128
// `greet` has no set of arguments, so the constants fill the gap.
// CHECK-NEXT: ConstantDataStorageBuffer 1 0 "00000000"
// CHECK-NEXT: PrintfBufferStorageBuffer 1 0 1048576
// CHECK-NEXT: PrintfInfo 1 "%d of %u" 4 4
// CHECK:      PrintfInfo 3 "%s" 4
