; RUN: split-file %s %t
; DEFINE: %{data} = %opt -passes='kerf-layout<profile=amdil;data=->' -disable-output
; RUN: %{data} %t/example.ll | diff - %t/example.txt
; RUN: %{data} %t/kinds.ll | diff - %t/kinds.txt
; RUN: %{data} %t/empty.ll | count 0
; RUN: not %{data} %t/unknown.ll 2>&1 | FileCheck %s
; CHECK: error: {{.*}}cannot write the data of 'gap': the value of `i64 sub ({{.*}})` is not known yet

;--- example.ll
@table = internal addrspace(2) constant [5 x i32] [i32 1, i32 2, i32 3, i32 4, i32 255]
define void @__OpenCL_k_kernel(ptr addrspace(1) %out) {
  %x = load i32, ptr addrspace(2) @table
  store <2 x float> <float 1.0, float 0.0>, ptr addrspace(1) %out
  ret void
}
;--- example.txt
;#DATASTART:2:32
;#i32:0:5:1:2:3:4:ff
;#DATAEND:2
;#DATASTART:16
;#float:0:2:3f800000:0
;#DATAEND
;--- kinds.ll
target datalayout = "e-p:32:32-i64:64-i128:128"
@text = constant [3 x i8] c"a\FF\00"
@negative = constant [2 x [1 x i16]] [[1 x i16] [i16 -2], [1 x i16] [i16 3]]
@double = constant double -2.0
@half = constant <2 x half> <half 1.0, half -0.0>
@padded = constant [2 x <3 x i8>] [<3 x i8> <i8 1, i8 2, i8 3>, <3 x i8> splat (i8 9)]
@struct = constant [1 x {i8, i32, [2 x i16]}] [{i8, i32, [2 x i16]} {i8 1, i32 258, [2 x i16] [i16 3, i16 undef]}]
@zero = constant [3 x i32] zeroinitializer
@undef = constant [2 x float] undef
@poison = constant <2 x i64> poison
@flag = constant i1 true
@bits = constant <10 x i1> <i1 1, i1 0, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 1>
@wide = constant i128 18446744073709551618
@folded = constant i32 ptrtoint (ptr getelementptr ([4 x i16], ptr null, i32 3) to i32)
@"a:\0Aname" = constant [4 x ptr] [ptr null, ptr inttoptr (i32 48 to ptr),
  ptr getelementptr (i8, ptr @"a:\0Aname", i32 8), ptr @function]
@address = constant i32 add (i32 ptrtoint (ptr @zero to i32), i32 4)
@nothing = constant {} zeroinitializer
@llvm.used = appending global [16 x ptr] [ptr @text, ptr @negative, ptr @double, ptr @half, ptr @padded, ptr @struct,
  ptr @zero, ptr @undef, ptr @poison, ptr @flag, ptr @bits, ptr @wide, ptr @folded, ptr @"a:\0Aname", ptr @address,
  ptr @nothing]
declare void @function()
;--- kinds.txt
;#DATASTART:2:240
;#i8:0:3:61:ff:0
;#i16:16:2:fffe:3
;#double:32:1:c000000000000000
;#i16:48:2:3c00:8000
;#i8:64:8:1:2:3:0:9:9:9:0
;#struct:80:12:1:0:0:0:2:1:0:0:3:0:0:0
;#i32:96:3:0:0:0
;#float:112:2:0:0
;#i64:128:2:0:0
;#i8:144:1:1
;#struct:160:2:5:2
;#struct:176:16:2:0:0:0:0:0:0:0:1:0:0:0:0:0:0:0
;#i32:192:1:18
;#i32:208:4:0:30:0:0
;#RELOC:216:4:8:"a:\nname"
;#RELOC:220:4:0:"function"
;#i32:224:1:0
;#RELOC:224:4:4:"zero"
;#struct:240:0
;#DATAEND:2
;--- empty.ll
define void @__OpenCL_k_kernel() { ret void }
;--- unknown.ll
@far = external global i8
@gap = constant i64 sub (i64 ptrtoint (ptr @far to i64), i64 ptrtoint (ptr @gap to i64))
