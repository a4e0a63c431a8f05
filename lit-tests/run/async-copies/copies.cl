// Asynchronous copies, as lowered for each GPU, run on the CPU. They need no library.
// DEFINE: %{lower} = %clang -nogpulib -S -emit-llvm %s -o %t.ll
// DEFINE: %{run} = %python %S/Inputs/launch.py %t.ll
// RUN: %{lower} -target amdgcn-amd-amdhsa -O2 -mllvm -kerf-passes='kerf-amdgpu<non-uniform>' && %{run}
// RUN: %{lower} -target amdgcn-amd-amdhsa -O0 -cl-std=CL2.0 -mllvm -kerf-passes='kerf-amdgpu<non-uniform>' && %{run}
// RUN: %{lower} -target nvptx64-nvidia-cuda -O2 -mllvm -kerf-passes=kerf-nvptx && %{run}
//
// A second run changes nothing.
// RUN: clang -target amdgcn-amd-amdhsa -nogpulib -O1 -S -emit-llvm %s -o %t.in.ll
// RUN: %opt -passes=kerf-async-copies -S %t.in.ll -o %t.once.ll
// RUN: %opt -passes=kerf-async-copies,kerf-async-copies -S %t.in.ll | diff %t.once.ll -

enum { COUNT = 100 };

// Gathers every third number, and scatters them in reverse to every second place.
kernel void reverse(global const int *in, global int *out) {
  local int gathered[COUNT], reversed[COUNT];
  event_t event = async_work_group_strided_copy(gathered, in, COUNT, 3, 0);
  wait_group_events(1, &event);
  for (int i = get_local_id(1) * get_local_size(0) + get_local_id(0); i < COUNT;
       i += get_local_size(0) * get_local_size(1))
    reversed[i] = gathered[COUNT - 1 - i];
  barrier(CLK_LOCAL_MEM_FENCE);
  event = async_work_group_strided_copy(out, reversed, COUNT, 2, 0);
  wait_group_events(1, &event);
}

// Two copies share an event, and three-lane vectors move as four.
kernel void swap_halves(global const int3 *in, global int3 *out) {
  local int3 staged[50];
  event_t event = async_work_group_copy(staged + 25, in, 25, 0);
  event = async_work_group_copy(staged, in + 25, 25, event);
  wait_group_events(1, &event);
  event = async_work_group_copy(out, staged, 50, 0);
  wait_group_events(1, &event);
}
