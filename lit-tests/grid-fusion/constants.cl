// A constant must fit its parameter, sign included.
// RUN: %verdicts opencl %s %t.bc

typedef int count_t;
kernel void integers(global long *out, count_t a, uint b, char c, long d, ulong e) { *out = a + b + c + d + e; }
kernel void reals(global double *out, float a, double b) { *out = a + b; }

// FUSES: F1 = integers(y, 2147483647, 4294967295, 127, 9223372036854775807, 0xffffffffffffffff)
// FUSES: F2 = integers(y, -2147483648, 0, -128, -9223372036854775808, 0)
// FUSES: Mask = integers(y, 0, -1, 0, 0, -1)
// REFUSES: F = integers(y, 3000000000, 0, 0, 0, 0)
//   => is a value of type count_t, but 3000000000 does not fit that: it takes -2147483648 to 2147483647
// REFUSES: F = integers(y, 0x80000000u, 0, 0, 0, 0) => 2147483648 does not fit that
// REFUSES: F = integers(y, 0, -2147483649, 0, 0, 0) => does not fit that: it takes -2147483648 to 4294967295
// REFUSES: F = integers(y, 0, 0, 128, 0, 0) => 128 does not fit that
// REFUSES: F = integers(y, 0, 0, 0, 9223372036854775808, 0) => does not fit that
// REFUSES: F = integers(y, 0, 0, 0, 0, 18446744073709551616) => does not fit that
// REFUSES: F = integers(y, 1.5, 0, 0, 0, 0) => 1.5 does not fit that

// FUSES: F3 = reals(y, 1e-45, 0e-999)
// REFUSES: F = reals(y, 1e-50, 0) => 1e-50 does not fit that
// REFUSES: F = reals(y, 0, 1e-400) => 1e-400 does not fit that

// A suffix gives the value that it gives in C.
// RUN: %clang -target spir64 -O2 -c -emit-llvm %s -o %t.suffixes.bc
// RUN: %opt -passes=kerf-fuse -S %t.suffixes.bc -kerf-plan='A = wide(p, 0.1f, q, -1u); B = wide(p, 0.1, q, -0x80000000)' \
// RUN:   -kerf-plan='C = wide(p, -1u, q, -0x7fffffff); D = narrow(p, -1u, q, -1u); E = narrow(p, -0x80000000, q, 1u)' \
// RUN:   | FileCheck %s
kernel void wide(global double *p, double a, global long *q, long b) { *p = a, *q = b; }
kernel void narrow(global int *p, int a, global uint *q, uint b) { *p = a, *q = b; }
// CHECK-LABEL: define {{.*}} @A(
// CHECK:       double 0x3FB99999A0000000
// CHECK:       store i64 4294967295,
// CHECK-LABEL: define {{.*}} @B(
// CHECK:       double 1.000000e-01
// CHECK:       store i64 2147483648,
// CHECK-LABEL: define {{.*}} @C(
// CHECK:       double 0x41EFFFFFFFE00000
// CHECK:       store i64 -2147483647,
// CHECK-LABEL: define {{.*}} @D(
// CHECK-COUNT-2: store i32 -1,
// CHECK-LABEL: define {{.*}} @E(
// CHECK:       store i32 -2147483648,
// REFUSES: F = integers(y, 0, 0, 0, 0, 0); reals(z, 0, 1e39f) => 1e39f does not fit that
// REFUSES: F = integers(y, 0, 0, -200u, 0, 0) => -200u is unsigned, and 4294967096 does not fit that
