// Vector loads and stores, shuffles and asynchronous copies, straight from clang with and without optimisation.
// REQUIRES: vulkan
// RUN: %python %S/Inputs/memory.py %s %t spir64 -O2
// RUN: %python %S/Inputs/memory.py %s %t spir -O0 -g
// RUN: %python %S/Inputs/memory.py %s %t spirv64 -O2 -g -cl-std=CL2.0

kernel void triples(global short *out, constant short *in) {
  size_t i = get_global_id(0);
  vstore3(vload3(i, in + 1).zyx, i, out);
}

kernel void halves(global half *out, global const half *in) {
  size_t i = get_global_id(0);
  vstorea_half3_rtp(vload_half3(i, in) * (1 + 0x1p-20f), i, out);
}

kernel void shuffled(global int8 *out, global const int4 *in, uint8 mask) {
  out[0] = shuffle(in[0], mask);
  out[1] = shuffle2(in[0], in[1], mask);
}

// Gathers every third element, reverses them, and scatters them to every second.
kernel void strided(global float2 *out, global const float2 *in) {
  local float2 gathered[10], reversed[10];
  event_t event = async_work_group_strided_copy(gathered, in, 10, 3, 0);
  wait_group_events(1, &event);
  if (get_local_id(0) == 1 && get_local_id(1) == 1)
    for (int i = 0; i < 10; ++i)
      reversed[i] = gathered[9 - i];
  barrier(CLK_LOCAL_MEM_FENCE);
  event = async_work_group_strided_copy(out, reversed, 10, 2, 0);
  wait_group_events(1, &event);
}

kernel void whole_vectors(global uchar3 *out, global const uchar3 *in, local uchar3 *staged) {
  prefetch(in, 5);
  event_t event = async_work_group_copy(staged, in, 5, 0);
  wait_group_events(1, &event);
  event = async_work_group_copy(out, staged, 5, 0);
  wait_group_events(1, &event);
}
