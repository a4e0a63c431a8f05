// RUN: clang -target spir64 -O2 -g -cl-kernel-arg-info -S -emit-llvm %s -o %t.ll
// DEFINE: %{run} = %opt -disable-output %t.ll
// DEFINE: %{says} = FileCheck %s --check-prefix

// At its limit a kernel passes, and one below that it does not.
// RUN: %{run} -passes='kerf-layout<local-bytes=40100;constant-bytes=40;argument-bytes=80;group-size=512>'
// RUN: %{run} -passes='kerf-layout<profile=nvptx;read-images=1;write-images=1;samplers=1>'
// RUN: not %{run} -passes='kerf-layout<local-bytes=40099>' 2>&1 | %{says}=LOCAL -DLIMIT=40099
// RUN: not %{run} -passes='kerf-layout<profile=unlimited;constant-bytes=39>' 2>&1 | %{says}=CONSTANT
// RUN: not %{run} -passes='kerf-layout<profile=unlimited;argument-bytes=79>' 2>&1 | %{says}=ARGUMENT
// RUN: not %{run} -passes='kerf-layout<profile=unlimited;read-images=0>' 2>&1 | %{says}=READ
// RUN: not %{run} -passes='kerf-layout<profile=unlimited;write-images=0>' 2>&1 | %{says}=WRITE
// RUN: not %{run} -passes='kerf-layout<profile=unlimited;samplers=0>' 2>&1 | %{says}=SAMPLER
// RUN: not %{run} -passes='kerf-layout<profile=unlimited;group-size=511>' 2>&1 | %{says}=GROUP
// RUN: not %{run} -passes='kerf-layout<constant-buffers=4>' 2>&1 | %{says}=BUFFERS

// The default is the triple's, or the processor's.
// RUN: not %{run} -passes=kerf-layout 2>&1 | %{says}=LOCAL -DLIMIT=32768
// DEFINE: %{amdgpu} = %clang -target amdgcn-amd-amdhsa -nogpulib -g -S -emit-llvm -o %t.amdgpu.ll %s
// RUN: %{amdgpu} -mcpu=gfx900 -mllvm -kerf-passes=kerf-layout
// RUN: not %{amdgpu} -mcpu=gfx600 -mllvm -kerf-passes=kerf-layout 2>&1 | %{says}=LOCAL -DLIMIT=32768

// The table shows a kernel that is over, and does not fail.
// RUN: %{run} -passes='print<kerf-layout;samplers=4>' 2>&1 | %{says}=TABLE --match-full-lines

// clang-format off
constant int table[10] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3};

// LOCAL: limits.cl:[[#KERNEL:@LINE+9]]:{{.*}}kernel 'big' needs 40100 bytes of local memory, over the limit of [[LIMIT]]:
// LOCAL-SAME: 'big.tile' (40000 bytes, {{.*}}limits.cl:[[#KERNEL+3]]), 'big.edge' (100 bytes, {{.*}}limits.cl:[[#KERNEL+2]]);
// LOCAL-SAME: if the device has more, say so with kerf-layout<local-bytes=N>
// CONSTANT: kernel 'big' needs 40 bytes of constants, over the limit of 39: 'table' (40 bytes, {{.*}}limits.cl:[[#@LINE-5]])
// ARGUMENT: needs 80 bytes of arguments, over the limit of 79: argument 1 'v' (16 bytes), {{.*}}, 2 more;
// READ: needs 1 readable images, over the limit of 0: image 0 'from';
// WRITE: needs 1 writable images, over the limit of 0: image 1 'to';
// SAMPLER: needs 1 samplers, over the limit of 0: argument 4 'how';
// GROUP: needs 512 work-items per group, over the limit of 511;
kernel __attribute__((reqd_work_group_size(32, 16, 1))) void big(global int *out, int4 v, read_only image2d_t from,
    write_only image2d_t to, sampler_t how, long i, int4 w) {
  volatile local int edge[25];
  volatile local int tile[10000];
  *out = edge[i] + tile[i] + table[i];
}

// BUFFERS: profile 'spir' has no fixed constant buffers; add profile=amdil

// TABLE:       Layout under profile spir: 1 kernel
// TABLE-EMPTY:
// TABLE-NEXT:  kernel big at {{.*}}limits.cl:{{[0-9]+}}
// TABLE-NEXT:    requires groups of 32 x 16 x 1
// TABLE-EMPTY:
// TABLE-NEXT:    resource         used  limit
// TABLE-NEXT:    local-bytes     40100  32768  OVER
// TABLE-NEXT:    constant-bytes     40  65536    1%
// TABLE-NEXT:    argument-bytes     80   1024    8%
// TABLE-NEXT:    read-images         1    128    1%
// TABLE-NEXT:    write-images        1      8   13%
// TABLE-NEXT:    samplers            1      4   25%
// TABLE-NEXT:    group-size        512   none
// TABLE-EMPTY:
// TABLE-NEXT:    local array  offset   size  align  in        source
// TABLE-NEXT:    big.edge          0    100      4  hardware  {{.*}}limits.cl:{{[0-9]+}}
// TABLE-NEXT:    big.tile        100  40000      4  hardware  {{.*}}limits.cl:{{[0-9]+}}
// TABLE:         table             0     40  cb1  {{.*}}
// TABLE:         0 out             0      8  global buffer  written
