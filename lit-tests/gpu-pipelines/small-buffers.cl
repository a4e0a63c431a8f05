// Only on the user's promise does an index become a 32-bit offset from a scalar base.
// DEFINE: %{compile} = %clang -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 -S %s -o - -mllvm
// RUN: %{compile} -kerf-passes='kerf-amdgpu<small-buffers>' | FileCheck %s --check-prefixes=CHECK,PROMISED
// RUN: %{compile} -kerf-passes=kerf-amdgpu | FileCheck %s --check-prefixes=CHECK,PLAIN

// CHECK-LABEL: {{^}}fill:
// PROMISED:      global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[
// PLAIN:         global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off
// CHECK:         s_endpgm
kernel void fill(global int *out) { out[get_global_id(0)] = 1; }
