// Only OpenCL's own functions are known by name. A user's may do anything, however much it is named like one.
// RUN: %verdicts opencl %s %t.bc

kernel void neighbour(global const int *in, global int *out) { out[get_global_id(0)] = in[get_global_id(0) + 1]; }

// FUSES: F1 = genuine(t, u); neighbour(t, y)
kernel void genuine(global const int *in, global float *out) {
  prefetch(in, 4);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  float whole;
  out[get_global_id(0)] = fract(native_sqrt((float)vload2(0, in).x), &whole);
}

#define CALLER(kernel_name, function, type)                                                                            \
  __attribute__((overloadable)) void function(global type *, int);                                                     \
  kernel void kernel_name(global type *p) { function(p, (int)get_global_id(0)); }

// REFUSES: F = a(t); neighbour(t, y) => the call of 'prefetch_row' has effects that kerf does not know
CALLER(a, prefetch_row, int)
// REFUSES: F = b(t); neighbour(t, y) => the call of 'work_group_fill' has effects
CALLER(b, work_group_fill, int)
// REFUSES: F = c(t); neighbour(t, y) => the call of 'sub_group_reduce_into' has effects
CALLER(c, sub_group_reduce_into, int)
// REFUSES: F = d(t); neighbour(t, y) => the call of 'vload_and_clear' has effects
CALLER(d, vload_and_clear, int)
// REFUSES: F = e(t); neighbour(t, y) => the call of 'get_image_row' has effects
CALLER(e, get_image_row, int)
// REFUSES: F = f(u); neighbour(t, y) => the call of 'fractal' has effects
CALLER(f, fractal, int)

// The builtin's very name, overloaded with a pointer that the builtin does not have.
// REFUSES: F = g(t); neighbour(t, y) => the call of 'mem_fence' has effects
CALLER(g, mem_fence, int)
struct Row {
  int values[4];
};
// REFUSES: F = h(t); neighbour(t, y) => the call of 'prefetch' has effects
CALLER(h, prefetch, struct Row)

// REFUSES: F = vendor(t); neighbour(t, y) => the call of '__nv_fill' has effects
void __nv_fill(global int *);
kernel void vendor(global int *p) { __nv_fill(p); }
