// The layout report tells the host which variables to write.
// RUN: %clang -target nvptx64-nvidia-cuda -nogpulib -O2 -S -o /dev/null %s \
// RUN:   -mllvm -kerf-passes='kerf-nvptx<global-offset>' -mllvm -kerf-reflect=%t.json
// RUN: %python -m kerfdev.layout %t.json
// RUN: %python -m json.tool --compact --sort-keys %t.json | FileCheck %s

// CHECK: "work_items":{"global_offset":true,"launch_variables":["__kerf_global_offset"],"non_uniform":false,"target":"nvptx"}
kernel void fill(global int *out) { out[get_global_id(0)] = 1; }
