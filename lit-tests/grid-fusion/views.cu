// A texture or a surface may view a buffer that another stage writes.
// RUN: %verdicts cuda %s %t.bc
// RUN: %clang %cuda -include %S/Inputs/dialects.h -O2 -c -emit-llvm %s -o %t.bc
// DEFINE: %{fuse} = %opt -passes=kerf-fuse -disable-output %t.bc

// RUN: %{fuse} -kerf-plan='F = copy(x, t); fetch(tex, y)' 2>&1 | FileCheck %s --check-prefix=SILENT
// SILENT:      warning: {{.*}}in 'F': 'fetch' reads a texture, surface or image, so the result is right only if
// SILENT-SAME: 'tex' does not view 't'; add 'view tex = none' or 'view tex = BUFFER' to the plan
// RUN: %{fuse} -kerf-plan='F = copy(x, t); fetch(tex, y); view tex = none' 2>&1 | count 0
// RUN: %{fuse} -kerf-plan='F = copy(x, t); fetch(tex, y); view tex = x' 2>&1 | count 0
// RUN: %{fuse} -kerf-plan='F = copy(x, t); copy(t, y); view x = none' 2>&1 | FileCheck %s --check-prefix=IDLE
// IDLE: warning: {{.*}}'view x' has no effect

// RUN: %opt -passes='kerf-fuse,kerf-layout<json=%t.json>' -disable-output %t.bc \
// RUN:   -kerf-plan='F = copy(x, t); fetch(tex, y); view tex = x' -kerf-plan='G = copy(x, t); fetch(7, y)'
// RUN: %python -m kerfdev.layout %t.json
// RUN: %python -m json.tool --compact --sort-keys %t.json | FileCheck %s --check-prefix=JSON
// JSON:      "views":[{"handle":"tex","must_not_view":["t"]}]}
// JSON-SAME: "plan":"F = copy(x, t); fetch(tex, y); view tex = x"
// JSON-SAME: "views":[{"handle":null,"must_not_view":["t"]}]}

typedef unsigned long long Handle;

// These are the forms of CUDA's headers.
DEVICE inline float texel(Handle texture, int i) {
  float x, y, z, w;
  asm("tex.1d.v4.f32.s32 {%0, %1, %2, %3}, [%4, {%5}];" : "=f"(x), "=f"(y), "=f"(z), "=f"(w) : "l"(texture), "r"(i));
  return x;
}
KERNEL void surface(Handle handle, int *out) {
  asm("suld.b.1d.b32.trap {%0}, [%1, {%2}];" : "=r"(out[GLOBAL_ID(0)]) : "l"(handle), "r"(4 * GLOBAL_ID(0)));
}

KERNEL void copy(const float *in, float *out) { out[GLOBAL_ID(0)] = in[GLOBAL_ID(0)]; }
KERNEL void fetch(Handle texture, float *out) { out[GLOBAL_ID(0)] = texel(texture, GLOBAL_ID(0) + 1); }

// FUSES: F1 = copy(x, t); fetch(tex, y); view tex = none => it assumes that 'tex' does not view 't'
// FUSES: F2 = fetch(tex, t); copy(t, y); temp t; view tex = none => it assumes that 'tex' does not view 't' or 'y'
// FUSES: F3 = copy(x, t); surface(s, y); view s = x => it assumes that 's' does not view 't'
// REFUSES: F = copy(x, t); fetch(tex, y); view tex = t => 'fetch' reads 't' through a texture, surface or image
// REFUSES: F = copy(x, t); surface(s, y); view s = x, t => 'surface' may read bytes of 't'
// REFUSES: F = fetch(tex, t); copy(t, x); view tex = x => 'copy' may overwrite bytes of 'x'
// REFUSES: F = fetch(tex, t); temp t; view tex = t => 't' cannot be a temporary
// REFUSES: F = fetch(tex, y); view text = none => 'view' names 'text', which is no stage's argument and no variable
// REFUSES: F = fetch(tex, y); view tex = z => 'tex' views 'z', which is no buffer of the plan and no variable
// REFUSES: F = fetch(tex, y); view tex => expected '=' and a buffer's name or 'none' after 'view tex'

// A handle goes by the name of what holds it.
// REFUSES: F = copy(x, t); from_struct(s, y, k); view s = t => 'from_struct' may read bytes of 't'
// FUSES: F4 = copy(x, t); from_struct(s, y, k); view s = none => 'F4(x, t, s, y, k)'; it assumes that 's' does not
struct Planes {
  Handle textures[3];
};
KERNEL void from_struct(Planes planes, float *out, int k) { out[GLOBAL_ID(0)] = texel(planes.textures[k], 0); }
// REFUSES: F = copy(x, t); from_array(all, y); view all = t => 'from_array' may read bytes of 't'
KERNEL void from_array(const Handle *all, float *out) { out[GLOBAL_ID(0)] = texel(all[GROUP_ID(0)], 0); }
// REFUSES: F = to_variable(x); from_variable(y); view scene::current = scratch => may read bytes of 'scratch'
namespace scene {
DEVICE Handle current;
}
DEVICE float scratch[1024];
KERNEL void to_variable(const float *in) { scratch[GLOBAL_ID(0)] = in[GLOBAL_ID(0)]; }
KERNEL void from_variable(float *out) { out[GLOBAL_ID(0)] = texel(scene::current, 0); }

// A copy in shared memory is followed back to what it came from.
// RUN: %{fuse} -kerf-plan='F = copy(x, t); from_shared(a, b, y); view a = none' 2>&1 | FileCheck %s --check-prefix=SHARED
// SHARED: add 'view b = none'
// RUN: %{fuse} -kerf-plan='F = copy(x, t); from_shared(a, b, y); view a = none; view b = x' 2>&1 | count 0
// REFUSES: F = copy(x, t); from_shared(a, b, y); view b = t => 'from_shared' may read bytes of 't'
KERNEL void from_shared(Handle a, Handle b, float *out) {
  __attribute__((shared)) Handle both[2];
  both[0] = a, both[1] = b;
  __syncthreads();
  out[GLOBAL_ID(0)] = texel(both[GLOBAL_ID(0) & 1], 0);
}

// The advice uses a variable's symbol if a plan cannot spell its name.
// RUN: %{fuse} -kerf-plan='F = copy(x, t); from_static(y)' 2>&1 | FileCheck %s --check-prefix=STATIC
// STATIC: add 'view _ZZ11next_handleiE4kept = none'
// RUN: %{fuse} -kerf-plan='F = copy(x, t); from_static(y); view _ZZ11next_handleiE4kept = none' 2>&1 | count 0
DEVICE inline Handle next_handle(int step) {
  static Handle kept;
  return kept += step;
}
KERNEL void from_static(float *out) { out[GLOBAL_ID(0)] = texel(next_handle(1), 0); }

// Neither `view` nor `none` is reserved.
// FUSES: F5 = view(x, view); view(view, none); temp view
// REFUSES: view = copy(x, t) => that name is taken
// REFUSES: F = copy(x, none); fetch(view, y); view view = none => 'fetch' may read bytes of 'none'
KERNEL void view(const float *in, float *out) { out[GLOBAL_ID(0)] = in[GLOBAL_ID(0)]; }
