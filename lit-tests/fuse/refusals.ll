; RUN: %metadata %s scale=35 whole=35 wide=35 pair=35 index=42 sink=33 old=3 lost=35 bytes=35 floats=35 ints=35 bare=35 \
; RUN:   reduce=sum,4,add,1 invoke=sink > %t.ll
; DEFINE: %{refuses} = -disable-output %t.ll 2>&1 | FileCheck %s --check-prefix

declare float @scale(float) memory(none)
declare i32 @whole(i32) memory(none)
declare double @wide(double) memory(none)
declare float @pair(float, float) memory(none)
declare float @index(i32) memory(none)
declare void @sink(float) memory(none)
declare void @old(ptr, ptr)
declare <4 x i8> @bytes(i32) memory(none)
declare <4 x float> @floats(<4 x float>) memory(none)
declare <4 x i32> @ints(<4 x i32>) memory(none)
declare void @bare(ptr, ptr) memory(argmem: readwrite)
declare void @add(ptr, float) memory(argmem: readwrite)
@variable = global i32 0

; RUN: not %opt -passes='kerf-fuse<name=f;kernels=scale+scael>' %{refuses} UNKNOWN
; UNKNOWN: error: kerf-fuse: cannot fuse 'f': unknown kernel 'scael'; the module has [scale, whole,
; RUN: not %opt -passes='kerf-fuse<name=f;kernels=scale+>' %{refuses} EMPTY
; EMPTY: unknown kernel ''
; RUN: not %opt -passes='kerf-fuse<name=f;kernels=root+scale>' %{refuses} ROOT
; RUN: not %opt -passes=kerf-fuse -kerf-merge=f:0,1.0,0 %{refuses} ROOT
; ROOT: cannot fuse 'f': 'root' is only the dummy that holds slot 0
; RUN: not %opt -passes='kerf-fuse<name=f;kernels=scale+lost>' %{refuses} LOST
; LOST: kernel 'lost' is listed, but the module has no such function
; RUN: not %opt -passes='kerf-fuse<name=f;kernels=old+scale>' %{refuses} OLD
; OLD: 'old' is an old-style kernel

; RUN: not %opt -passes='kerf-fuse<name=f;kernels=scale+wide>' %{refuses} SIZE
; SIZE: type mismatch: 'scale' yields float, but 'wide' takes double
; RUN: not %opt -passes='kerf-fuse<name=f;kernels=scale+whole>' %{refuses} SCALAR
; SCALAR: type mismatch: 'scale' yields float, but 'whole' takes i32
; RUN: not %opt -passes='kerf-fuse<name=f;kernels=floats+ints>' %{refuses} VECTOR
; VECTOR: type mismatch: 'floats' yields <4 x float>, but 'ints' takes <4 x i32>
; RUN: %opt -passes='kerf-fuse<name=f;kernels=bytes+bytes>' -disable-output %t.ll
; RUN: not %opt -passes='kerf-fuse<name=f;kernels=bytes+scale>' %{refuses} CARRIER
; CARRIER: type mismatch: 'bytes' yields <4 x i8>, but 'scale' takes float
; RUN: not %opt -passes='kerf-fuse<name=f;kernels=sink+scale>' %{refuses} VOID
; VOID: type mismatch: 'sink' yields nothing, but 'scale' takes float
; RUN: not %opt -passes='kerf-fuse<name=f;kernels=scale+bare>' %{refuses} POINTER
; POINTER: type mismatch: 'scale' yields float, but 'bare' takes a struct of unknown size
; RUN: not %opt -passes='kerf-fuse<name=f;kernels=bare+bare>' %{refuses} UNSIZED
; UNSIZED: the size of the result of 'bare' is unknown; mark its pointer sret

; RUN: not %opt -passes='kerf-fuse<name=f;kernels=scale+pair>' %{refuses} INPUTS
; INPUTS: 'pair' takes 2 inputs, so it can only be the first stage
; RUN: not %opt -passes='kerf-fuse<name=f;kernels=scale+index>' %{refuses} NO-INPUT
; NO-INPUT: 'index' takes no input, so it can only be the first stage
; RUN: not %opt -passes='kerf-fuse<name=f;kernels=sum+scale>' %{refuses} LAST
; LAST: 'sum' is a reduction, so it must be the last stage

; RUN: not %opt -passes='kerf-fuse<name=wide;kernels=scale>' %{refuses} TAKEN -DNAME=wide
; RUN: not %opt -passes='kerf-fuse<name=variable;kernels=scale>' %{refuses} TAKEN -DNAME=variable
; RUN: not %opt -passes='kerf-fuse<name=root;kernels=scale>' %{refuses} TAKEN -DNAME=root
; RUN: not %opt -passes='kerf-fuse<name=sum;kernels=scale>' %{refuses} TAKEN -DNAME=sum
; RUN: not %opt -passes=kerf-fuse -kerf-merge=f:0,1 -kerf-merge=f:0,2 %{refuses} TAKEN -DNAME=f
; RUN: not %opt -passes=kerf-fuse -kerf-merge=f:0,1 -kerf-invoke=f:0,0 %{refuses} TAKEN -DNAME=f
; TAKEN: the name '[[NAME]]' is taken
; RUN: not %opt -passes='kerf-fuse<name=llvm.f;kernels=scale>' %{refuses} RESERVED
; RESERVED: 'llvm.f' cannot be a function's name

; RUN: not %opt -passes=kerf-fuse -kerf-merge=f:0,1.0,99 %{refuses} SLOT
; SLOT: -kerf-merge=f:0,1.0,99: source 0 has no kernel in slot 99; it has [root, scale,
; RUN: not %opt -passes=kerf-fuse -kerf-invoke=f:0,1 %{refuses} INVOKE-SLOT
; INVOKE-SLOT: -kerf-invoke=f:0,1: source 0 has no invokable in slot 1; it has [sink]
; RUN: not %opt -passes=kerf-fuse -kerf-merge=f:1,1 %{refuses} SOURCE
; SOURCE: there is no source 1; the last is 0
; RUN: not %opt -passes=kerf-fuse -kerf-merge=f:0,one %{refuses} NUMBER
; NUMBER: cannot read '0,one'; write NAME:SRC,SLOT.SRC,SLOT with numbers
; RUN: %python -c "print('-kerf-merge=f:' + '0,1.' * 1025)" > %t.flags
; RUN: not %opt -passes=kerf-fuse @%t.flags %{refuses} LONG
; LONG: it has more than 1024 stages

; clang carries on after an error, which shows that the good plan before the bad one was not carried out.
; RUN: not %clang -w -S -emit-llvm -mllvm -kerf-merge=good:0,1 -mllvm -kerf-merge=bad:0,1.0,3 \
; RUN:   -mllvm -print-after=kerf-fuse %t.ll -o %t.out 2>&1 | FileCheck --check-prefix=UNTOUCHED %s
; UNTOUCHED:     error: kerf-fuse: cannot fuse 'bad'
; UNTOUCHED:     IR Dump After kerf-fuse
; UNTOUCHED-NOT: {{good|define}}
