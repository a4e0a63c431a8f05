; On 32-bit x86 a script's structs keep Arm's layout. run/scripts/x86.c pins the meaning.
; RUN: %metadata %s pick=35 > %t.ll
; DEFINE: %{x86} = %opt -mtriple=i686-linux-android24
; RUN: %{x86} -passes=kerf-fuse -S %t.ll | tee %t.once | FileCheck %s
; RUN: %{x86} -passes=kerf-fuse,kerf-fuse -S %t.ll | diff %t.once -

; CHECK-DAG: @pair = global [2 x <{ i32, [4 x i8], i64 }>] [{{.*}} <{ i32 1, [4 x i8] zeroinitializer, i64 2 }>, {{.*}}], align 8
; CHECK-DAG: @second = global i32 ptrtoint (ptr getelementptr (i8, ptr @pair, i32 24) to i32)
; CHECK-DAG: @alike = global { i64, i64 } zeroinitializer
%Row = type { i32, i64 }
@pair = global [2 x %Row] [%Row { i32 1, i64 2 }, %Row { i32 3, i64 4 }]
@second = global i32 ptrtoint (ptr getelementptr ([2 x %Row], ptr @pair, i32 0, i32 1, i32 1) to i32)
@alike = global { i64, i64 } zeroinitializer

; CHECK-LABEL: @pick(
; CHECK:         [[ROW:%.*]] = mul i32 %v, 16
; CHECK:         [[FIELD:%.*]] = add i32 [[ROW]], 8
; CHECK:         getelementptr inbounds i8, ptr @pair, i32 [[FIELD]]
define i32 @pick(i32 %v) #0 {
  %field = getelementptr inbounds %Row, ptr @pair, i32 %v, i32 1
  %r = load i32, ptr %field
  ret i32 %r
}
attributes #0 = { "target-features"="" }

; Arm needs nothing, and neither does code that was compiled for x86, or a module that is no script.
; RUN: %opt -mtriple=armv7-none-linux-gnueabi -passes=kerf-cpu -S %t.ll | FileCheck %s --check-prefix=SAME
; RUN: sed 's/features"=""/features"="+x87"/' %t.ll > %t.native.ll
; RUN: %{x86} -passes=kerf-cpu -S %t.native.ll | FileCheck %s --check-prefix=SAME
; RUN: %{x86} -passes=kerf-cpu -S %s | FileCheck %s --check-prefix=SAME
; SAME: @pair = global [2 x %Row]
; SAME: getelementptr inbounds %Row

; A library for x86 keeps its own layout, in this run and the next.
; RUN: grep -v '^!' %t.native.ll > %t.library.ll && echo | %metadata - variable=v > %t.empty.ll
; RUN: %{x86} -passes=kerf-fuse,kerf-cpu -kerf-source=%t.library.ll -S %t.empty.ll | FileCheck %s --check-prefix=SAME

; RUN: not %{x86} -passes=kerf-expand -disable-output %t.ll 2>&1 | FileCheck %s --check-prefix=ALONE
; ALONE: error: kerf-expand: x86 would move the fields of this script's structs; run kerf-fuse first

; DEFINE: %{refuses} = %metadata %t.ll - | not %{x86} -passes=kerf-cpu -disable-output 2>&1 | FileCheck %s --check-prefix
; RUN: echo 'define void @copy(ptr %0) { store %Row zeroinitializer, ptr %0  ret void }' | %{refuses} WHOLE
; WHOLE: in 'copy': {{.*}} cannot keep Arm's layout for a load or store of a whole struct; copy it with llvm.memcpy
; RUN: echo 'declare void @take(%Row)' | %{refuses} VALUE
; VALUE: in 'take': {{.*}} a struct that is passed as a value
; RUN: echo '@own = thread_local global %Row zeroinitializer' | %{refuses} THREAD
; THREAD: in 'own': {{.*}} a thread-local variable
; RUN: echo 'define void @native() "target-features"="+x87" { ret void }' | %{refuses} MIXED
; MIXED: in 'native': code for x86 is mixed with a script{{.*}} link it with -kerf-source
