// Comparing or subtracting pointers into two arguments gets a warning, but only where the source does it.
//
// RUN: %clang -target spir64 -O2 -gline-tables-only -c -emit-llvm %s -o /dev/null -mllvm -kerf-passes=kerf-vulkan 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning:

// CHECK: two-buffers.cl:[[#@LINE+1]]:{{.*}} warning: {{.*}}kernel 'ordered': pointers into arguments 1 and 0 are ordered or subtracted as if those were one buffer, {{.*}} make one `restrict`
static bool is_before(global int *p, global int *q) { return p < q; }
kernel void ordered(global int *a, global int *b) { *a = is_before(b + 1, a); }

// CHECK: two-buffers.cl:[[#@LINE+1]]:{{.*}} warning: {{.*}}kernel 'subtracted': pointers into arguments 0 and 1
kernel void subtracted(global int *a, global int *b) { *a = (size_t)a + 4 - (size_t)b; }

kernel void promised(global int *restrict a, global int *b) { *a = a < b; }

// LLVM adds an overlap check to this loop.
kernel void vectorised(global const uchar *in, global short *out, int n) {
  for (global const uchar *end = in + n; in < end; in++)
    *out++ = *in;
}

kernel void each_on_its_own(global int *a, global int *b) {
  global int *p = a, *q = b;
  while (*p++ & *q++)
    ;
  *a = (p - a == q - b) + (((size_t)a & 15) < ((size_t)b & 15));
}

// CHECK: two-buffers.cl:[[#@LINE+1]]:{{.*}} warning: {{.*}}kernel 'in_place': {{.*}} tested for equality
kernel void in_place(global int *a, global int *b) { *a = a == b; }

kernel void swapped(global int *a, global int *b, int n) {
  global int *front = a, *back = b;
  while (n--) {
    global int *old = front;
    front = back, back = old;
  }
  // CHECK: two-buffers.cl:[[#@LINE+1]]:{{.*}} warning: {{.*}}kernel 'swapped': pointers into arguments 0 and 1 are tested for equality, {{.*}} make one `restrict`
  *a = front != a;
}

kernel void from_table(global int *a, global int *b, int n) {
  global int *planes[] = {a, b};
  // CHECK: two-buffers.cl:[[#@LINE+1]]:{{.*}} warning: {{.*}}kernel 'from_table': {{.*}} tested for equality
  *a = planes[n] == planes[n / 2];
}

// CHECK: two-buffers.cl:[[#@LINE+1]]:{{.*}} warning: {{.*}}kernel 'as_numbers': {{.*}} tested for equality
kernel void as_numbers(global int *a, global int *b, int n) { *a = (size_t)a + n == (size_t)b; }

// Whichever argument is chosen, both ends are in it.
kernel void chosen_once(global int *a, global int *b, int n) {
  global int *chosen = n & 1 ? a : b;
  for (global int *low = chosen, *high = chosen + 2 * n; low != high; low++, high--)
    *low = *high;
}
