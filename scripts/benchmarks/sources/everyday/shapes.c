// Short rows, rows with gaps, narrow types and vector types.
#include "cases.h"

#include <math.h>
#include <stdlib.h>

static uint8_t brighten(uint8_t v) { return v < 215 ? v + 40 : 255; }
KERF_KERNEL(uint8_t, brighten, uint8_t);

// Rows of `across` bytes, with a gap after each.
#define RAGGED(name, across)                                                                                           \
  LOOP(name, SAME_BITS, uint8_t, const int length = across, step = length + 24, rows = n / step;                       \
       const uint8_t *in = bytes;                                                                                      \
       for (int y = 0; y < rows; ++y) for (int x = 0; x < length; ++x) out[y * step + x] = brighten(in[y * step + x])) \
  LAUNCH(name, uint8_t, const int length = across, step = length + 24; kerf_range range = kerf_2d(length, n / step);   \
         range.in[0].row = range.out.row = step; kerf_map(brighten, range, out, bytes))
RAGGED(byte_rows_of_16, w / 80)
RAGGED(byte_rows_of_100, h / 2)
RAGGED(byte_rows_of_640, w / 2)

static void add(float *sum, float v) { *sum += v; }
KERF_REDUCTION(float, total, KERF_ACCUMULATOR(add, float));

// A launch for each row.
#define ROW_SUMS(name, across)                                                                                         \
  LOOP(                                                                                                                \
      name, CLOSE_FLOATS, float, const int length = across; const float *in = floats;                                  \
      for (int y = 0; y < n / length; ++y) {                                                                           \
        float sum = 0;                                                                                                 \
        for (int x = 0; x < length; ++x)                                                                               \
          add(&sum, in[y * length + x]);                                                                               \
        out[y] = sum;                                                                                                  \
      })                                                                                                               \
  LAUNCH(name, float, const int length = across; const float *in = floats;                                             \
         for (int y = 0; y < n / length; ++y) kerf_reduce(total, kerf_1d(length), out + y, in + y * length))
ROW_SUMS(row_sums_of_16, w / 80)
ROW_SUMS(row_sums_of_64, w / 20)

static void keep_larger(uint8_t *most, uint8_t v) { *most = v > *most ? v : *most; }
KERF_REDUCTION(uint8_t, largest, KERF_ACCUMULATOR(keep_larger, uint8_t));
LOOP(maximum_of_bytes, SAME_BITS, uint8_t, uint8_t most = 0; EACH keep_larger(&most, bytes[i]); *out = most)
LAUNCH(maximum_of_bytes, uint8_t, kerf_reduce(largest, kerf_1d(n), out, bytes))

static void add_distance(uint32_t *sum, uint8_t a, uint8_t b) { *sum += abs(a - b); }
KERF_REDUCTION(uint32_t, distance, KERF_ACCUMULATOR(add_distance, uint8_t, uint8_t));
LOOP(absolute_differences, SAME_BITS, uint32_t, uint32_t sum = 0; EACH add_distance(&sum, bytes[i], more_bytes[i]);
     *out = sum)
LAUNCH(absolute_differences, uint32_t, kerf_reduce(distance, kerf_1d(n), out, bytes, more_bytes))

static void count_bright(long *bright, float v) { *bright += v > 0.75f; }
KERF_REDUCTION(long, brights, KERF_ACCUMULATOR(count_bright, float));
LOOP(count_above, SAME_BITS, long, long bright = 0; EACH count_bright(&bright, floats[i]); *out = bright)
LAUNCH(count_above, long, kerf_reduce(brights, kerf_1d(n), out, floats))

static void add_int(int32_t *sum, int32_t v) { *sum ^= v * 31; }
KERF_REDUCTION(int32_t, checksum, KERF_ACCUMULATOR(add_int, int32_t));
LOOP(checksum_of_ints, SAME_BITS, int32_t, int32_t sum = 0; EACH add_int(&sum, ints[i]); *out = sum)
LAUNCH(checksum_of_ints, int32_t, kerf_reduce(checksum, kerf_1d(n), out, ints))

static void multiply_add(double *sum, double a, double b) { *sum += a * b; }
KERF_REDUCTION(double, dot, KERF_ACCUMULATOR(multiply_add, double, double));
LOOP(dot_product, CLOSE_DOUBLES, double, double sum = 0; EACH multiply_add(&sum, doubles[i], doubles[n + i]);
     *out = sum)
LAUNCH(dot_product, double, kerf_reduce(dot, kerf_1d(n), out, doubles, doubles + n))

typedef uint8_t uchar4 __attribute__((ext_vector_type(4)));
typedef float float4 __attribute__((ext_vector_type(4)));

static uchar4 sepia(uchar4 p) {
  float4 v = __builtin_convertvector(p, float4);
  float grey = 0.3f * v.x + 0.59f * v.y + 0.11f * v.z;
  return __builtin_convertvector((float4){grey, grey * 0.9f, grey * 0.7f, v.w}, uchar4);
}
KERF_KERNEL(uchar4, sepia, uchar4);
LOOP(uchar4_sepia, SAME_BITS, uchar4, const uchar4 *in = (uchar4 *)bytes; EACH out[i] = sepia(in[i]))
LAUNCH(uchar4_sepia, uchar4, kerf_map(sepia, kerf_1d(n), out, (uchar4 *)bytes))

static uchar4 invert(uchar4 p) { return (uchar4){255 - p.x, 255 - p.y, 255 - p.z, p.w}; }
KERF_KERNEL(uchar4, invert, uchar4);
LOOP(uchar4_invert, SAME_BITS, uchar4, const uchar4 *in = (uchar4 *)bytes; EACH out[i] = invert(in[i]))
LAUNCH(uchar4_invert, uchar4, kerf_map(invert, kerf_1d(n), out, (uchar4 *)bytes))

static float4 premultiply(float4 v) { return (float4){v.x * v.w, v.y * v.w, v.z * v.w, v.w}; }
KERF_KERNEL(float4, premultiply, float4);
LOOP(float4_premultiply, SAME_BITS, float4, const float4 *in = (float4 *)floats; EACH out[i] = premultiply(in[i]))
LAUNCH(float4_premultiply, float4, kerf_map(premultiply, kerf_1d(n), out, (float4 *)floats))

typedef struct {
  uint8_t r, g, b;
} rgb;

static uint8_t grey(rgb p) { return (77 * p.r + 150 * p.g + 29 * p.b) >> 8; }
KERF_KERNEL(uint8_t, grey, rgb);
LOOP(rgb_to_grey, SAME_BITS, uint8_t, const rgb *in = (rgb *)bytes; EACH out[i] = grey(in[i]))
LAUNCH(rgb_to_grey, uint8_t, kerf_map(grey, kerf_1d(n), out, (rgb *)bytes))

static float saxpy(float x, float y) { return 2.5f * x + y; }
KERF_KERNEL(float, saxpy, float, float);
LOOP(saxpy, SAME_BITS, float, EACH out[i] = saxpy(floats[i], more_floats[i]))
LAUNCH(saxpy, float, kerf_map(saxpy, kerf_1d(n), out, floats, more_floats))

static float softly(float v) { return tanhf(v); }
KERF_KERNEL(float, softly, float);
LOOP(tanh_without_the_header, SAME_BITS, float, EACH out[i] = softly(floats[i]))
LAUNCH(tanh_without_the_header, float, kerf_map(softly, kerf_1d(n), out, floats))
