// A photo pipeline as plain per-pixel functions. The same file compiles for CPUs and GPUs.
#include <kerf.h>

typedef struct {
  uint8_t r, g, b, a;
} rgba;

// Between the stages a pixel is four floats, from 0 to 255.
typedef struct {
  float r, g, b, a;
} colour;

typedef struct {
  float red_gain, blue_gain, saturation, contrast;
  float centre_x, centre_y, falloff;
} look;

static KERF_FUNCTION float luma_of(colour c) { return 0.299f * c.r + 0.587f * c.g + 0.114f * c.b; }
static KERF_FUNCTION float mix(float from, float to, float amount) { return from + (to - from) * amount; }

static KERF_FUNCTION uint8_t to_byte(float v) {
  v = v > 0 ? v : 0;
  v = v < 255 ? v : 255;
  return (uint8_t)(int)(v + 0.5f);
}

static KERF_FUNCTION colour unpack(rgba p) { return (colour){(float)p.r, (float)p.g, (float)p.b, (float)p.a}; }
static KERF_FUNCTION colour balance(colour c, const look *k) {
  return (colour){c.r * k->red_gain, c.g, c.b * k->blue_gain, c.a};
}

static KERF_FUNCTION colour saturate(colour c, const look *k) {
  float grey = luma_of(c);
  return (colour){mix(grey, c.r, k->saturation), mix(grey, c.g, k->saturation), mix(grey, c.b, k->saturation), c.a};
}

static KERF_FUNCTION colour stretch(colour c, const look *k) {
  return (colour){mix(128, c.r, k->contrast), mix(128, c.g, k->contrast), mix(128, c.b, k->contrast), c.a};
}

static KERF_FUNCTION colour vignette(colour c, const look *k, uint32_t x, uint32_t y) {
  float dx = (int)x - k->centre_x, dy = (int)y - k->centre_y;
  float light = 1 - k->falloff * (dx * dx + dy * dy);
  return (colour){c.r * light, c.g * light, c.b * light, c.a};
}

static KERF_FUNCTION rgba pack(colour c) { return (rgba){to_byte(c.r), to_byte(c.g), to_byte(c.b), to_byte(c.a)}; }

typedef struct {
  uint32_t bins[256];
} levels;

static KERF_FUNCTION void count_level(levels *h, rgba p) { ++h->bins[(77 * p.r + 150 * p.g + 29 * p.b) >> 8]; }

KERF_KERNEL(colour, unpack, rgba);
KERF_KERNEL(colour, balance, colour, KERF_PARAMS(look));
KERF_KERNEL(colour, saturate, colour, KERF_PARAMS(look));
KERF_KERNEL(colour, stretch, colour, KERF_PARAMS(look));
KERF_KERNEL(colour, vignette, colour, KERF_PARAMS(look), KERF_X, KERF_Y);
KERF_KERNEL(rgba, pack, colour);
KERF_FUSE(develop, unpack, balance, saturate, stretch, vignette, pack);
KERF_REDUCTION(levels, brightness, KERF_ACCUMULATOR(count_level, rgba));

static inline look warm_look(int width, int height) {
  float x = width / 2.0f, y = height / 2.0f;
  return (look){1.08f, 0.92f, 1.3f, 1.15f, x, y, 0.55f / (x * x + y * y)};
}
