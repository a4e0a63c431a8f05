// Each is an error at its line, for the kernel that reaches it and for no other. Nothing is written.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -target spir64 -cl-std=CL2.0 -O0 -g -c -emit-llvm %s -o source.bc
// DEFINE: %{name} =
// DEFINE: %{refused} = not %opt '-passes=kerf-vulkan<out=out;kernels=innocent+%{name}>' -disable-output source.bc \
// DEFINE:   2>&1 | FileCheck %s --check-prefix=%{name} && not ls out

// REDEFINE: %{name} = IMAGE
// RUN: %{refused}
// IMAGE: refusals.cl:[[#@LINE+1]]:{{.*}} kernel 'IMAGE': 'get_image_width' is supported only {{.*}} kerf/vulkan.h
kernel void IMAGE(global int *out, read_only image2d_depth_t image) { *out = get_image_width(image); }

// REDEFINE: %{name} = MIPMAP
// RUN: %{refused}
// MIPMAP: refusals.cl:[[#@LINE+1]]:{{.*}} 'read_imagef' is supported only
kernel void MIPMAP(global float4 *out, image1d_t image, sampler_t s) { *out = read_imagef(image, s, 0.5f, 2.0f); }

// REDEFINE: %{name} = EXTENSION
// RUN: %{refused}
// EXTENSION: refusals.cl:[[#@LINE+1]]:{{.*}} 'amd_bfm' has no body, {{.*}} compile with -include kerf/vulkan.h
kernel void EXTENSION(global uint *out) { *out = amd_bfm(out[1], out[2]); }

// REDEFINE: %{name} = CHOSEN
// RUN: %{refused}
// CHOSEN: refusals.cl:[[#@LINE+1]]:{{.*}} is chosen at run time; choose between whole calls
kernel void CHOSEN(global int *out, image1d_t a, image1d_t b) { *out = get_image_width(*out ? a : b); }

// REDEFINE: %{name} = STAR
// RUN: %{refused}
// STAR: refusals.cl:[[#@LINE+1]]:{{.*}} printf has no '*'
kernel void STAR(int n) { printf("%*d", n, n); }

// REDEFINE: %{name} = PRINTF
// RUN: %{refused}
// PRINTF: refusals.cl:[[#@LINE+3]]:{{.*}} kernel 'PRINTF': printf takes only literal strings
static void trace(bool is_on, constant char *text) {
  if (is_on)
    printf("%s", text);
}
kernel void PRINTF(constant char *text) { trace(true, text); }

// REDEFINE: %{name} = RECURSION
// RUN: %{refused}
// RECURSION: refusals.cl:[[#@LINE+2]]:{{.*}} the call of 'tree' leads to recursion
int tree(int n) { return n < 2 ? n : tree(n - 1) * tree(n - 2); }
kernel void RECURSION(global int *out) { *out = tree(*out); }

// REDEFINE: %{name} = UNDEFINED
// RUN: %{refused}
// UNDEFINED: refusals.cl:[[#@LINE+2]]:{{.*}} 'elsewhere' has no body
int elsewhere(void);
kernel void UNDEFINED(global int *out) { *out = elsewhere(); }

// REDEFINE: %{name} = LOADED
// RUN: %{refused}
// LOADED: refusals.cl:[[#@LINE+1]]:{{.*}} a pointer loaded from memory
kernel void LOADED(global int *global *rows) { rows[1][2] = 3; }

// REDEFINE: %{name} = STORED
// RUN: %{refused}
// STORED: refusals.cl:[[#@LINE+1]]:{{.*}} a pointer stored in memory
kernel void STORED(global int *global *rows, global int *row) { rows[1] = row; }

// REDEFINE: %{name} = INTEGER
// RUN: %{refused}
// INTEGER: refusals.cl:[[#@LINE+1]]:{{.*}} a pointer made from an integer
kernel void INTEGER(global int *a, global int *b) { *(global int *)((size_t)a ^ (size_t)b) = 1; }

// REDEFINE: %{name} = SAVED
// RUN: %{refused}
// SAVED: refusals.cl:[[#@LINE+1]]:{{.*}} a pointer made from an integer
kernel void SAVED(global int *a, ulong saved) { *(global int *)((*a ? (size_t)a : saved) & ~3ul) = 1; }

// REDEFINE: %{name} = DISTANCE
// RUN: %{refused}
// DISTANCE: refusals.cl:[[#@LINE+1]]:{{.*}} a pointer made from an integer
kernel void DISTANCE(global int *a, ulong saved) { *(global int *)(saved + ((size_t)(a + *a) - (size_t)a)) = 1; }

// REDEFINE: %{name} = BLEND
// RUN: %{refused}
// BLEND: refusals.cl:[[#@LINE+2]]:{{.*}} a pointer made from an integer
kernel void BLEND(global int *restrict a, global int *b, long mask) {
  *(global int *)((long)a + ((b - a) * 4 & mask)) = 1;
}

// REDEFINE: %{name} = ABSOLUTE
// RUN: %{refused}
// ABSOLUTE: refusals.cl:[[#@LINE+1]]:{{.*}} a pointer made from an integer
kernel void ABSOLUTE(void) { *(global int *)4096 = 1; }

typedef struct {
  global float *data;
  int length;
} View;

// REDEFINE: %{name} = IN_ARGUMENT
// RUN: %{refused}
// IN_ARGUMENT: refusals.cl:[[#@LINE+1]]:{{.*}} the pointer inside argument 1 is not supported; pass the buffer as an
kernel void IN_ARGUMENT(float x, View view) { view.data[view.length] = x; }

// With 32-bit pointers LLVM copies this struct as one integer. That is not the source's doing.
// RUN: not %clang -target spir -cl-std=CL2.0 -O2 -c -emit-llvm %s -o /dev/null \
// RUN:   -mllvm '-kerf-passes=kerf-vulkan<kernels=IN_BUFFER>' 2>&1 | FileCheck --check-prefix=IN_BUFFER %s
// IN_BUFFER: a pointer loaded from memory, in a struct or as an integer, is not supported
static View longer(View a, View b) { return a.length > b.length ? a : b; }
kernel void IN_BUFFER(global View *views, global float *data) { *longer(*views, (View){data, 4}).data = 1; }

// REDEFINE: %{name} = VARIABLE
// RUN: %{refused}
// VARIABLE: refusals.cl:[[#@LINE+2]]:{{.*}} the variable 'launches' is defined in another module
extern global int launches;
kernel void VARIABLE(void) { launches++; }

// REDEFINE: %{name} = MIXED
// RUN: %{refused}
// MIXED: refusals.cl:[[#@LINE+1]]:{{.*}} both 32-bit and 64-bit atomics
kernel void MIXED(local long *p) { atom_add(p, atomic_inc((local int *)p + 2)); }

// REDEFINE: %{name} = NO_SUCH
// RUN: %{refused}
// NO_SUCH: there is no kernel 'NO_SUCH'; the module has IMAGE, MIPMAP,

// The near misses.
// RUN: %opt '-passes=kerf-vulkan<out=out;kernels=innocent>' -disable-output source.bc && ls out/innocent.spv
kernel void innocent(global int *restrict a, global int *b, global long *wide, View unused) {
  *b = unused.length;
  trace(false, 0);
  *(global int *)((size_t)a ^ 4) = a == b;
  size_t address = (size_t)b;
  while (*(global int *)address)
    address = (address + 31) & ~15ul;
  atom_add(wide, atomic_inc((global int *)wide + 2));
}

// RUN: not %opt '-passes=kerf-vulkan<out=source.bc/x;kernels=innocent>' -disable-output source.bc 2>&1 \
// RUN:   | FileCheck --check-prefix=FOLDER %s
// FOLDER: cannot create 'source.bc/x'

// RUN: not %opt -mtriple=x86_64 -passes=kerf-vulkan -disable-output source.bc 2>&1 | FileCheck --check-prefix=TRIPLE %s
// TRIPLE: the module is for 'x86_64'; compile it with -target spir

// RUN: not %clang -target spir64 -cl-std=CL2.0 -O2 -gline-tables-only -c -emit-llvm %s -o /dev/null \
// RUN:   -mllvm '-kerf-passes=kerf-vulkan<kernels=PRINTF>' 2>&1 | FileCheck --check-prefix=PRINTF %s
