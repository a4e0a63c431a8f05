// One source gives the same answers on every target, optimised or not.
// DEFINE: %{compile} = %clang -cl-std=CL2.0 -cl-kernel-arg-info -S -emit-llvm -o %t.ll -mllvm -kerf-reflect=%t.json %s
// DEFINE: %{check} = %flatten < %t.json | FileCheck --implicit-check-not='kernel "' %s
// RUN: %{compile} -target spir -O0 -g && %{check}
// RUN: %{compile} -target spir64 -O2 && %{check}
// RUN: %{compile} -target spirv64 -O0 && %{check}
// RUN: %{compile} -target nvptx64-nvidia-cuda -nogpulib -O2 -g && %{check}
// RUN: %{compile} -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -O0 && %{check}
// RUN: %{compile} -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -O2 && %{check} --check-prefixes=CHECK,AMDGPU

constant int primes[5] = {2, 3, 5, 7, 11};
constant short squares[3] = {1, 4, 9};

__attribute__((noinline)) int prime(int i) { return primes[i]; }
__attribute__((noinline)) void put(global int *to, int value) { *to = value; }

// CHECK-LABEL: kernel "arrays"
// CHECK:      required_group_size: [8,4,1]
// CHECK:      max_group_size: 32
// CHECK:      local_bytes: 81
// CHECK:      name="arrays.a" offset=76 size=5 align=1
// CHECK-NEXT: name="arrays.b" offset=0 size=48 align=16
// CHECK-NEXT: name="arrays.z" offset=48 size=28 align=4
// CHECK:      constant_bytes: 20
// CHECK-NEXT: constants: name="primes"
// CHECK-NEXT: {{constant_buffers}}
// AMDGPU:     argument_bytes: 72
// CHECK:      index=0 kind="buffer" name="out" type="int*" offset=0 {{.*}}"global" read=false written=true atomic=false
// CHECK-NEXT: index=1 kind="value" name="i" type="char"
// CHECK-NEXT: index=2 kind="buffer" name="in" {{.*}}"constant" read=true written=false
// CHECK-NEXT: index=3 kind="local" name="scratch" {{.*}}"local" read=false written=true
// CHECK-NEXT: index=4 kind="value" name="v" type="float4" offset={{16|32}} size=16 align=16
// CHECK-NEXT: index=5 kind="image" name="from" {{.*}}access="read_only"
// CHECK-NEXT: index=6 kind="image" name="to" {{.*}}access="write_only"
// CHECK-NEXT: index=7 kind="sampler"
// CHECK-NEXT: images: id=0 name="from" arg=5
// CHECK-NEXT: images: id=1 name="to" arg=6
// CHECK:      byte_stores: [{{("private",)?}}"local"]
// CHECK-NEXT: upper_bound: false
// CHECK-NEXT: external_calls: []
kernel __attribute__((reqd_work_group_size(8, 4, 1))) void arrays(global int *out, char i, constant int *in,
                                                                  local int *scratch, float4 v,
                                                                  read_only image2d_t from, write_only image2d_t to,
                                                                  sampler_t sampler) {
  volatile local char a[5];
  volatile local float4 b[3];
  volatile local int z[7];
  a[i] = i;
  b[i] = v;
  z[i] = *scratch = *in;
  put(out, prime(i));
}

typedef struct {
  char tag;
  long count;
} image_info_t;
typedef global float *floats;

// Builtins are declarations with no attributes to go by.
// CHECK-LABEL: kernel "builtins"
// CHECK:      local_bytes: 0
// CHECK:      constant_bytes: 6
// CHECK-NEXT: constants: name="squares"
// CHECK:      name="loaded" {{.*}}read=true written=false atomic=false escapes=false
// CHECK-NEXT: name="stored" {{.*}}read=false written=true atomic=false escapes=false
// CHECK-NEXT: name="counter" {{.*}}read=true written=true atomic=true escapes=false
// CHECK-NEXT: name="copied" {{.*}}read=true written=false atomic=false escapes=false
// CHECK-NEXT: name="tile" {{.*}}read=false written=true atomic=false escapes=false
// CHECK-NEXT: name="idle" {{.*}}read=false written=false atomic=false escapes=false
// CHECK-NEXT: kind="value" name="info" {{.*}}size=16 align=8
// CHECK-NEXT: kind="image" name="both" {{.*}}access="read_write"
// CHECK-NEXT: kind="pipe"
// CHECK-NEXT: kind="queue"
// CHECK:      byte_stores: [{{.*}}"local"{{.*}}]
kernel void builtins(floats loaded, floats stored, global int *counter, global char *copied, local char *tile,
                     global int *idle, image_info_t info, read_write image2d_t both, read_only pipe int numbers,
                     queue_t queue) {
  vstore4(vload4(1, loaded), 0, stored);
  atomic_add(counter, squares[info.count]);
  async_work_group_copy(tile, copied, 16, 0);
}
