// The script for script.c. Its metadata is in kernels.list.
#include "kernels.h"

float gain = 3, history[HISTORY];

float scale(float v) { return v * gain + 1; }
float place(float a, short b, unsigned x, unsigned y, unsigned z) { return a + b + x + 7 * y + 11 * z; }
float echo(float v, unsigned x) { return v + history[(x + HISTORY - 1) % HISTORY]; }
uchar4 swizzle(uchar4 p) { return p.yzwx + (uchar4)1; }
float3 reverse(float3 v) { return v.zyx; }
rgb invert(rgb p) { return (rgb){255 - p.b, p.r, p.g}; }
point turn(point p) { return (point){p.y, p.z + 1, p.x}; }
double widen(short v) { return v / 4.0; }

int pick(int v) {
  int choices[4] = {v, v + 1, 2 * v, -v};
  return choices[v & 3];
}

big shift(big b) {
  for (int i = 0; i < 19; ++i)
    b.v[i] += b.v[i + 1];
  return b;
}

void old(const short *in, int *out, const int *user, unsigned x) { *out = *in + *user + x; }
int minus(int a, int b) { return a - b; }

void add(float *sum, float v) { *sum += v; }
void move(point *p, point by) { p->x += by.x, p->y ^= by.y, p->z |= by.z; }

void grow(big *all, big one) {
  for (int i = 0; i < 20; ++i)
    all->v[i] += one.v[i];
}

void start(extremes *e) { *e = (extremes){1e9f, -1e9f, -1, -1, 0}; }

void track(extremes *e, float v, unsigned x) {
  if (v < e->min)
    e->min = v, e->min_at = x;
  if (v > e->max)
    e->max = v, e->max_at = x;
  e->seen = 1;
}

void join(extremes *e, const extremes *o) {
  if (o->min < e->min || (o->min == e->min && o->min_at < e->min_at))
    e->min = o->min, e->min_at = o->min_at;
  if (o->max > e->max || (o->max == e->max && o->max_at < e->max_at))
    e->max = o->max, e->max_at = o->max_at;
  e->seen |= o->seen;
}

void count(bins *b, short v) { ++b->n[v & 63]; }

void join_bins(bins *b, const bins *other) {
  for (int i = 0; i < 64; ++i)
    b->n[i] += other->n[i];
}
