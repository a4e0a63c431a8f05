// With a marker, plain clang takes C++ kernels to PTX or to an AMD GPU's assembly, at every level.
// RUN: %clang %cuda -include %S/Inputs/dialects.h -O0 -g -S %s -o - | FileCheck %s --check-prefix=PTX
// RUN: %clang %cuda -include %S/Inputs/dialects.h -O2 -S %s -o - | FileCheck %s --check-prefixes=PTX,WIDE-PTX
// RUN: %clang %hip -include %S/Inputs/dialects.h -O0 -S %s -o - | FileCheck %s --check-prefix=AMD
// RUN: %clang %hip -include %S/Inputs/dialects.h -O2 -g -S %s -o - | FileCheck %s --check-prefixes=AMD,WIDE-AMD

// RUN: not %clang %cuda -include %S/Inputs/dialects.h -mllvm -kerf-plan='G = add(x, y, n)' -S %s -o - 2>&1 \
// RUN:   | FileCheck %s --check-prefix=AMBIGUOUS
// AMBIGUOUS: several kernels are called 'add'; name one: image::add<1>, image::add<2>

#include <kerf.h>

namespace image {
template <int amount> __attribute__((global)) void add(const int *in, int *out, int n) {
  int i = GLOBAL_ID(0);
  if (i < n)
    out[i] = in[i] + amount;
}
template __attribute__((global)) void add<1>(const int *, int *, int);
template __attribute__((global)) void add<2>(const int *, int *, int);
} // namespace image

KERF_PLAN("both = add<1>(x, t, n); image::add<2>(t, y, n); temp t; coarsen 4");

// PTX-NOT:  kerf_grid_plan_{{[0-9]+}}[
// PTX:      .entry both(
// WIDE-PTX: ld.global{{(.nc)?}}.v4
// WIDE-PTX: st.global.v4

// AMD:      {{^}}both:
// WIDE-AMD: global_load_dwordx4
// WIDE-AMD: global_store_dwordx4
// AMD:      .amdhsa_kernel both
