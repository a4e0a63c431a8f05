; -kerf-reflect describes the module as opt leaves it, whatever the passes were.
; DEFINE: %{check} = %flatten < %t.json | FileCheck %s --implicit-check-not=dead && rm %t.json
; DEFINE: %{opt} = %opt -kerf-reflect=%t.json %s
; RUN: %{opt} -passes=instcombine -disable-output && %{check}
; RUN: %{opt} -passes='kerf-work-items,function(instcombine)' -disable-verify -o %t.bc && %{check}
; RUN: %{opt} -passes='kerf-amdgpu,verify,function(instcombine)' -disable-verify -S -o %t.ll && %{check}
; RUN: %{opt} -passes='default<O0>,function(instcombine)' -S -o %t.ll && %{check}

; RUN: %{opt} -passes=instcombine -disable-verify -disable-output 2>&1 | FileCheck %s --check-prefix=NO-END
; NO-END: warning: '-kerf-reflect={{.*}}.json' wrote nothing; end the pipeline with kerf-reflect
; RUN: %{opt} -passes='function(instcombine),kerf-reflect' -disable-verify -disable-output 2>&1 | count 0
; RUN: %{check}

; Standard output gets one report.
; RUN: %opt -passes='default<O2>' -kerf-reflect=- -o %t.bc %s > %t.json && %{check}

; RUN: not %{opt} -passes='kerf-layout<local-bytes=1>' -disable-output 2>&1 | count 1
; RUN: not test -e %t.json
; RUN: not %opt -passes=instcombine -kerf-reflect=%t.missing/a.json -disable-output %s 2>&1 | FileCheck %s --check-prefix=MISSING
; MISSING: error: kerf-reflect: cannot write

target triple = "amdgcn-amd-amdhsa"

@live = internal addrspace(3) global i32 undef
@dead = internal addrspace(3) global i32 undef

; CHECK: local_arrays: name="live"
define amdgpu_kernel void @k() {
  store volatile i32 1, ptr addrspace(3) @live
  %unused = load i32, ptr addrspace(3) @dead
  ret void
}
