// With kerf/vulkan.h, portable code sees only the extensions that kerf has.
// RUN: %clang -target spir64 -cl-std=CL3.0 -O2 -include kerf/vulkan.h -S -emit-llvm %s -o - \
// RUN:   -mllvm -kerf-passes=kerf-vulkan | FileCheck %s
// RUN: not %clang -target spir64 -cl-std=CL3.0 -O2 -S -emit-llvm %s -o /dev/null \
// RUN:   -mllvm -kerf-passes=kerf-vulkan 2>&1 | FileCheck --check-prefix=WITHOUT %s
// CHECK:   call {{.*}} @kerf.vulkan.GroupNonUniformShuffle
// WITHOUT: 'amd_bfm' has no body, {{.*}} -include kerf/vulkan.h

kernel void first(global uint *p) {
#if defined(cl_amd_media_ops2)
  *p = amd_bfm(p[0], p[1]);
#elif defined(cl_khr_subgroups)
  *p = sub_group_broadcast(*p, 0);
#endif
}
