// A script runs only on a target whose pointers are as wide as those that it was compiled for.
// RUN: clang --target=armv7-none-linux-gnueabi -O1 -S -emit-llvm %s -o - | %metadata - copy=35 > %t.32.ll
// RUN: clang --target=aarch64-none-linux-gnueabi -O1 -S -emit-llvm %s -o - | %metadata - copy=35 > %t.64.ll
// DEFINE: %{lower} = %opt -passes=kerf-cpu -disable-output
// RUN: %{lower} -mtriple=i686-linux-android %t.32.ll && %{lower} -mtriple=x86_64-linux-android %t.64.ll

// RUN: not %{lower} -mtriple=x86_64-linux-android %t.32.ll 2>&1 | FileCheck %s
// RUN: sed s/min_enum_size/other/ %t.32.ll | not %{lower} -mtriple=aarch64-linux-android 2>&1 | FileCheck %s
// RUN: not %clang -w --target=x86_64-linux-android -S %t.32.ll -o %t.s 2>&1 | FileCheck %s
// CHECK: error: {{.*}}compiled for 32-bit pointers, but '{{.*}}' has 64-bit ones; use the bitcode from llvm-rs-cc's folder bc64

// RUN: not %{lower} -mtriple=i686-linux-android %t.64.ll 2>&1 | FileCheck %s --check-prefix=WIDE
// WIDE: error: {{.*}}compiled for 64-bit pointers, {{.*}} folder bc32, or a 64-bit target

int copy(int v) { return v; }
