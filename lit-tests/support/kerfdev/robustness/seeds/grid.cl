// Each kind of memory, a required group size, and a plan.
#include <kerf/plan.h>

constant float weights[4] = {1, 2, 3, 4};

kernel void scale(global const float *in, global float *out, float factor, int n) {
  int i = get_global_id(0);
  if (i < n)
    out[i] = factor * in[i] * weights[i & 3];
}

__attribute__((reqd_work_group_size(64, 1, 1))) kernel void bias(global const float *in, global float *out, int n) {
  int i = get_global_id(0);
  if (i < n)
    out[i] = in[i] + 1;
}

kernel void reverse(global int *data, local int *spare, constant int *last) {
  local int tile[64];
  size_t i = get_local_id(0);
  tile[i] = spare[i] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[*last - i] + spare[0] + get_num_groups(0);
}

KERF_PLAN("fused = scale(x, t, 2.0, n); bias(t, y, n); temp t; coarsen 2");
