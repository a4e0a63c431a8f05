; AMDIL's constant buffers: their numbering, and the fall-back to software.
; RUN: split-file %s %t
; DEFINE: %{report} = %opt -passes='kerf-layout<profile=amdil;json=->' -disable-output
; RUN: %{report} %t/example.ll | %flatten | FileCheck --check-prefix=EXAMPLE %s
; RUN: %{report} %t/demotion.ll | %flatten | FileCheck --check-prefix=DEMOTION %s
; RUN: %opt -passes='kerf-layout<constant-buffers=1;json=->' -disable-output %t/example.ll | %flatten \
; RUN:   | FileCheck --check-prefix=FULL %s
; RUN: %opt -passes='kerf-layout<constant-buffers=0;json=->' -disable-output %t/demotion.ll | %flatten \
; RUN:   | FileCheck --check-prefix=NONE %s

;--- example.ll
@small = internal addrspace(2) constant [20 x i8] zeroinitializer
@large = internal addrspace(2) constant [65520 x i8] zeroinitializer
@huge = internal addrspace(2) constant [70000 x i8] zeroinitializer
@unused = internal addrspace(2) constant i32 0

; EXAMPLE-LABEL: kernel "__OpenCL_k_kernel"
; EXAMPLE:      constant_bytes: 135552
; EXAMPLE-NEXT: name="p" size=65536 placement="hardware" buffer=4 offset=0 source="argument" arg=0
; EXAMPLE-NEXT: name="small" size=20 placement="hardware" buffer=2 offset=0 source="module" reached=true
; EXAMPLE-NEXT: name="large" size=65520 placement="hardware" buffer=3 offset=0
; EXAMPLE-NEXT: name="huge" size=70000 placement="software" buffer=0 offset=0
; EXAMPLE-NEXT: number=2 size=32
; EXAMPLE-NEXT: number=3 size=65520
; EXAMPLE-NEXT: number=4 size=65536

; Past the last buffer everything is software, and no buffer is left for arguments.
; FULL:      name="p" size=65536 placement="software" buffer=0
; FULL-NEXT: name="small" size=20 placement="hardware" buffer=2 offset=0
; FULL-NEXT: name="large" size=65520 placement="software" buffer=0 offset=0
; FULL-NEXT: name="huge" size=70000 placement="software" buffer=0 offset=65520
; FULL:      reserved_constant_buffers: 1
define void @__OpenCL_k_kernel(ptr addrspace(2) %p) {
  %a = load i8, ptr addrspace(2) @small
  %b = load i8, ptr addrspace(2) @large
  %c = load i8, ptr addrspace(2) @huge
  ret void
}

; Every hardware constant is bound to every kernel, but only those that it reaches count as its own.
; EXAMPLE-LABEL: kernel "__OpenCL_idle_kernel"
; EXAMPLE:      constant_bytes: 0
; EXAMPLE-NEXT: name="small" {{.*}}reached=false
; EXAMPLE-NEXT: name="large" {{.*}}reached=false
; EXAMPLE-NEXT: constant_buffers:
; EXAMPLE-LABEL: {{^module}}
; EXAMPLE-NOT:  "unused"
; EXAMPLE:      reserved_constant_buffers: 2
define void @__OpenCL_idle_kernel() { ret void }

;--- demotion.ll
@a = private constant [2 x i8] c"a\00"
@b = private constant [2 x i8] c"b\00"
@c = private constant [2 x i8] c"c\00"
@llvm.constpointer.annotations.__OpenCL_k_kernel = global [3 x {ptr, i32}]
  [{ptr, i32} {ptr @a, i32 32}, {ptr, i32} {ptr @b, i32 20}, {ptr, i32} {ptr @c, i32 16}]
@llvm.constpointer.annotations.__OpenCL_oversize_kernel = global [2 x {ptr, i32}]
  [{ptr, i32} {ptr @a, i32 65537}, {ptr, i32} {ptr @b, i32 65536}]

; Ten arguments for eight buffers: the two smallest go, and keep no number.
; DEMOTION-LABEL: kernel "__OpenCL_k_kernel"
; DEMOTION:      name="a" size=32 placement="software" buffer=0 offset=0 source="argument" arg=9
; DEMOTION-NEXT: name="b" size=32 placement="hardware" buffer=2
; DEMOTION-NEXT: name="c" size=16 placement="software" buffer=0
; DEMOTION-NEXT: name="d" size=65536 placement="hardware" buffer=3
; DEMOTION:      name="j" size=65536 placement="hardware" buffer=9

; NONE:      name="a" size=32 placement="software"
; NONE-NEXT: name="b" size=32 placement="software"
; NONE-NEXT: name="c" size=16 placement="software"
; NONE-NEXT: constant_buffers: []
define void @__OpenCL_k_kernel(ptr addrspace(2) %d, ptr addrspace(2) %e, ptr addrspace(2) %f, ptr addrspace(2) %g,
    ptr addrspace(2) %h, ptr addrspace(2) %i, ptr addrspace(2) %j, ptr addrspace(2) %c, ptr addrspace(2) %b,
    ptr addrspace(2) %a) {
  ret void
}

; DEMOTION-LABEL: kernel "__OpenCL_oversize_kernel"
; DEMOTION:      name="a" size=65552 placement="software" buffer=0
; DEMOTION-NEXT: name="b" size=65536 placement="hardware" buffer=2
; DEMOTION:      reserved_constant_buffers: 0
define void @__OpenCL_oversize_kernel(ptr addrspace(2) %a, ptr addrspace(2) %b) { ret void }
