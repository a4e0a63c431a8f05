// An offset that plainly breaks the promise of 4 GiB is not acted on, even where no sign needs a proof.
// RUN: %clang -target spir64 -O2 -S -emit-llvm %s -o /dev/null -mllvm -kerf-passes='kerf-stateful<buffer-offset>' \
// RUN:   -Rpass=kerf -Rpass-missed=kerf 2>&1 | FileCheck %s

// CHECK: remark: 'beyond': store stays stateless: its offset from argument 0{{.*}} never fits
kernel void beyond(global int *p, int i) { p[(1L << 32) + i] = 1; }

// CHECK: remark: 'within': promoted 1 of 1
kernel void within(global int *p, int i) { p[(1L << 31) + i] = 1; }
