// The source of the samples for grid kernels.

kernel void scale(global const float *in, global float *out, float factor, int n) {
  int i = get_global_id(0);
  if (i < n)
    out[i] = factor * in[i];
}

kernel void bias(global const float *in, global float *out, int amount, int n) {
  int i = get_global_id(0);
  if (i < n)
    out[i] = in[i] + amount;
}

constant int weights[4] = {1, 10, 100, 1000};

kernel void mirror(global int *restrict data, local int *tile) {
  local int first[4];
  int i = get_local_id(0);
  tile[i] = first[i] = data[i] * weights[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[i] = tile[3 - i] + first[0];
}
