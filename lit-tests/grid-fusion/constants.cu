// A C++ kernel's symbol tells which of its integers are signed. An unmangled one's does not.
// RUN: %verdicts cuda %s %t.bc
// RUN: %verdicts hip %s %t.bc

template <class A, class B> struct Box {
  A a;
  B b;
};
template <class T> __attribute__((global)) void fill(Box<int, char> *out, T a, unsigned b, bool c) {
  out->a = a + b + c;
}
template __attribute__((global)) void fill(Box<int, char> *, int, unsigned, bool);

// FUSES: F1 = fill(y, -1, 3000000000, true)
// REFUSES: F = fill(y, 3000000000, 0, true) => argument 2 of 'fill' is a value of type int, but 3000000000 does not fit
// REFUSES: F = fill(y, 0, 4294967296, true) => is a value of type unsigned int, but 4294967296 does not fit
// REFUSES: F = fill(y, 0, 0, -1) => it takes 0 to 1

KERNEL void plain(long *out, int a) { *out = a; }
// RUN: %opt -passes=kerf-fuse -disable-output %t.bc -kerf-plan='F = plain(y, 3000000000)' 2>&1 | FileCheck %s
// CHECK: warning: {{.*}}if it is signed, 3000000000 does not fit, and is read as -1294967296; if it is unsigned, write 3000000000u
// RUN: %opt -passes=kerf-fuse -disable-output %t.bc -kerf-plan='F = plain(y, 3000000000u); G = plain(y, -5)' 2>&1 | count 0
