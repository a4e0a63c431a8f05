// When a function cannot name its kernel, or has another type, the first error gives the cause.
// DEFINE: %{first} = not %clang -fsyntax-only -ferror-limit=1 %s
// RUN: %{first} -DTEMPLATE 2>&1 | FileCheck --check-prefix=TEMPLATE %s
// RUN: %{first} -DQUALIFIED 2>&1 | FileCheck --check-prefix=QUALIFIED %s
// RUN: %{first} -DTWICE 2>&1 | FileCheck --check-prefix=TWICE %s
// RUN: %{first} -DWRITES 2>&1 | FileCheck --check-prefix=WRITES %s
// RUN: %{first} -DNO_MATCH 2>&1 | FileCheck --check-prefix=NO_MATCH %s
#include <kerf.h>

template <int N> float times(float v) { return N * v; }
template <class T> T twice(T v) { return 2 * v; }
float bump(float &v) { return ++v; }
namespace image {
float half(float v) { return v / 2; }
} // namespace image

#if defined(TEMPLATE)
KERF_KERNEL(float, times<3>, float);
// TEMPLATE: error: {{.*}}'times<3>' cannot name a kernel; write KERF_AS(a_name, times<3>)
#elif defined(QUALIFIED)
KERF_KERNEL(float, image::half, float);
// QUALIFIED: error: {{.*}}write KERF_AS(a_name, image::half)
#elif defined(TWICE)
KERF_KERNEL(float, twice, float);
KERF_KERNEL(double, twice, double);
// TWICE: error: {{.*}}twice_is_marked_twice_so_name_one_with_KERF_AS
#elif defined(WRITES)
KERF_KERNEL(float, bump, float);
// WRITES: error: {{.*}}'bump' does not have the type that KERF_KERNEL lists
#elif defined(NO_MATCH)
KERF_KERNEL(int, twice, float);
// NO_MATCH: error: {{.*}}'twice' does not have the type that KERF_KERNEL lists
#endif
