// Sub-group and work-group functions, dot products and bit fields, against their definitions in Python.
// REQUIRES: vulkan
// RUN: %python %S/Inputs/collectives.py %s %t.O2 -O2 | FileCheck %s
// RUN: %python %S/Inputs/collectives.py %s %t.O0 -O0 | FileCheck %s
// RUN: %python -m kerfdev.layout %t.O2/layout.json
// CHECK: all right

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Each kernel gives every work-item a row of 32 results. The first three say where it is.
#define ROW                                                                                                            \
  size_t id = get_global_linear_id();                                                                                  \
  int v = in[id];                                                                                                      \
  out += 32 * id;                                                                                                      \
  *out++ = get_sub_group_id(), *out++ = get_sub_group_local_id(), *out++ = get_sub_group_size()

kernel void uniform(global int *out, const global int *in) {
  ROW;
  *out++ = sub_group_reduce_add(v);
  *out++ = sub_group_reduce_min(v);
  *out++ = sub_group_reduce_max((uint)v);
  *out++ = sub_group_scan_inclusive_add((float)v);
  *out++ = sub_group_scan_exclusive_min((char)v);
  *out++ = sub_group_scan_exclusive_add((long)v << 32) >> 32;
  *out++ = sub_group_reduce_max((half)v);
  *out++ = sub_group_broadcast((short4)(0, 0, v, 0), 0).z;
  *out++ = sub_group_shuffle((double)v, get_sub_group_size() - 1 - get_sub_group_local_id());
  *out++ = sub_group_all(v > -90) != 0;
  *out++ = sub_group_any(v > 80) != 0;
  uint4 odd = sub_group_ballot(v & 1);
  *out++ = sub_group_ballot_bit_count(odd);
  *out++ = sub_group_ballot_exclusive_scan(odd);
  *out++ = sub_group_inverse_ballot(odd) != 0;
  *out++ = popcount(odd.x & get_sub_group_le_mask().x) + popcount(odd.y & get_sub_group_le_mask().y);
  *out++ = sub_group_clustered_reduce_add(v, 2);
}

kernel void full(global int *out, const global int *in) {
  ROW;
  *out++ = sub_group_shuffle_xor(v, 1);
  *out++ = sub_group_rotate(v, 3);
  int above = sub_group_shuffle_down(v, 1), below = sub_group_shuffle_up(v, 2);
  *out++ = get_sub_group_local_id() + 1 < get_sub_group_size() ? above : 0;
  *out++ = get_sub_group_local_id() >= 2 ? below : 0;
}

// No pass may merge these calls, or move one out of its loop.
kernel void divergent(global int *out, const global int *in) {
  ROW;
  if (v & 1)
    *out++ = sub_group_non_uniform_reduce_add(v);
  else
    *out++ = sub_group_non_uniform_reduce_add(v);
  for (;;)
    if ((v & 3) == sub_group_broadcast_first(v & 3)) {
      *out++ = sub_group_non_uniform_reduce_add(v);
      break;
    }
  int total = 0;
  for (int round = 0; round < (v & 3); ++round)
    total += sub_group_non_uniform_reduce_add(1);
  *out++ = total;
  *out++ = v > 0 ? sub_group_elect() != 0 : 7;
  *out++ = sub_group_non_uniform_reduce_xor(v);
}

kernel void whole_group(global int *out, const global int *in) {
  ROW;
  *out++ = work_group_reduce_add(v);
  *out++ = work_group_reduce_min((float)v);
  *out++ = work_group_scan_inclusive_add(v);
  *out++ = work_group_scan_exclusive_max((long)v) >> 32;
  *out++ = work_group_broadcast(v, get_local_size(0) - 1, get_local_size(1) - 1);
  *out++ = work_group_any(v == 99) != 0;
}

kernel void bits(global int *out, const global int *in) {
  ROW;
  uint a = v * 0x9E3779B9u, b = v * 0x85EBCA6Bu;
  *out++ = dot(as_char4(a), as_char4(b));
  *out++ = dot(as_uchar4(a), as_char4(b));
  *out++ = dot_4x8packed_uu_uint(a, b);
  *out++ = dot_acc_sat_4x8packed_ss_int(a, b, INT_MAX - 9);
  *out++ = bitfield_extract_signed(a, v & 15, v >> 4 & 15);
  *out++ = bitfield_insert((ushort2)(a, b), (ushort2)(b, a), v & 7, v >> 3 & 7).y;
  *out++ = bit_reverse(a);
}

__attribute__((intel_reqd_sub_group_size(256))) kernel void too_wide(global int *out, const global int *in) { ROW; }
