; Each query of AMDIL's global manager, and the part of the report that answers it.
; RUN: %opt -passes='kerf-layout<json=%t.json;data=%t.data;region-bytes=32>' -disable-output %s
; RUN: %flatten < %t.json > %t.flat

; processModule
; RUN: FileCheck --check-prefix=PROCESS %s < %t.flat
; PROCESS:      version: 1
; PROCESS-NEXT: profile: "amdil"

; isKernel, getKernel: named by a record or by its form, and nothing else.
; RUN: FileCheck --check-prefix=KERNEL --implicit-check-not='kernel "' %s < %t.flat
; KERNEL: kernel "full"
; KERNEL: kernel "__OpenCL_plain_kernel"
; KERNEL: kernel "__OpenCL_tuned_kernel"

; hasRWG, hasRWR
; RUN: FileCheck --check-prefix=HAS %s < %t.flat
; HAS: required_group_size: [8,4,1]
; HAS: required_region_size: [64,3,2]
; HAS: required_group_size: null
; HAS: required_region_size: null

; getLocal, getRegion: required, default, and the default under +mwgs.
; RUN: FileCheck --check-prefix=SIZE --match-full-lines %s < %t.flat
; SIZE: group_size: [8,4,1]
; SIZE: region_size: [64,3,2]
; SIZE: group_size: [64,1,1]
; SIZE: region_size: [64,1,1]
; SIZE: group_size: [1,16,1]
; SIZE: region_size: [1,16,1]

; getMaxGroupSize, getMaxRegionSize
; RUN: FileCheck --check-prefix=MAX --match-full-lines %s < %t.flat
; MAX: max_group_size: 32
; MAX: max_region_size: 384
; MAX: max_group_size: 64
; MAX: max_region_size: 64

; getHWLocalSize, getHWRegionSize
; RUN: FileCheck --check-prefix=HARDWARE --match-full-lines %s < %t.flat
; HARDWARE: local_bytes: 48
; HARDWARE: region_bytes: 16
; HARDWARE: local_bytes: 0
; HARDWARE: region_bytes: 0

; getLocalSize, getRegionSize
; RUN: FileCheck --check-prefix=SOFTWARE --match-full-lines %s < %t.flat
; SOFTWARE: software_local_bytes: 40000
; SOFTWARE: software_region_bytes: 48
; SOFTWARE: software_local_bytes: 0

; getConstSize
; RUN: FileCheck --check-prefix=CONST-SIZE --match-full-lines %s < %t.flat
; CONST-SIZE: constant_bytes: 70048
; CONST-SIZE: constant_bytes: 0

; getArrayOffset
; RUN: FileCheck --check-prefix=ARRAY --implicit-check-not='"orphan"' %s < %t.flat
; ARRAY: local_arrays: name="a" offset=0
; ARRAY: local_arrays: name="spilled" offset=0 {{.*}}"software"
; ARRAY: local_arrays: name="b" offset=16
; ARRAY: region_arrays: name="x_clregion" offset=0
; ARRAY: region_arrays: name="y" offset=0 {{.*}}"software"

; getConstOffset, getConstHWBit; consts_begin, consts_end
; RUN: FileCheck --check-prefix=CONSTANTS %s < %t.flat
; CONSTANTS:      profile:
; CONSTANTS-NEXT: constants: name="first" size=20 placement="hardware" buffer=2 offset=0
; CONSTANTS-NEXT: constants: name="huge" size=70000 placement="software" buffer=0 offset=0
; CONSTANTS-NEXT: constants: name="second" size=4 placement="hardware" buffer=2 offset=32
; CONSTANTS-NEXT: constant_buffers:

; isReadOnlyImage, isWriteOnlyImage: ids follow the records, not the parameters.
; RUN: FileCheck --check-prefix=IMAGE %s < %t.flat
; IMAGE: images: id=0 name="out" arg=1 access="write_only"
; IMAGE: images: id=1 name="in" arg=0 access="read_only"
; IMAGE: images: []

; getNumWriteImages
; RUN: FileCheck --check-prefix=WRITE %s < %t.flat
; RUN: env GPU_DISABLE_RAW_UAV=1 %opt -passes='kerf-layout<json=->' -disable-output %s | FileCheck --check-prefix=UAV %s
; WRITE: write_image_slots: 1
; WRITE: write_image_slots: 0
; UAV-COUNT-3: "write_image_slots": 8

; usesHWConstant, isConstPtrArgument, isConstPtrArray; getConstPtrSize, getConstPtrOff, getConstPtrCB; getConstPtrValue
; RUN: FileCheck --check-prefix=POINTER %s < %t.flat
; POINTER:      constants: name="sized" size=112 placement="hardware" buffer=3 offset=0 source="argument" arg=3
; POINTER-NEXT: constants: name="open" size=65536 placement="hardware" buffer=4 offset=0 source="argument" arg=2
; POINTER-NEXT: constants: name="first" size=20 placement="hardware" buffer=2 offset=0 source="module"
; POINTER-NEXT: constants: name="second" size=4 placement="hardware" buffer=2 offset=32 source="module"
; POINTER-NEXT: constants: name="huge" size=70000 placement="software" buffer=0 offset=0 source="module"
; POINTER-NEXT: constant_buffers: number=2 size=48

; byteStoreExists
; RUN: FileCheck --check-prefix=BYTES %s < %t.flat
; BYTES: byte_stores: ["global"]
; BYTES: byte_stores: []

; getArgID
; RUN: FileCheck --check-prefix=ARGUMENT %s < %t.flat
; ARGUMENT:      args: index=0 kind="image" name="in"
; ARGUMENT-NEXT: args: index=1 kind="image" name="out"
; ARGUMENT-NEXT: args: index=2 kind="buffer" name="open"
; ARGUMENT-NEXT: args: index=3 kind="buffer" name="sized"
; ARGUMENT-NEXT: args: index=4 kind="buffer" name="bytes"

; getOrCreateFunctionID, also for a function with no name.
; RUN: FileCheck --check-prefix=ID %s < %t.flat
; ID:      kernel "full"
; ID-NEXT: id: 1024
; ID:      functions: name="full" id=1024
; ID-NEXT: functions: name="" id=1025
; ID-NEXT: functions: name="__OpenCL_plain_kernel" id=1026
; ID-NEXT: functions: name="__OpenCL_tuned_kernel" id=1027
; ID-NEXT: functions: name="library" id=1028

; calculateCPOffsets: each literal of each function once.
; RUN: FileCheck --check-prefix=POOL %s < %t.flat
; POOL:      constant_pool: function=1024 offset=0 size=8
; POOL-NEXT: constant_pool: function=1025 offset=16 size=32
; POOL-NEXT: constant_pool_bytes: 48

; dumpDataSection
; RUN: cut -c-50 %t.data | FileCheck --check-prefix=DATA %s
; DATA:      ;#DATASTART:2:48
; DATA:      ;#DATASTART:70048
; DATA-NEXT: ;#float:0:2:3f800000:0
; DATA-NEXT: ;#i64:16:4:1:2:3:4
; DATA-NEXT: ;#i8:48:70000:0:0:

; print, dump
; RUN: %opt -passes='print<kerf-layout>' -disable-output %s 2>&1 | FileCheck --check-prefix=PRINT %s
; PRINT: Layout under profile amdil: 3 kernels
; PRINT: requires regions of 64 x 3 x 2
; PRINT: spilled 0 40000 16 software
; PRINT: sized 0 112 cb3 argument 3

@a = internal addrspace(3) global [5 x i8] undef
@spilled = internal addrspace(3) global [10000 x i32] undef
@b = internal addrspace(3) global [5 x i32] undef
@orphan = internal addrspace(3) global i32 undef
@x_clregion = internal global i32 undef
@y = internal addrspace(4) global [9 x i32] undef
@first = internal addrspace(2) constant [5 x i32] [i32 1, i32 2, i32 3, i32 4, i32 255]
@huge = internal addrspace(2) constant [70000 x i8] zeroinitializer
@second = internal addrspace(2) constant float 2.0

@sgv = internal constant [15 x i8] c"RWR,3,2 RWG8,4\00"
@fgv = internal constant [5 x i8] c"k.cl\00"
@lvgv = internal constant [5 x ptr] [ptr addrspacecast (ptr addrspace(3) @a to ptr), ptr @x_clregion,
  ptr addrspacecast (ptr addrspace(3) @spilled to ptr), ptr addrspacecast (ptr addrspace(3) @b to ptr),
  ptr addrspacecast (ptr addrspace(4) @y to ptr)]
@llvm.global.annotations = appending global [1 x {ptr, ptr, ptr, ptr, i32}]
  [{ptr, ptr, ptr, ptr, i32} {ptr @full, ptr @sgv, ptr @fgv, ptr @lvgv, i32 0}], section "llvm.metadata"
@in = private constant [3 x i8] c"in\00"
@out = private constant [4 x i8] c"out\00"
@sized = private constant [6 x i8] c"sized\00"
@llvm.image.annotations.full = global [2 x {ptr, i32}] [{ptr, i32} {ptr @out, i32 2}, {ptr, i32} {ptr @in, i32 1}]
@llvm.constpointer.annotations.full = global [1 x {ptr, i32}] [{ptr, i32} {ptr @sized, i32 100}]
@llvm.readonlypointer.annotations.full = global [1 x ptr] [ptr @sized]

declare void @library()

define void @full(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(2) %open, ptr addrspace(2) %sized,
    ptr addrspace(1) %bytes) {
  %1 = load i32, ptr addrspace(2) @first
  %2 = load i32, ptr addrspace(2) @huge
  %3 = load i32, ptr addrspace(2) @second
  store <2 x float> <float 1.0, float 0.0>, ptr addrspace(1) %bytes
  store <2 x float> <float 1.0, float 0.0>, ptr addrspace(1) %bytes
  store <2 x float> zeroinitializer, ptr addrspace(1) %bytes
  call void @0(ptr addrspace(1) %bytes)
  ret void
}

define internal void @0(ptr addrspace(1) %to) {
  store i8 1, ptr addrspace(1) %to
  store <4 x i64> <i64 1, i64 2, i64 3, i64 4>, ptr addrspace(1) %to
  ret void
}

define void @__OpenCL_plain_kernel() { ret void }
define void @__OpenCL_tuned_kernel() "target-features"="+fp64,+mwgs-2-0-16-7" { ret void }
