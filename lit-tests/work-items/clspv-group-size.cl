// The work-group size is a spec constant only if the host must choose it.
//
// DEFINE: %{lower} = %clang -target spir64 -O0 -S -emit-llvm -o - %s
// RUN: %{lower} -mllvm -kerf-passes=kerf-work-items -DOTHER= | FileCheck %s --check-prefix=CHOSEN
// RUN: %{lower} -mllvm -kerf-passes='kerf-work-items<non-uniform>' -DOTHER='SIZE(8)' | FileCheck %s --check-prefix=CHOSEN
// RUN: %{lower} -mllvm -kerf-passes=kerf-work-items -DOTHER='SIZE(8)' | FileCheck %s --check-prefix=FIXED
// RUN: %{lower} -mllvm -kerf-passes=kerf-work-items -DOTHER='SIZE(4)' -DREAD= | FileCheck %s --check-prefix=FOLDED

// A helper that the linker may replace is not copied, so its read stays. That is fine if all sizes agree.
// RUN: %{lower} -mllvm -kerf-passes=kerf-work-items -DOTHER='SIZE(8)' -DREAD='__attribute__((weak))' \
// RUN:   | FileCheck %s --check-prefix=FOLDED
// RUN: %{lower} -mllvm -kerf-passes=kerf-work-items -DOTHER='SIZE(4)' -DREAD='__attribute__((weak))' \
// RUN:   | FileCheck %s --check-prefix=CHOSEN

// CHOSEN: @__spirv_WorkgroupSize =
// CHOSEN: !clspv.spec_constant_list = !{!{{[0-9]+}}, !{{[0-9]+}}, !{{[0-9]+}}}

// FIXED-NOT: {{__spirv_WorkgroupSize|spec_constant}}

// FOLDED: @__spirv_WorkgroupSize =
// FOLDED-NOT: spec_constant

#define SIZE(x) __attribute__((reqd_work_group_size(x, 1, 1)))

#ifdef READ
READ size_t value(void) { return get_local_size(0); }
#else
size_t value(void) { return get_global_id(0); }
#endif

SIZE(8) kernel void one(global size_t *out) { *out = value(); }
OTHER kernel void other(global size_t *out) { *out = value(); }
