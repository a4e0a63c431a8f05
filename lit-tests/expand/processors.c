// DEFINE: %{front} = clang --target=x86_64-linux-gnu -O1 -S -emit-llvm %s -o %t.ll
// DEFINE: %{compile} = %metadata %t.ll power=35 | %opt -passes='kerf-expand,default<O2>' | llc
// RUN: %{front} -march=skylake-avx512 && %{compile} | FileCheck --check-prefix=WIDE %s
// RUN: %{front} -march=skylake-avx512 -mprefer-vector-width=256 && %{compile} | FileCheck --implicit-check-not=zmm %s
// RUN: %{front} -march=skylake-avx512 -DLIGHT && %{compile} | FileCheck --implicit-check-not=zmm %s
// RUN: %{front} -march=skylake-avx512 -DLIGHT && %{compile} | grep -c vmovnt | FileCheck --check-prefix=MIXED %s
// RUN: %{front} -march=znver3 -DLIGHT && %{compile} | grep -c vmovnt | FileCheck --check-prefix=ALL %s
// WIDE:  zmm
// CHECK: ymm
// MIXED: {{^}}4{{$}}
// ALL:   {{^}}8{{$}}

float power(float v) {
#ifndef LIGHT
#pragma unroll
  for (int i = 0; i < 40; ++i)
    v = v * v + 1;
#endif
  return v * v;
}
