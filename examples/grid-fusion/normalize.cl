// Scales each row of 64 values by the inverse of its largest magnitude. The plan is in normalize.plan:
//
//   clang -target spir64 -O2 -c -emit-llvm examples/grid-fusion/normalize.cl
//   opt -load-pass-plugin=target/release/libkerf.so -kerf-plan-file=examples/grid-fusion/normalize.plan \
//       -passes='kerf-vulkan<out=normalize>' -disable-output normalize.bc

#define ROW 64

kernel void magnitude(global const float *in, global float *out) {
  size_t i = get_global_id(0);
  out[i] = fabs(in[i]);
}

__attribute__((reqd_work_group_size(ROW, 1, 1))) kernel void row_max(global const float *in, global float *largest) {
  local float scratch[ROW];
  int lane = get_local_id(0);
  scratch[lane] = in[get_group_id(0) * ROW + lane];
  for (int reach = ROW / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < reach)
      scratch[lane] = fmax(scratch[lane], scratch[lane + reach]);
  }
  if (lane == 0)
    largest[get_group_id(0)] = scratch[0];
}

kernel void divide(global const float *in, global const float *divisors, global float *out, float least) {
  int i = get_global_id(0);
  out[i] = in[i] / fmax(divisors[i / ROW], least);
}
