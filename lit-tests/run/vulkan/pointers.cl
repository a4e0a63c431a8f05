// Pointers that are compared or copied, by the kernel or by what LLVM makes of it. Inputs/pointers.py launches each.
//
// REQUIRES: vulkan, llvm22
// RUN: %python %S/Inputs/pointers.py %s %t.1 clang spir64 -O3 | FileCheck %s
// RUN: %python %S/Inputs/pointers.py %s %t.2 clang spir -O2 | FileCheck %s
// RUN: %python %S/Inputs/pointers.py %s %t.3 clang spirv32 -O0 | FileCheck %s
// RUN: %python %S/Inputs/pointers.py %s %t.4 opt spir64 -O2 | FileCheck %s
// CHECK: 14 kernels, 0 wrong

// The first five kernels test nothing unless LLVM guards them with overlap checks.
// RUN: %clang -target spir64 -O2 -fno-discard-value-names -S -emit-llvm %s -o - | FileCheck --check-prefix=GUARDS %s

// GUARDS-LABEL: @smear(
// GUARDS: diff.check
kernel void smear(global const uchar *from, global uchar *to, int n) {
  for (int i = 0; i < n; i++)
    to[i + 2] = from[i] + 3;
}

// GUARDS-LABEL: @pack(
// GUARDS: found.conflict
kernel void pack(global const short *from, global uchar *to, int n) {
  for (int i = 0; i < n; i++)
    to[i + 8] = from[i] + 1;
}

// GUARDS-LABEL: @smear_rounds(
// GUARDS: diff.check
kernel void smear_rounds(global uchar *a, global uchar *b, int n, int rounds) {
  for (; rounds; rounds--) {
    for (int i = 0; i < n; i++)
      b[i + 1] = a[i] + 1;
    global uchar *last = a;
    a = b;
    b = last;
  }
}

// Not the vectoriser: LLVM carries `sums[i]` over from the last round, unless `flags` overlaps it.
// GUARDS-LABEL: @carry(
// GUARDS: lver.check
kernel void carry(global int *sums, global int *flags, int n) {
  for (int i = 0; i < n; i++) {
    sums[i + 1] = sums[i] + 5;
    flags[i + 1] = i;
  }
}

// GUARDS-LABEL: @backwards(
// GUARDS: ptrtoint <2 x ptr
kernel void backwards(global ushort *from, global ushort *to, int n) {
  for (int i = n; i--;)
    to[i] = from[i + 3] + 2;
}

// LLVM counts the rounds by subtracting the pointers, and then tests that count for equality.
kernel void up_to(global uchar *first, global uchar *second, int is_first, int n) {
  for (global uchar *at = is_first ? first + 1 : second; at < second + n; at++)
    *at += 2;
}

kernel void move(global int *to, global const int *from, int shift, int n) {
  to += shift;
  if ((size_t)to - (size_t)from >= n * sizeof(int))
    for (int i = 0; i < n; i++)
      to[i] = from[i];
  else
    for (int i = n; i--;)
      to[i] = from[i];
}

kernel void apart(global int *restrict a, global int *restrict b, int n) { *a = a < b + n && b < a + n; }

// Counts the steps that stay at or above the start, in three ways.
kernel void descend(global int *out, int start, int stride) {
  int ordered = 0, as_numbers = 0, returns = 0;
  global int *p = out + start;
#pragma nounroll
  for (int i = 0; i < 4; i++, p -= stride) {
    ordered += p >= out;
    as_numbers += (size_t)p + i >= (size_t)out;
    returns += p == out + start;
  }
  out[0] = ordered, out[1] = as_numbers, out[2] = returns;
}

// With 32-bit pointers, LLVM copies each of these structs as one integer. With 64-bit ones, only the last.
typedef struct {
  global int *data;
  int length;
} Slice;
typedef struct {
  global int *from, *to;
} Pair;
typedef struct {
  global int *at;
} Cursor;

static Slice longer(Slice a, Slice b) { return a.length > b.length ? a : b; }

kernel void last_of_longer(global int *a, global int *b, int length) {
  Slice slice = longer((Slice){a, length}, (Slice){b, 2});
  slice.data[slice.length - 1] = 7;
}

static Slice rest(Slice slice, int skipped) { return (Slice){slice.data + skipped, slice.length - skipped}; }

static Slice either(bool is_first, Slice a, Slice b) { return is_first ? a : b; }

// Numbers the elements, each time in the slice that has more left.
kernel void drain(global int *a, global int *b, int step) {
  Slice first = {a, 4}, second = {b, 3};
  for (int i = 1; first.length + second.length; i++) {
    bool is_first = first.length > second.length;
    Slice taken = either(is_first, first, second);
    *taken.data = i;
    second = either(is_first, second, first);
    first = rest(taken, step);
  }
}

static Pair flipped_if(Pair pair, bool flip) { return flip ? (Pair){pair.to, pair.from} : pair; }

kernel void relay(global int *a, global int *b, int rounds) {
  Pair pair = {a, b};
  for (int i = 0; i < rounds; i++) {
    *pair.to = *pair.from + 1;
    pair = flipped_if(pair, *pair.to != 2);
  }
}

kernel void merge(global int *out, global int *a, global int *b, int n) {
  Cursor current = {a}, other = {b};
  for (int i = 0; i < n; i++) {
    if (*other.at < *current.at) {
      Cursor spare = current;
      current = other;
      other = spare;
    }
    out[i] = *current.at++;
  }
}

kernel void slice_table(global int *a, global int *b, int which) {
  Slice slices[] = {{a, 1}, {b, 2}, {a, 3}};
  Slice slice = slices[which];
  slice.data[slice.length] = 7;
}
