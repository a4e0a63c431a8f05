typedef unsigned char uchar4 __attribute__((ext_vector_type(4)));
typedef float float3 __attribute__((ext_vector_type(3)));

typedef struct {
  unsigned char r, g, b;
} rgb;

typedef struct {
  int x, y, z;
} point;

typedef struct {
  int v[20];
} big;

typedef struct {
  float min, max;
  unsigned min_at, max_at;
  _Bool seen;
} extremes;

typedef struct {
  int n[64];
} bins;

enum { HISTORY = 512 };
