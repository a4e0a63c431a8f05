; RUN: not %opt -passes='kerf-fuse<nmae=f>' -disable-output %s 2>&1 | FileCheck --check-prefix=MISSPELT %s
; MISSPELT: error: kerf-fuse: unknown option 'nmae'; valid options: name=NAME, kernels=A+B+C, graph=IN+STEP=KERNEL:IN+STEP, assume-independent

; RUN: not %opt -passes='kerf-cpu<stream-bytes=lots>' -disable-output %s 2>&1 | FileCheck --check-prefix=VALUE %s
; VALUE: error: kerf-cpu: bad option 'stream-bytes=lots'; write it as stream-bytes=N

; RUN: not %opt -passes='kerf-combiner<fast>' -disable-output %s 2>&1 | FileCheck --check-prefix=NONE %s
; NONE: error: kerf-combiner: unknown option 'fast'; it has none

; RUN: not %opt -passes='kerf-fuse<name=f>' -disable-output %s 2>&1 | FileCheck --check-prefix=HALF %s
; HALF: error: kerf-fuse: 'name' and 'kernels' go together

; RUN: not %opt -passes=kerf-fuser -disable-output %s 2>&1 | FileCheck --check-prefix=UNKNOWN %s
; UNKNOWN: unknown pass name 'kerf-fuser'

; RUN: not %clang -w -c -mllvm -kerf-passes='kerf-fuse<nmae=f>' %s -o %t.o 2>&1 | FileCheck --check-prefix=MISSPELT %s
; RUN: not %clang -w -c -mllvm -kerf-passes=kerf-fuser %s -o %t.o 2>&1 | FileCheck --check-prefix=UNKNOWN %s

; RUN: env KERF_LOG=debug %opt -passes=kerf-fuse -disable-output %s 2>&1 | FileCheck --check-prefix=LOG %s
; RUN: %opt -passes=kerf-fuse -disable-output %s 2>&1 | count 0
; LOG: DEBUG {{.*}} running kerf-fuse

define void @f() {
  ret void
}
