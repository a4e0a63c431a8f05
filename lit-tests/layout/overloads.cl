// A user's mangled function is not a builtin, even if its name starts like one.
// RUN: %clang -target spir64 -S -emit-llvm -o /dev/null -mllvm -kerf-reflect=- %s | %flatten | FileCheck %s
// RUN: %clang -target spir64 -cl-std=clc++ -S -emit-llvm -o /dev/null -mllvm -kerf-reflect=- %s | %flatten | FileCheck %s

// Every function of clang's own header is one.
// RUN: %clang -target spir64 -cl-std=CL2.0 -cl-no-stdinc -include opencl-c.h -E -P -x cl /dev/null \
// RUN:   | %python %S/Inputs/call_all.py | %opt -passes='kerf-layout<json=->' -disable-output | %flatten \
// RUN:   | FileCheck %s --check-prefix=HEADER
// HEADER: external_calls: []

__attribute__((overloadable)) void vload_and_clear(global int *);
__attribute__((overloadable)) void atomic_publish(global int *, global int *);

// CHECK:      args: index=0 {{.*}}read=true written=true atomic=true escapes=true
// CHECK-NEXT: args: index=1 {{.*}}escapes=true
// CHECK-NEXT: args: index=2 {{.*}}read=true written=false atomic=false escapes=false
// CHECK:      external_calls: ["_Z14atomic_publish{{[^"]*}}","_Z15vload_and_clear{{[^"]*}}"]
kernel void k(global int *cleared, global int *published, global half *loaded) {
  vload_and_clear(cleared);
  atomic_publish(0, published);
  *cleared = convert_int_sat_rte(vloada_half4(0, loaded).x);
}
