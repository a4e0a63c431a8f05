// The CUDA driver refuses a module in which a kernel has a `.ptr .shared` parameter.
//
// DEFINE: %{compile} = %clang -target nvptx64-nvidia-cuda -nogpulib -S %s -o - -mllvm -kerf-passes=kerf-nvptx
// RUN: %{compile} -O0 -g | FileCheck %s --check-prefix=PTX --implicit-check-not='.ptr .shared'
// RUN: %{compile} -O2 -mllvm -kerf-reflect=%t.json | FileCheck %s --check-prefix=PTX --implicit-check-not='.ptr .shared'
// RUN: %python -m kerfdev.layout %t.json
// RUN: %python -m json.tool --compact %t.json | FileCheck %s --check-prefix=REPORT
// RUN: %{compile} -O0 -mllvm -kerf-reflect=- -o /dev/null | %python -m json.tool --compact | FileCheck %s --check-prefix=REPORT
//
// RUN: %{compile} -O2 -g -emit-llvm | opt -S -o %t.ll
// RUN: FileCheck %s < %t.ll
// RUN: %opt -passes=kerf-nvptx -S < %t.ll | diff %t.ll -

// RUN: not %clang -target spir64 -S -emit-llvm %s -o /dev/null -mllvm -kerf-passes=kerf-local-arguments 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OTHER
// OTHER: 'spir64' passes the local pointers of kernel 'swap' itself; compile for nvptx64

// REPORT:      "index":0,"kind":"local",{{[^}]*}}"size":4,{{[^}]*}}"read":true,"written":false,"atomic":false,"escapes":false,"work_items":{"local_offset":true}
// REPORT-SAME: "index":2,"kind":"local",{{[^}]*}}"offset":16,{{[^}]*}}"read":false,"written":true,"atomic":false,"escapes":false,"work_items":{"local_offset":true}

// PTX:      .extern .shared .align 128 .b8 __kerf_local_memory[];
// PTX:      .entry swap(
// PTX-NEXT:   .param .u32 swap_param_0,
// PTX-NEXT:   .param .u64 {{.*}}swap_param_1,
// PTX-NEXT:   .param .u32 swap_param_2
// PTX:      .reqntid 32, 1, 1

// CHECK:      @swap(i32 "kerf.local-offset" %0, ptr addrspace(1) {{.*}}noundef {{.*}} %1, i32 "kerf.local-offset" %2)
// CHECK-SAME:   !dbg {{.*}} !reqd_work_group_size
// CHECK-NEXT:   [[FROM:%[0-9]+]] = getelementptr i8, ptr addrspace(3) @__kerf_local_memory, i32 %0
// CHECK-NEXT:   [[TO:%[0-9]+]] = getelementptr i8, ptr addrspace(3) @__kerf_local_memory, i32 %2
// CHECK:        load i32, ptr addrspace(3) [[FROM]]
// CHECK:        store i32 {{.*}}, ptr addrspace(3) [[TO]]
__attribute__((reqd_work_group_size(32, 1, 1))) kernel void swap(local int *from, global int *out, local int *to) {
  *out = *from;
  *to = get_local_id(0);
}
