; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: %opt -passes='kerf-layout<json=a.json>' -S %s -o after.ll
; RUN: opt -S %s | diff - after.ll
; RUN: %flatten < a.json | FileCheck %s
; CHECK: kernel "odd \"name\"\\\n"

; The flag writes the same report, in the host's own pipeline too.
; RUN: %opt -passes='default<O0>' -kerf-reflect=b.json -disable-output %s
; RUN: diff a.json b.json

; A failure leaves the old file, and nothing beside it.
; RUN: not %opt -passes='kerf-layout<json=a.json;argument-bytes=1>' -disable-output %s
; RUN: diff a.json b.json
; RUN: not %opt -passes='kerf-layout<json=missing/a.json>' -disable-output %s 2>&1 | FileCheck --check-prefix=MISSING %s
; MISSING: error: kerf-layout: cannot write 'missing/a.json': No such file or directory
; RUN: ls -A | count 3

; A new file takes the old one's place, so a reader that has it open never sees a change. A link stays a link.
; RUN: ln a.json held.json && ln -s a.json link.json
; RUN: %opt -passes='kerf-layout<json=link.json;profile=amdil>' -disable-output %s
; RUN: diff held.json b.json && grep amdil a.json && test -L link.json

; The pass manager keeps the analysis until the module changes.
; RUN: env KERF_LOG=debug %opt -passes='kerf-layout,kerf-layout,kerf-layout<apply>,kerf-layout' -disable-output %s 2>&1 \
; RUN:   | grep 'computing.*Layout' | count 2

target triple = "spir64"

@array = internal addrspace(3) global i32 undef

define spir_kernel void @"odd \22name\22\5C\0A"(i32 %n) {
  store volatile i32 %n, ptr addrspace(3) @array
  ret void
}
