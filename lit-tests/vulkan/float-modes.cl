// What a kernel asks of the device's floating-point modes.
//
// REQUIRES: vulkan
// DEFINE: %{spirv} = %python %S/Inputs/disassemble.py %s %t
// DEFINE: %{needs} = FileCheck %s --input-file=%t/layout.json --implicit-check-not=Denorm --implicit-check-not=denorm

// Some devices have one mode for half and double, so keeping subnormal doubles keeps subnormal halves.
// RUN: %{spirv} subnormals=64 | FileCheck %s --check-prefix=MODES
// MODES:     DenormPreserve 16
// MODES-NOT: DenormPreserve 32
// MODES:     DenormPreserve 64
// RUN: %{needs} --check-prefix=DOUBLE && %python -m kerfdev.layout %t/layout.json
// DOUBLE: "denorm_independence": "32_bit_only"
// DOUBLE: "shaderDenormPreserveFloat16"
// DOUBLE: "shaderDenormPreserveFloat64"

// RUN: %{spirv} subnormals=16 > /dev/null && %{needs} --check-prefix=HALF
// HALF: "denorm_independence": "all"
// HALF: "shaderDenormPreserveFloat16"

// RUN: %{spirv} subnormals=16+32+64 > /dev/null && %{needs} --check-prefix=EVERY
// EVERY-COUNT-3: "shaderDenormPreserveFloat

// Only a promise that there are no special values lets these be Vulkan's own instructions.
// RUN: %{spirv} | not grep -E 'FAbs|NMin'
// RUN: %{spirv} -cl-fast-relaxed-math | FileCheck %s --check-prefix=FAST
// FAST: FAbs
// FAST: NMin

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void widths(global half *h, global float *f, global double *d) {
  h[0] *= h[1];
  f[0] = fmin(fabs(f[1]), f[2]);
  d[0] *= d[1];
}
