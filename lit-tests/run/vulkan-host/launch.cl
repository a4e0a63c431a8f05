// The example host, on everything that layout.json can ask of it, and on launches that it must refuse.
// REQUIRES: vulkan
// RUN: %python %S/Inputs/launch.py %s %t | FileCheck %s

kernel void positions(global uint *out) {
  out += 16 * get_global_linear_id();
  for (int d = 0; d < 3; ++d) {
    *out++ = get_global_id(d);
    *out++ = get_group_id(d);
    *out++ = get_local_size(d);
    *out++ = get_num_groups(d);
    *out++ = get_enqueued_local_size(d);
  }
  *out = get_work_dim();
}

kernel void mirror(global char *data, local char *staged, char step) {
  size_t id = get_local_id(0);
  staged[id] = data[id];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[id] = staged[get_local_size(0) - 1 - id] + step;
}

typedef struct {
  int values[100];
} Table;

// Its arguments outgrow the push constants.
__attribute__((reqd_work_group_size(2, 1, 1))) kernel void look_up(global int *out, int first, Table table) {
  out[get_local_id(0)] = table.values[first + get_global_id(0)];
}

// CHECK: cannot launch 'mirror': it takes 3 arguments, not 1
// CHECK: cannot launch 'mirror': argument 1 must be a size of local memory
// CHECK: cannot launch 'mirror': argument 2 must be a value of 1 bytes
// CHECK: cannot launch 'mirror': it needs {{[0-9]+}} bytes of local memory, and the device allows
// CHECK: cannot launch 'mirror': it needs 1048576 work-items along a group's side
// CHECK: cannot launch 'mirror': the group size [4, 1, 1] does not divide [5, 1, 1], and it was not compiled with
// CHECK: cannot launch 'mirror': it was not compiled with `global-offset`
// CHECK: cannot launch 'look_up': it requires the group size [2, 1, 1]
// CHECK: has no kernel 'absent'
// CHECK: malformed request
