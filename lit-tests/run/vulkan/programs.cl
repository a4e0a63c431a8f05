// printf, variables at program scope, address-space tests, float atomics, image queries, and ranges with many groups.
// REQUIRES: vulkan
// RUN: %python %S/Inputs/programs.py %s %t.O2 -O2 | FileCheck %s
// RUN: %python %S/Inputs/programs.py %s %t.O0 -O0 | FileCheck %s
// RUN: %python -m kerfdev.layout %t.O2/layout.json
// CHECK: all right

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void formats(int n, float x) {
  printf("plain\n");
  printf("%d|%5u|%-4x|%+hhd|%lld|%c|%%\n", -n, n, 16 * n, (char)(n + 250), (long)n << 40, 'a' + n);
  printf("%.2f|%e|%g|%.17g\n", x, x, 0.5f, x / 3.0);
  printf("%v4hlf|%v3hhu|%#v2lx|%.1v2hf\n", (float4)(x, 1, 2, 3), (uchar3)(1, 2, n), (ulong2)(n, 255), (half2)(x, 2));
  printf("%s \"%-6s\" é\n", "one", n > 2 ? "many" : "few");
}

kernel void chatter(global int *status) { status[get_global_id(0)] = printf("%d,", (int)get_global_id(0)); }

global int launches = 10;
global struct {
  char tag;
  float history[4];
} state = {'k', {1.5f}};

kernel void record(float v) {
  static global atomic_int calls;
  state.history[++launches & 3] = v + atomic_fetch_add(&calls, 1);
}

kernel void recall(global float *out) {
  vstore4(vload4(0, state.history), 0, out);
  out[4] = launches, out[5] = state.tag;
}

static int where(int *p) {
  int *again = to_local(p);
  return (to_global(p) != 0) + 2 * (again && to_local(again) ? *again : 0) + 100 * (to_private(p) != 0);
}

kernel void spaces(global int *out) {
  local int shared;
  int own = 0, id = get_global_id(0);
  shared = 7;
  barrier(CLK_LOCAL_MEM_FENCE);
  int *p = id == 0 ? (int *)out : id == 1 ? (int *)&shared : id == 2 ? (int *)&own : (int *)0;
  out[id] = where(p) + 1000 * (id < 2 ? get_fence(p) : 0);
}

kernel void accumulate(global atomic_float *totals) {
  local atomic_float sum;
  float v = get_global_id(0);
  if (get_local_id(0) == 0)
    atomic_init(&sum, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_fetch_add_explicit(&sum, v, memory_order_relaxed, memory_scope_work_group);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0)
    atomic_fetch_sub(totals, atomic_load(&sum));
  atomic_fetch_max_explicit(totals + 1, v, memory_order_relaxed);
}

kernel void describe(global int *out, read_only image3d_t volume, write_only image2d_array_t layers,
                     read_only image1d_buffer_t line) {
  vstore4(get_image_dim(volume), 0, out);
  vstore2(get_image_dim(layers), 2, out);
  out[6] = get_image_array_size(layers), out[7] = get_image_width(line);
  out[8] = get_image_channel_order(volume) == CLK_RG, out[9] = get_image_channel_data_type(line) == CLK_SIGNED_INT16;
}

// The border of an image without alpha is opaque, and a layer is rounded and clamped but not scaled.
kernel void edges(global float4 *out, read_only image1d_array_t image) {
  const sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
  out[0] = read_imagef(image, sampler, (float2)(-0.1f, 0));
  out[1] = read_imagef(image, sampler, (float2)(0.6f, 0.75f));
  out[2] = convert_float4(read_imageh(image, sampler, (float2)(0.1f, 1e30f)));
}

kernel void blank(write_only image1d_t image, float v) { write_imagef(image, 0, (float4)(v, 1, 0, v)); }

kernel void mirror(read_write image2d_t image) {
  int x = get_global_id(0);
  write_imageui(image, (int2)(x, 1), read_imageui(image, (int2)(x, 0)) + 1);
  barrier(CLK_IMAGE_MEM_FENCE);
  write_imageui(image, (int2)(x, 2), read_imageui(image, (int2)(get_image_width(image) - 1 - x, 1)));
}

kernel void number(global uint *out) {
  out[get_global_id(0)] = get_group_id(0) + get_num_groups(0) + get_global_size(0);
}
