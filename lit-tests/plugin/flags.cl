// Every flag is carried out, or else gets a warning.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{kerf} = %clang -target nvptx64-nvidia-cuda -nogpulib -O1 -S -emit-llvm %s
// DEFINE: %{plan} = '-kerf-plan=F = fill(t); negate(t, y); temp t'
// DEFINE: %{quiet} = 2>&1 | count 0
// DEFINE: %{says} = 2>&1 | FileCheck %s --check-prefix

// A plan in a flag runs whatever -kerf-passes says, and before it.
// RUN: %{kerf} -mllvm %{plan} -mllvm -kerf-passes=kerf-work-items -o - %{says} FUSED
// RUN: %{kerf} -mllvm %{plan} -mllvm -kerf-passes=kerf-work-items -o - | not grep 'call.*get_global_id'
// FUSED-NOT: warning
// FUSED:     define {{.*}} @F(
// RUN: not %{kerf} -mllvm '-kerf-plan=F = fill(' -mllvm -kerf-passes=kerf-work-items %{says} MALFORMED
// MALFORMED: error: {{.*}}the plan ends here

// One in the source is kept for a later command.
// RUN: %{kerf} -DPLAN='"F = fill(t); negate(t, y)"' -mllvm -kerf-passes=kerf-restrict -o kept.ll %{says} KEPT
// KEPT: warning: the plan 'F' is not fused, since -kerf-passes has no kerf-fuse
// RUN: %opt -passes=kerf-fuse -S kept.ll %{says} FUSED
// RUN: not %{kerf} -DPLAN='"F = fill(t"' -mllvm -kerf-passes=kerf-restrict %{says} MALFORMED
// RUN: %{kerf} -DPLAN='"F = fill(t); negate(t, y)"' '-mllvm=-kerf-passes=module(kerf-nvptx)' -o - %{says} FUSED

// opt runs just what it is told to.
// RUN: %{kerf} -o plain.ll
// DEFINE: %{opt} = %opt -disable-output plain.ll
// RUN: %{opt} -passes=kerf-work-items -kerf-passes=kerf-nvptx -kerf-source=b.ll -kerf-merge=m:0,1 -kerf-invoke=i:0,1 \
// RUN:   -kerf-plan=nonsense -kerf-plan-file=a.plan -kerf-path=out=a %{says} UNUSED
// UNUSED:      warning: '-kerf-passes=kerf-nvptx' has no effect outside a default pipeline
// UNUSED-NEXT: warning: '-kerf-source=b.ll' has no effect, since the pipeline has no kerf-fuse
// UNUSED-NEXT: warning: '-kerf-merge=m:0,1' has no effect
// UNUSED-NEXT: warning: '-kerf-invoke=i:0,1' has no effect
// UNUSED-NEXT: warning: '-kerf-plan=nonsense' has no effect
// UNUSED-NEXT: warning: '-kerf-plan-file=a.plan' has no effect
// UNUSED-NEXT: warning: '-kerf-path=out=a' has no effect
// RUN: %{opt} -passes='verify,kerf-fuse' %{plan} %{quiet}
// RUN: %{opt} -passes='default<O1>' -kerf-passes=kerf-nvptx %{plan} %{quiet}
// RUN: echo 'int one = 1;' > one.c && %clang -S one.c -save-temps -mllvm -kerf-passes=kerf-cpu %{quiet}
// RUN: %{opt} -passes=kerf-reflect %{says} NO-FILE
// NO-FILE: warning: kerf-reflect: there is no file to write

// -kerf-source is enough to ask for kerf.
// RUN: echo 'define void @linked() { ret void }' > linked.ll
// RUN: %{kerf} -mllvm -kerf-source=linked.ll -o - | grep 'define.*@linked'

// Repeated flags add up.
// RUN: %{kerf} -mllvm -kerf-passes=kerf-nvptx -mllvm '-kerf-passes=kerf-layout<json=a.json>' \
// RUN:   -mllvm '-kerf-passes=kerf-layout<json=b.json>' -mllvm -kerf-reflect=c.json -mllvm -kerf-reflect=d.json %{quiet}
// RUN: grep work_items a.json && cmp a.json b.json && cmp a.json c.json && cmp a.json d.json

// A pipeline runs once, with the later options.
// RUN: %{kerf} -mllvm -kerf-passes=kerf-nvptx -mllvm '-kerf-passes=kerf-nvptx<global-offset>' -o - %{says} REPLACED
// REPLACED: warning: -kerf-passes: 'kerf-nvptx<global-offset>' replaces 'kerf-nvptx'
// REPLACED: @__kerf_global_offset
// RUN: %{kerf} -mllvm -kerf-passes=kerf-nvptx -mllvm -kerf-passes=kerf-nvptx %{quiet}

// Options that come too late, or are for another target.
// RUN: %{opt} -passes='kerf-nvptx,kerf-nvptx<global-offset>' %{says} LATE
// LATE: warning: kerf-work-items: global-offset has no effect on 'fill', which an earlier run lowered without it
// RUN: %{opt} -passes='kerf-nvptx<global-offset>,kerf-nvptx<global-offset>,kerf-nvptx' %{quiet}
// RUN: clang -target spir64 -O1 -S -emit-llvm %s -o - | \
// RUN:   %opt -disable-output -passes='kerf-stateful<positive-offsets>,kerf-stateful<mode=bindless>' %{says} MODE
// MODE: warning: kerf-stateful: the pass has no effect, since an earlier run promoted 'fill' in another mode
// DEFINE: %{stream} = %opt -disable-output '-passes=kerf-cpu<stream-bytes=0>' /dev/null
// RUN: %{stream} -mtriple=aarch64-linux-gnu %{says} STREAM
// STREAM: warning: kerf-expand: stream-bytes has no effect, except on x86-64
// RUN: %{stream} -mtriple=x86_64-linux-gnu %{quiet}

#ifdef PLAN
#include <kerf.h>
KERF_PLAN(PLAN);
#endif

kernel void fill(global int *out) { out[get_global_id(0)] = 7; }
kernel void negate(global int *in, global int *out) { out[get_global_id(0)] = -in[get_global_id(0)]; }
