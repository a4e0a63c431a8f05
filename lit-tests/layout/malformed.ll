; Each case spoils one thing in a module that is otherwise right.
; RUN: %opt -passes=kerf-layout -disable-output %s
; DEFINE: %{fails} = not %opt -passes='kerf-layout<json=%t.json>' -disable-output 2>&1 | FileCheck %s --check-prefix
; RUN: rm -f %t.json

; RUN: sed 's/c"RWG8,4,1/c"RWG8,x,1/' %s | %{fails}=SIZE
; RUN: sed 's/c"RWG8,4,1/c"RWG8,0,1/' %s | %{fails}=SIZE
; RUN: sed 's/c"RWG8,4,1/c"RWG-8,41/' %s | %{fails}=SIZE
; SIZE: error: k.cl:7:0: kerf-layout: record 0 of @llvm.global.annotations is malformed: kernel 'k': "RWG{{.*}}" should have up to three positive numbers after RWG

; RUN: sed '/^ /s/{ptr @k,/{ptr @sgv,/' %s | %{fails}=FUNCTION
; FUNCTION: record 0 of @llvm.global.annotations is malformed: its first field is not a function

; RUN: sed '/^ /s/@k, ptr @sgv/@k, ptr @lvgv/' %s | %{fails}=STRING
; STRING: kernel 'k': its second field is not a string

; RUN: sed '/^ /s/ptr @lvgv/ptr @k/' %s | %{fails}=LIST
; LIST: kernel 'k': @k is not a list of arrays

; RUN: sed '/^@lvgv/s/\[ptr addrspacecast.*/[ptr @sgv]/' %s | %{fails}=ARRAY
; ARRAY: kernel 'k': @sgv is not a local or region array

; RUN: sed '/^%%record/s/ptr, ptr, i32/i32/; /^ /s/ptr null, ptr @lvgv, //' %s | %{fails}=FIELDS
; FIELDS: record 0 of @llvm.global.annotations is malformed: it has 3 fields, not 5 or 6

; RUN: sed '/^@llvm.image/s/i32 2/i32 3/' %s | %{fails}=IMAGE
; IMAGE: k.cl:7:0: {{.*}}record 0 of @llvm.image.annotations.k is malformed: image 'image' has kind 3, not 1 (read-only) or 2 (write-only)

; RUN: sed '/^@llvm.image/s/annotations.k/annotations.gone/' %s | %{fails}=GONE
; GONE: @llvm.image.annotations.gone is malformed: the module has no function of that name

; RUN: sed '/^@llvm.image/s/global .*/global i32 0/' %s | %{fails}=TABLE
; TABLE: @llvm.image.annotations.k is not an array of records

; RUN: sed '/^@llvm.const/s/i32 64/i32 -64/' %s | %{fails}=NEGATIVE
; NEGATIVE: argument 'table' has a negative size

; RUN: sed '/^define/s/ptr addrspace(2) %%table/i32 %%table/' %s | %{fails}=POINTER
; POINTER: argument 'table' is not a pointer

; RUN: sed '/^define/s/ %%table//' %s | %{fails}=UNNAMED
; UNNAMED: cannot tell which argument is 'table'; keep the names of values

; RUN: sed '/^define/s/mwgs-1-64/mwgs-3-64/' %s | %{fails}=FEATURE
; FEATURE: kernel 'k' has the feature '+mwgs-3-64': expected +mwgs-N-X-Y-Z

; RUN: sed '/^!4/s/, i32 1}/}/' %s | %{fails}=REQUIRED
; REQUIRED: k.cl:7:0: kerf-layout: kernel 'k' has a malformed !reqd_work_group_size: expected three positive numbers

; RUN: not test -e %t.json

@a = internal addrspace(3) global [5 x i8] undef
@sgv = internal constant [9 x i8] c"RWG8,4,1\00"
@lvgv = internal constant [1 x ptr] [ptr addrspacecast (ptr addrspace(3) @a to ptr)]
%record = type {ptr, ptr, ptr, ptr, i32}
@llvm.global.annotations = appending global [1 x %record]
  [%record {ptr @k, ptr @sgv, ptr null, ptr @lvgv, i32 0}], section "llvm.metadata"
@image = private constant [6 x i8] c"image\00"
@table = private constant [6 x i8] c"table\00"
@llvm.image.annotations.k = global [1 x {ptr, i32}] [{ptr, i32} {ptr @image, i32 2}]
@llvm.constpointer.annotations.k = global [1 x {ptr, i32}] [{ptr, i32} {ptr @table, i32 64}]

define void @k(ptr addrspace(1) %image, ptr addrspace(2) %table) "target-features"="+mwgs-1-64" !dbg !3 !reqd_work_group_size !4 {
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "k.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, line: 7, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !{i32 8, i32 4, i32 1}
