; The table of docs/stateful.md: what each combination of `buffer-offset` and `positive-offsets` promotes, and from where.
; RUN: %opt -passes='kerf-stateful' -S %s | FileCheck %s --check-prefix=NONE
; RUN: %opt -passes='kerf-stateful<positive-offsets>' -S %s | FileCheck %s --check-prefix=PROMISE
; RUN: %opt -passes='kerf-stateful<buffer-offset>' -S %s | FileCheck %s --check-prefix=REQUIRED
; RUN: %opt -passes='kerf-stateful<buffer-offset=optional>' -S %s | FileCheck %s --check-prefix=OPTIONAL
; RUN: %opt -passes='kerf-stateful<buffer-offset;positive-offsets>' -S %s | FileCheck %s --check-prefix=BOTH

target triple = "spir64"

; NONE-LABEL:     @k({{.*}}, i32 %i) !kerf
; NONE:             store i8 1, ptr addrspace(131072) inttoptr (i32 4
; NONE:             store i8 2, ptr addrspace(1)
; NONE:             store i8 3, ptr addrspace(1)

; PROMISE-LABEL:  @k({{.*}}, i32 %i) !kerf
; PROMISE:          [[P:%.*]] = inttoptr i32 %i to ptr addrspace(131073)
; PROMISE-NEXT:     store i8 2, ptr addrspace(131073) [[P]]
; PROMISE:          store i8 3, ptr addrspace(1)

; REQUIRED-LABEL: @k({{.*}}, i32 %i, {{[^,]*}} %known.offset, {{[^,]*}} %signed.offset, {{[^,]*}} %bytes.offset, {{[^,]*}} %unused.offset)
; REQUIRED-NEXT:    add i32 %known.offset, 4
; REQUIRED:         add i32 %signed.offset, %i
; REQUIRED:         inttoptr i32 %bytes.offset to ptr addrspace(131074)

; OPTIONAL-LABEL: @k({{.*}}, i32 %i, {{[^,]*}} %signed.offset, {{[^,]*}} %bytes.offset)
; OPTIONAL-NEXT:    store i8 1, ptr addrspace(131072) inttoptr (i32 4
; OPTIONAL:         add i32 %signed.offset, %i

; No descriptor can start at a misaligned pointer, so the promise does not take its offset away.
; BOTH-LABEL:     @k({{.*}} %unused.offset)
; BOTH:             inttoptr i32 %i to ptr addrspace(131073)
; BOTH:             inttoptr i32 %bytes.offset to ptr addrspace(131074)
define spir_kernel void @k(ptr addrspace(1) align 4 %known, ptr addrspace(1) align 4 %signed,
    ptr addrspace(1) align 2 %bytes, ptr addrspace(1) %unused, ptr addrspace(3) %local, i32 %i) {
  %p = getelementptr i8, ptr addrspace(1) %known, i64 4
  store i8 1, ptr addrspace(1) %p
  %q = getelementptr i8, ptr addrspace(1) %signed, i32 %i
  store i8 2, ptr addrspace(1) %q
  store i8 3, ptr addrspace(1) %bytes
  ret void
}

; NONE-LABEL: @assumed_at_entry(
; NONE:         store i32 1, ptr addrspace(131072)
define spir_kernel void @assumed_at_entry(ptr addrspace(1) %p) {
  call void @llvm.assume(i1 true) ["align"(ptr addrspace(1) %p, i64 4)]
  store i32 1, ptr addrspace(1) %p
  ret void
}

; The descriptor is bound whether or not this path runs.
; NONE-LABEL: @aligned_on_one_path(
; NONE:         store i32 1, ptr addrspace(1) %p, align 4
define spir_kernel void @aligned_on_one_path(ptr addrspace(1) %p, i1 %c) {
  br i1 %c, label %words, label %done
words:
  call void @llvm.assume(i1 true) ["align"(ptr addrspace(1) %p, i64 4)]
  store i32 1, ptr addrspace(1) %p, align 4
  br label %done
done:
  ret void
}

; A promise that the code plainly breaks is not acted on.
; PROMISE-LABEL:  @always_below(
; PROMISE:          store i32 1, ptr addrspace(1) %q
; BOTH-LABEL:     @always_below(
; BOTH:             add i32 %p.offset, -4
define spir_kernel void @always_below(ptr addrspace(1) align 4 %p) {
  %q = getelementptr i32, ptr addrspace(1) %p, i64 -1
  store i32 1, ptr addrspace(1) %q
  ret void
}
