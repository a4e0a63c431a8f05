// A running host keeps a variable at program scope, until the program is compiled again with another size or start.
// REQUIRES: vulkan
// RUN: %python %S/Inputs/recompiled.py %s %t | FileCheck %s

// CHECK:      10 in 1: 11 12
// CHECK-NEXT: 10 in 1: 13 14
// CHECK-NEXT: 50 in 1: 51 52
// CHECK-NEXT: 50 in 4: 51 52

global int counts[SIZE] = {START};

kernel void count(global int *out) { *out = ++counts[*out]; }
