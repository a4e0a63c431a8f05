// A constant must fit its parameter, sign included.
// RUN: %verdicts opencl %s %t.bc

typedef int count_t;
kernel void integers(global long *out, count_t a, uint b, char c, long d, ulong e) { *out = a + b + c + d + e; }
kernel void reals(global double *out, float a, double b) { *out = a + b; }

// FUSES: F1 = integers(y, 2147483647, 4294967295, 127, 9223372036854775807, 0xffffffffffffffff)
// FUSES: F2 = integers(y, -2147483648, 0, -128, -9223372036854775808, 0)
// REFUSES: F = integers(y, 3000000000, 0, 0, 0, 0)
//   => is a value of type count_t, but 3000000000 does not fit that: it takes -2147483648 to 2147483647
// REFUSES: F = integers(y, 0x80000000u, 0, 0, 0, 0) => 2147483648 does not fit that
// REFUSES: F = integers(y, 0, -1, 0, 0, 0) => -1 does not fit that: it takes 0 to 4294967295
// REFUSES: F = integers(y, 0, 0, 128, 0, 0) => 128 does not fit that
// REFUSES: F = integers(y, 0, 0, 0, 9223372036854775808, 0) => does not fit that
// REFUSES: F = integers(y, 0, 0, 0, 0, 18446744073709551616) => does not fit that
// REFUSES: F = integers(y, 1.5, 0, 0, 0, 0) => 1.5 does not fit that

// FUSES: F3 = reals(y, 1e-45, 0e-999)
// REFUSES: F = reals(y, 1e-50, 0) => 1e-50 does not fit that
// REFUSES: F = reals(y, 0, 1e-400) => 1e-400 does not fit that
