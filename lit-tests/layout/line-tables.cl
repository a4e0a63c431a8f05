// With no debug info for variables, a contributor is shown where it is first used.
// RUN: not %clang -target spir64 -gline-tables-only -S -emit-llvm -o /dev/null %s \
// RUN:   -mllvm -kerf-passes='kerf-layout<local-bytes=1>' 2>&1 | FileCheck %s

kernel void k(int i) {
  volatile local int tile[8];
  // CHECK: 'k.tile' (32 bytes, used at {{.*}}line-tables.cl:[[@LINE+1]]
  tile[1] = i;
  tile[i] = i;
}
