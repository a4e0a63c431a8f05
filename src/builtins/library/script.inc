// The functions of RenderScript's runtime that only compute, and that OpenCL lacks.

BUILTIN float4 rsUnpackColor8888(uchar4 color) { return __builtin_convertvector(color, float4) * (1.0f / 255); }

HELPER uchar color_byte(float level) {
  float scaled = level * 255 + 0.5f, floored = scaled > 0 ? scaled : 0;
  return (int)(floored < 255 ? floored : 255);
}

BUILTIN uchar4 rsPackColorTo8888(float r, float g, float b, float a) {
  return (uchar4)(color_byte(r), color_byte(g), color_byte(b), color_byte(a));
}
BUILTIN uchar4 rsPackColorTo8888(float r, float g, float b) { return rsPackColorTo8888(r, g, b, 1.0f); }
BUILTIN uchar4 rsPackColorTo8888(float3 color) { return rsPackColorTo8888(color.x, color.y, color.z); }
BUILTIN uchar4 rsPackColorTo8888(float4 color) { return rsPackColorTo8888(color.x, color.y, color.z, color.w); }

// BT.601 with studio swing, in 8 bits of fixed point.
BUILTIN uchar4 rsYuvToRGBA_uchar4(uchar y, uchar u, uchar v) {
  int luma = 298 * (y - 16) + 128, blue = u - 128, red = v - 128;
  return (uchar4)((uchar)clamp((luma + 409 * red) >> 8, 0, 255),
                  (uchar)clamp((luma - 100 * blue - 208 * red) >> 8, 0, 255),
                  (uchar)clamp((luma + 516 * blue) >> 8, 0, 255), 255);
}

BUILTIN float rsFrac(float v) { return fmin(v - floor(v), 0x1.fffffep-1f); }

#define SCRIPT_CLAMP(T)                                                                                                \
  BUILTIN T rsClamp(T v, T low, T high) { return v < low ? low : v > high ? high : v; }
SCRIPT_CLAMP(char)
SCRIPT_CLAMP(uchar)
SCRIPT_CLAMP(short)
SCRIPT_CLAMP(ushort)
SCRIPT_CLAMP(int)
SCRIPT_CLAMP(uint)

// A matrix is stored column by column. A short vector is padded with z = 0, and for four rows with w = 1.
typedef struct {
  float m[16];
} rs_matrix4x4;
typedef struct {
  float m[9];
} rs_matrix3x3;
typedef struct {
  float m[4];
} rs_matrix2x2;

HELPER float4 column(const rs_matrix4x4 *a, int n) {
  return (float4)(a->m[4 * n], a->m[4 * n + 1], a->m[4 * n + 2], a->m[4 * n + 3]);
}
HELPER float3 column(const rs_matrix3x3 *a, int n) { return (float3)(a->m[3 * n], a->m[3 * n + 1], a->m[3 * n + 2]); }
HELPER float2 column(const rs_matrix2x2 *a, int n) { return (float2)(a->m[2 * n], a->m[2 * n + 1]); }

#define PLANAR(a, v) (column(a, 0) * v.x + column(a, 1) * v.y)
#define SCRIPT_MATRICES(CONST)                                                                                         \
  BUILTIN float4 rsMatrixMultiply(CONST rs_matrix4x4 *a, float4 v) {                                                   \
    return PLANAR(a, v) + column(a, 2) * v.z + column(a, 3) * v.w;                                                     \
  }                                                                                                                    \
  BUILTIN float4 rsMatrixMultiply(CONST rs_matrix4x4 *a, float3 v) {                                                   \
    return PLANAR(a, v) + column(a, 2) * v.z + column(a, 3);                                                           \
  }                                                                                                                    \
  BUILTIN float4 rsMatrixMultiply(CONST rs_matrix4x4 *a, float2 v) { return PLANAR(a, v) + column(a, 3); }             \
  BUILTIN float3 rsMatrixMultiply(CONST rs_matrix3x3 *a, float3 v) { return PLANAR(a, v) + column(a, 2) * v.z; }       \
  BUILTIN float3 rsMatrixMultiply(CONST rs_matrix3x3 *a, float2 v) { return PLANAR(a, v); }                            \
  BUILTIN float2 rsMatrixMultiply(CONST rs_matrix2x2 *a, float2 v) { return PLANAR(a, v); }
SCRIPT_MATRICES(const)
SCRIPT_MATRICES()
