; AMDIL's arrays go in the order listed, in granules of 16 bytes.
; RUN: split-file %s %t
; RUN: %opt -passes='kerf-layout<profile=amdil;json=->' -disable-output %t/example.ll > %t/named.json
; RUN: %flatten < %t/named.json | FileCheck --check-prefix=EXAMPLE %s
; RUN: %opt -passes='kerf-layout<json=->' -disable-output %t/example.ll | diff - %t/named.json
; RUN: %opt -passes='kerf-layout<profile=spir;json=->' -disable-output %t/example.ll | FileCheck --check-prefix=PACKED %s
; RUN: %opt -passes='kerf-layout<json=->' -disable-output %t/traps.ll | %flatten | FileCheck --check-prefix=TRAPS %s
; RUN: %opt -passes='kerf-layout<local-bytes=48;json=->' -pass-remarks-missed=kerf -disable-output %t/example.ll \
; RUN:   2> %t/remarks | %flatten | FileCheck --check-prefix=SPILL %s
; RUN: FileCheck --check-prefix=REMARK --implicit-check-not=remark %s < %t/remarks

; EXAMPLE:      kernel "__OpenCL_k_kernel"
; EXAMPLE:      required_group_size: [8,4,1]
; EXAMPLE:      local_bytes: 96
; EXAMPLE-NEXT: software_local_bytes: 0
; EXAMPLE-NEXT: name="a" offset=0 size=5 align=1 placement="hardware"
; EXAMPLE-NEXT: name="b" offset=16 size=48 align=16 placement="hardware"
; EXAMPLE-NEXT: name="z" offset=64 size=28 align=16 placement="hardware"
; EXAMPLE:      profile: "amdil"
; EXAMPLE-NEXT: constants: []

; PACKED: "local_bytes": 81

; What does not fit goes to software, and a later array may still fit, here exactly.
; SPILL:      local_bytes: 48
; SPILL-NEXT: software_local_bytes: 48
; SPILL-NEXT: name="a" offset=0 {{.*}}"hardware"
; SPILL-NEXT: name="b" offset=0 {{.*}}"software"
; SPILL-NEXT: name="z" offset=16 {{.*}}"hardware"
; REMARK: remark: {{.*}}'b' (48 bytes) does not fit in kernel '__OpenCL_k_kernel', so software emulates it

;--- example.ll
@a = internal addrspace(3) global [5 x i8] undef
@b = internal addrspace(3) global [3 x <4 x float>] undef
@z = internal addrspace(3) global [7 x i32] undef
@sgv = internal constant [9 x i8] c"RWG8,4,1\00"
@fgv = internal constant [1 x i8] zeroinitializer
@lvgv = internal constant [3 x ptr] [ptr addrspacecast (ptr addrspace(3) @a to ptr),
  ptr addrspacecast (ptr addrspace(3) @b to ptr), ptr addrspacecast (ptr addrspace(3) @z to ptr)]
@llvm.global.annotations = appending global [1 x {ptr, ptr, ptr, ptr, i32}] [{ptr, ptr, ptr, ptr, i32}
  {ptr @__OpenCL_k_kernel, ptr @sgv, ptr @fgv, ptr @lvgv, i32 0}], section "llvm.metadata"
define void @__OpenCL_k_kernel() { ret void }

;--- traps.ll
; The table comes before the lists, and they before the arrays. Records have a sixth field, the region arrays.
%record = type {ptr, ptr, ptr, ptr, ptr, i32}
@llvm.global.annotations = appending global [2 x %record] [
  %record {ptr @one, ptr @any.name, ptr null, ptr @list.one, ptr @regions, i32 0},
  %record {ptr @two, ptr null, ptr null, ptr @list.two, ptr null, i32 0}], section "llvm.metadata"
@any.name = internal constant [9 x i8] c"RWG8,4,1\00"
@list.one = internal constant [2 x ptr addrspace(3)] [ptr addrspace(3) @both, ptr addrspace(3) @padded]
@list.two = internal constant [2 x ptr addrspace(3)] [ptr addrspace(3) @vectors, ptr addrspace(3) @both]
@regions = internal constant [1 x ptr addrspace(4)] [ptr addrspace(4) @gds]
@unlisted = internal addrspace(3) global i32 undef
@both = internal addrspace(3) global [5 x i8] undef
@padded = internal addrspace(3) global [4 x {i8, i32}] undef, align 64
@vectors = internal addrspace(3) global [4 x <3 x float>] undef
@gds = internal addrspace(4) global [5 x i32] undef
; Users' constants, whatever their names.
@sgvTable = internal addrspace(2) constant [2 x i32] [i32 1, i32 2]
@my_clregion_count = internal addrspace(2) constant i32 3

; Sizes count padding, and a declared alignment holds.
; TRAPS-LABEL: kernel "one"
; TRAPS:      local_bytes: 96
; TRAPS:      name="both" offset=0 size=5
; TRAPS-NEXT: name="padded" offset=64 size=32 align=64
; TRAPS:      region_bytes: 32
; TRAPS:      region_arrays: name="gds" offset=0 size=20
define void @one() { ret void }

; An array has an offset in each kernel. One that is used and not listed still gets room.
; TRAPS-LABEL: kernel "two"
; TRAPS:      name="vectors" offset=0 size=64
; TRAPS-NEXT: name="both" offset=64 size=5
; TRAPS-NEXT: name="unlisted" offset=80 size=4
; TRAPS:      region_arrays: []
; TRAPS-LABEL: {{^module}}
; TRAPS:      constants: name="sgvTable"
; TRAPS-NEXT: constants: name="my_clregion_count"
; TRAPS-NEXT: constant_buffers:
define void @two() {
  %x = load i32, ptr addrspace(2) @sgvTable
  %y = load i32, ptr addrspace(2) @my_clregion_count
  store i32 %x, ptr addrspace(3) @unlisted
  ret void
}
