// clang 21 calls a kernel's body with the wrong convention on NVPTX. The plugin repairs that, with or without a pipeline.
// DEFINE: %{compile} = %clang -target nvptx64-nvidia-cuda -nogpulib -S %s -o -
// DEFINE: %{check} = FileCheck %s --implicit-check-not=.entry
// RUN: %{compile} -O2 -mllvm -kerf-passes=kerf-nvptx | %{check}
// RUN: %{compile} -O0 -mllvm -kerf-passes=kerf-nvptx | %{check}
// RUN: %{compile} -O2 | %{check}

// CHECK: .entry one(
// CHECK: st.global
kernel void one(global int *out) { *out = 1; }
