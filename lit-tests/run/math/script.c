// A script's kernels vectorise once `math` defines the runtime's pure functions, and give what that runtime documents.
// REQUIRES: libclc
// DEFINE: %{target} =
// DEFINE: %{script} = clang %{target} -DSCRIPT -O1 -S -emit-llvm %s -o - | %metadata - saturate=35 decode=35 tint=35 curve=35
// DEFINE: %{build} = %{script} | %opt -passes='kerf-cpu<math>' -pass-remarks=kerf -o %t.bc 2>&1 | FileCheck %s && \
// DEFINE:   clang %{target} -O2 %t.bc %s -o %t
// DEFINE: %{bare} = -nostdlib -static -fuse-ld=lld -fno-builtin %S/../elements/Inputs/bare.c
//
// RUN: %{build} -lm && %t
// REDEFINE: %{target} = --target=aarch64-none-linux-gnueabi
// RUN: %{build} %{bare} && qemu-aarch64 %t
// CHECK: 'saturate' gets a vector loop
// CHECK: 'decode' gets a vector loop
// CHECK: 'tint' gets a vector loop
// CHECK: 'curve' {{runs in [0-9]+ vector lanes|gets a vector loop}}
//
// Without the option, the runtime is left for the device to supply.
// RUN: %{script} | %opt -passes=kerf-cpu -pass-remarks-missed=kerf -S 2>&1 | FileCheck %s --check-prefix=WITHOUT
// WITHOUT: 'saturate' gets a plain loop: {{.*}}kerf-cpu<math>
// WITHOUT: declare {{.*}}rsUnpackColor8888

typedef unsigned char uchar, uchar4 __attribute__((ext_vector_type(4)));
typedef float float3 __attribute__((ext_vector_type(3))), float4 __attribute__((ext_vector_type(4)));

#ifdef SCRIPT
#define RUNTIME __attribute__((overloadable))

typedef struct {
  float m[16];
} rs_matrix4x4;

float4 rsUnpackColor8888(uchar4);
float4 RUNTIME rsMatrixMultiply(const rs_matrix4x4 *, float4);
uchar4 RUNTIME rsPackColorTo8888(float3), RUNTIME rsPackColorTo8888(float4),
    RUNTIME rsYuvToRGBA_uchar4(uchar, uchar, uchar);
float RUNTIME dot(float3, float3), RUNTIME fmax(float, float);
float3 RUNTIME mix(float3, float3, float), RUNTIME pow(float3, float3), RUNTIME fmin(float3, float);
float4 RUNTIME convert_float4(uchar4), RUNTIME clamp(float4, float, float);
uchar4 RUNTIME convert_uchar4(float4);

float amount = 2;
rs_matrix4x4 swap_red_and_blue = {{0, 0, 1, 0, 0, 2, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1}};

uchar4 saturate(uchar4 in) {
  float3 color = rsUnpackColor8888(in).rgb, grey = dot(color, (float3){0.25f, 0.5f, 0.25f});
  return rsPackColorTo8888(mix(grey, color, amount));
}

uchar4 decode(uchar4 in) { return rsYuvToRGBA_uchar4(in.x, in.y, in.z); }
uchar4 tint(uchar4 in) {
  return convert_uchar4(clamp(rsMatrixMultiply(&swap_red_and_blue, convert_float4(in)), 0, 255));
}

uchar4 curve(uchar4 in) {
  float4 color = rsUnpackColor8888(in);
  color.rgb = fmin(pow(color.rgb, (float3)(1 / amount)), 0.8f);
  color.a = fmax(color.a, 0.2f);
  return rsPackColorTo8888(color);
}

#else
typedef struct {
  void *in[8];
  unsigned in_stride[8], in_count;
  void *out[8];
  unsigned rest[32];
} info;

typedef void loop(info *, unsigned, unsigned, unsigned);
loop saturate __asm__("saturate.expand"), decode __asm__("decode.expand"), tint __asm__("tint.expand"),
    curve __asm__("curve.expand");

static int fails(loop *run, uchar4 given, uchar4 expected) {
  static uchar4 in[77], out[77];
  static info launch = {{in}, {4}, 1, {out}};
  for (int i = 0; i < 77; ++i)
    in[i] = given;
  run(&launch, 0, 77, 4);
  int wrong = 0;
  for (int i = 0; i < 77; ++i)
    wrong |= __builtin_reduce_or(out[i] != expected);
  return wrong != 0;
}

int main(void) {
  return fails(saturate, (uchar4){200, 100, 40, 7}, (uchar4){255, 90, 0, 255}) |
         fails(decode, (uchar4){81, 90, 240, 0}, (uchar4){255, 0, 0, 255}) << 1 |
         fails(tint, (uchar4){10, 150, 30, 40}, (uchar4){30, 255, 10, 40}) << 2 |
         fails(curve, (uchar4){0, 64, 255, 3}, (uchar4){0, 128, 204, 51}) << 3;
}
#endif
