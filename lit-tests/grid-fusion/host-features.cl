// A host that may pass a global offset, or a partial work-group, gets only the fused kernels that are proved for it.
// RUN: %clang -target nvptx64-nvidia-cuda -nogpulib -O2 -c -emit-llvm %s -o %t.bc
// DEFINE: %{fuse} = %opt -disable-output %t.bc

// RUN: %{fuse} -passes='kerf-nvptx<global-offset;non-uniform>' -kerf-plan='F = plain(x, t); plain(t, y); temp t'
// RUN: %{fuse} -passes=kerf-nvptx -kerf-plan='F = plain(x, y); spelled_out(y)'
kernel void plain(global int *in, global int *out) { out[get_global_id(0)] = in[get_global_id(0)]; }
kernel void spelled_out(global int *out) { out[get_group_id(0) * get_local_size(0) + get_local_id(0)] += 1; }

// RUN: not %{fuse} -passes='kerf-nvptx<global-offset>' -kerf-plan='F = plain(x, y); spelled_out(y)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OFFSET
// RUN: not %{fuse} -passes='kerf-nvptx<global-offset-push-constant>' -kerf-plan='F = plain(x, y); coarsen 4' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OFFSET
// RUN: not %{fuse} -passes='kerf-nvptx<non-uniform>' -kerf-plan='F = plain(x, y); spelled_out(y)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PARTIAL
// OFFSET:  the fusion of 'F' is not proved for a global offset, which the option global-offset allows; drop the option
// PARTIAL: the fusion of 'F' is not proved for a partial work-group, which the option non-uniform allows

// The same goes for stages that were lowered first.
// RUN: not %{fuse} -passes='kerf-work-items<global-offset>,kerf-fuse' -kerf-plan='F = plain(x, y); spelled_out(y)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OFFSET
// RUN: not %{fuse} -passes='kerf-work-items<non-uniform>,kerf-fuse' -kerf-plan='F = plain(x, y); spelled_out(y)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PARTIAL
