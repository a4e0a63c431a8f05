; RUN: %metadata %s invoke=reset invoke=.helper_configure invoke=scaled invoke=report invoke=lost > %t.ll

declare void @reset()
declare void @.helper_configure(ptr)
declare fastcc signext i8 @scaled(i16 zeroext, ptr byval([9 x i32]))
declare void @report(ptr, ...)
declare void @private()

; DEFINE: %{a} = kerf-rename-invoke<name=a;function=reset>
; DEFINE: %{b} = kerf-rename-invoke<name=b;function=configure>
; RUN: %opt -passes='%{a},%{a},%{b},kerf-fuse,kerf-embed-info' -kerf-invoke=c:0,2 -S %t.ll | FileCheck %s
; CHECK:      exportFuncCount: 8\0A{{.*}}\0Alost\0Aa\0Ab\0Ac\0A
; CHECK:      define void @a()
; CHECK:        call void @reset()
; CHECK:      define void @b(ptr %0)
; CHECK:        call void @.helper_configure(ptr %0)
; CHECK:      define fastcc signext i8 @c(i16 zeroext %0, ptr byval([9 x i32]) %1)
; CHECK:        %2 = call fastcc signext i8 @scaled(i16 zeroext %0, ptr byval([9 x i32]) %1)
; CHECK-NEXT:   ret i8 %2

; RUN: %opt -passes=kerf-fuse -kerf-invoke=c:0,0.0,1 -disable-output %t.ll 2>&1 | FileCheck %s --check-prefix=PAIRS
; PAIRS: warning: -kerf-invoke=c:0,0.0,1: only the first pair counts

; RUN: echo 'declare void @k()' | %metadata - k=32 > %t.kernel.ll
; RUN: %opt -passes='kerf-fuse<name=f;kernels=k>' -kerf-invoke=c:0,0 -disable-output %t.kernel.ll 2>&1 | \
; RUN:   FileCheck %s --check-prefix=UNUSED
; UNUSED: warning: '-kerf-invoke=c:0,0' has no effect, since the pipeline has no kerf-fuse without 'name' and 'kernels'

; DEFINE: %{refuses} = -disable-output %t.ll 2>&1 | FileCheck %s --check-prefix
; RUN: not %opt -passes='kerf-rename-invoke<name=private;function=reset>' %{refuses} TAKEN
; TAKEN: error: kerf-rename-invoke: cannot export 'reset' as 'private': the name 'private' is taken
; RUN: not %opt -passes='kerf-rename-invoke<name=a;function=private>' %{refuses} PRIVATE
; PRIVATE: cannot export 'private' as 'a': it is not an invokable; the script has [reset,
; RUN: not %opt -passes='kerf-rename-invoke<name=a;function=report>' %{refuses} VARIADIC
; VARIADIC: it is variadic
; RUN: not %opt -passes='kerf-rename-invoke<name=a;function=lost>' %{refuses} LOST
; LOST: the module has no such function
; RUN: not %opt -passes='kerf-rename-invoke<name=a>' %{refuses} HALF
; HALF: both options are needed
