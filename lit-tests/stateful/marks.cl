// An annotated argument stays stateless, though the optimiser deletes the store that ties it to its annotation.
// DEFINE: %{spir} = -target spir64 -S -emit-llvm %s -o %t.ll
// DEFINE: %{hip} = -x hip --cuda-device-only --offload-arch=gfx90a -nogpulib -nogpuinc -S -emit-llvm %s -o %t.ll
// DEFINE: %{promote} = -mllvm -kerf-passes='kerf-stateful<positive-offsets>' -Rpass=kerf -Rpass-missed=kerf
// DEFINE: %{later} = %opt -passes='kerf-stateful<positive-offsets>' -pass-remarks=kerf -pass-remarks-missed=kerf -disable-output %t.ll
// RUN: %clang %{spir} -O0 %{promote} 2>&1 | FileCheck %s
// RUN: %clang %{spir} -O2 %{promote} 2>&1 | FileCheck %s
// RUN: %clang %{hip} -O2 %{promote} 2>&1 | FileCheck %s
// RUN: %clang %{spir} -O2 && %{later} 2>&1 | FileCheck %s
// CHECK: load stays stateless: argument 0{{.*}} is marked as stateless
// CHECK: promoted 1 of 2 accesses
//
// Without the plugin, only unoptimised code says which argument was meant.
// RUN: clang %{spir} -O0 && %{later} 2>&1 | FileCheck %s
// RUN: clang %{spir} -O2 && not %{later} 2>&1 | FileCheck %s --check-prefix=LOST
// LOST: kernel 'copy' has a 'kerf.stateless' annotation whose argument cannot be found{{.*}}stateless=ARG

#ifdef __HIP__
#define KERNEL __attribute__((global))
#define GLOBAL
#define ID __builtin_amdgcn_workitem_id_x()
#else
#define KERNEL kernel
#define GLOBAL global
#define ID 1
#endif

KERNEL void copy(__attribute__((annotate("kerf.stateless"))) GLOBAL int *sync, GLOBAL int *out) { out[ID] = sync[ID]; }
