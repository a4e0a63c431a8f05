// A plan must fit the kernels that it names, and the result must fit the device.
// RUN: %verdicts opencl %s %t.bc

kernel void scale(global const float *in, global float *out, float factor, uchar unused) {
  out[get_global_id(0)] = factor * in[get_global_id(0)];
}
void helper(void) {}

// FUSES: F1 = scale(x, t, 2, 255); scale(t, y, -1.5e-3f, 0x10); temp t => into 'F1(x, y)'
// FUSES: F2 = scale(x, t, a, b); scale(t, y, c, b); temp t => into 'F2(x, a, b, y, c)'
// REFUSES: F = missing(x) => there is no kernel 'missing'; if it is in another file, add that with -kerf-source
// REFUSES: F = helper() => 'helper' is a function, not a kernel
// REFUSES: scale = scale(x, y, 1, 1) => that name is taken
// REFUSES: F = scale(x, y) => 'scale' takes 4 arguments, but the plan gives it 2
// REFUSES: F = scale(x, y, x, 1) => argument 3 of 'scale' is a value of type float, but 'x' was first used as a global buffer
// REFUSES: F = scale(x, y, 1, 256) => argument 4 of 'scale' is a value of type uchar, but 256 does not fit that
// REFUSES: F = scale(x, y, 1e39, 1) => 1e39 does not fit that
// REFUSES: F = scale(x, y, a, 1); temp t => no stage takes the temporary 't'
// REFUSES: F = scale(x, y, a, 1); temp a => a temporary is a global buffer, but 'a' is a value of type float

// REFUSES: F = by_64(x); by_32(x) => 'by_64' requires work-groups of 64x1x1, but 'by_32' requires 32x1x1
// FUSES: F3 = by_64(x); scale(x, y, 1, 1); by_64(y)
__attribute__((reqd_work_group_size(64, 1, 1))) kernel void by_64(global int *out) { out[get_global_id(0)] += 1; }
__attribute__((reqd_work_group_size(32, 1, 1))) kernel void by_32(global int *out) { out[get_global_id(0)] += 1; }

// REFUSES: F = large(x); also_large(x); third(x) => bytes of local memory, over the limit of
// FUSES: F4 = large(x); large(x) => with barriers between them: 1
#define LARGE(name)                                                                                                    \
  kernel void name(global int *out) {                                                                                  \
    local int tile[6000];                                                                                              \
    tile[get_local_id(0)] = out[get_global_id(0)];                                                                     \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                                      \
    out[get_global_id(0)] = tile[0];                                                                                   \
  }
LARGE(large)
LARGE(also_large)
LARGE(third)
