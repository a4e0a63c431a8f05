// The functions of floats ask the device for no 64-bit arithmetic, though kerf writes them once for both types.
// REQUIRES: llvm22
// RUN: %clang -target spir -O2 -c -emit-llvm %s -o /dev/null -mllvm -kerf-passes='kerf-vulkan<out=%t>'
// RUN: FileCheck %s --implicit-check-not=Float64 --implicit-check-not=Int64 < %t/layout.json
// CHECK: shaderSignedZeroInfNanPreserveFloat32

kernel void mixed(global float *f, global int *n) {
  f[0] = tgamma(f[0]) + fmod(f[1], f[2]) + remquo(f[3], f[4], n) + erfc(f[5]) + exp(f[6]) + lgamma_r(f[7], n + 1);
}
