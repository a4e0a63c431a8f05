// A user's mangled function is not a builtin, even if its name starts like one.
// RUN: %clang -target spir64 -S -emit-llvm -o /dev/null -mllvm -kerf-reflect=- %s | %flatten | FileCheck %s
// RUN: %clang -target spir64 -cl-std=clc++ -S -emit-llvm -o /dev/null -mllvm -kerf-reflect=- %s | %flatten | FileCheck %s

// Every function of clang's own header is one. Each gets an empty body, so that clang prints its symbol and type.
// RUN: %clang -target spir64 -cl-std=CL2.0 -cl-no-stdinc -include opencl-c.h -E -P -x cl /dev/null \
// RUN:   | sed -zE 's/(overloadable[^;{}]*\));/\1 {}/g' \
// RUN:   | %clang -target spir64 -cl-std=CL2.0 -cl-no-stdinc -w -O0 -S -emit-llvm -x cl - -o - \
// RUN:   | %python %S/Inputs/call_all.py | %opt -passes='kerf-layout<json=->' -disable-output | %flatten \
// RUN:   | FileCheck %s --check-prefix=HEADER
// HEADER: external_calls: []

__attribute__((overloadable)) void vload_and_clear(global int *);
__attribute__((overloadable)) void atomic_publish(global int *, global int *);
// Nor is an overload of a builtin's own name that could write where the builtin does not.
__attribute__((overloadable)) int4 vload4(size_t, global int *, int);

// CHECK:      args: index=0 {{.*}}read=true written=true atomic=true escapes=true
// CHECK-NEXT: args: index=1 {{.*}}escapes=true
// CHECK-NEXT: args: index=2 {{.*}}read=true written=false atomic=false escapes=false
// CHECK-NEXT: args: index=3 {{.*}}written=true {{.*}}escapes=true
// CHECK:      external_calls: ["_Z14atomic_publish{{[^"]*}}","_Z15vload_and_clear{{[^"]*}}","_Z6vload4{{[^"]*}}"]
kernel void k(global int *cleared, global int *published, global half *loaded, global int *other) {
  vload_and_clear(cleared);
  atomic_publish(0, published);
  vload4(0, other, 0);
  *cleared = convert_int_sat_rte(vloada_half4(0, loaded).x);
}
