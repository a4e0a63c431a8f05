// The geometric functions of float and double, for one to four lanes.

#define GEOMETRIC_PRODUCTS(T)                                                                                          \
  BUILTIN T dot(T a, T b) { return a * b; }                                                                            \
  BUILTIN T dot(T##2 a, T##2 b) { return mad(a.y, b.y, dot(a.x, b.x)); }                                               \
  BUILTIN T dot(T##3 a, T##3 b) { return mad(a.z, b.z, dot(a.xy, b.xy)); }                                             \
  BUILTIN T dot(T##4 a, T##4 b) { return mad(a.w, b.w, dot(a.xyz, b.xyz)); }                                           \
  BUILTIN T##3 cross(T##3 a, T##3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }                                         \
  BUILTIN T##4 cross(T##4 a, T##4 b) { return (T##4)(cross(a.xyz, b.xyz), 0); }

GEOMETRIC_PRODUCTS(float)
GEOMETRIC_PRODUCTS(double)

// A power of two to scale a vector by, so that the sum of its squares neither overflows nor underflows.
HELPER float rescaling(float sum) { return isinf(sum) ? 0x1p-66f : sum < 0x1p-100f ? 0x1p90f : 1; }
HELPER double rescaling(double sum) { return isinf(sum) ? 0x1p-514 : sum < 0x1p-900 ? 0x1p600 : 1; }

// In `normalize`, infinite lanes count as 1 and the others then as 0.
#define GEOMETRIC_LENGTHS(T, V)                                                                                        \
  BUILTIN T fast_length(V v) { return sqrt(dot(v, v)); }                                                               \
  BUILTIN T fast_distance(V a, V b) { return fast_length(a - b); }                                                     \
  BUILTIN V fast_normalize(V v) { return dot(v, v) == 0 ? v : v * rsqrt(dot(v, v)); }                                  \
  BUILTIN T length(V v) { return fast_length(v * rescaling(dot(v, v))) / rescaling(dot(v, v)); }                       \
  BUILTIN T distance(V a, V b) { return length(a - b); }                                                               \
  BUILTIN V normalize(V v) {                                                                                           \
    v *= rescaling(dot(v, v));                                                                                         \
    V directions = v == (T)INFINITY ? (V)1 : v == (T)-INFINITY ? (V)-1 : v * 0;                                        \
    return fast_normalize(isinf(dot(v, v)) ? directions : v);                                                          \
  }

GEOMETRIC_LENGTHS(float, float)
GEOMETRIC_LENGTHS(float, float2)
GEOMETRIC_LENGTHS(float, float3)
GEOMETRIC_LENGTHS(float, float4)
GEOMETRIC_LENGTHS(double, double)
GEOMETRIC_LENGTHS(double, double2)
GEOMETRIC_LENGTHS(double, double3)
GEOMETRIC_LENGTHS(double, double4)
