#include "stages.h"

int scale(int v, const knobs *k) {
  int scaled = v * k->gain;
  return scaled;
}

int ramp(int v, uint32_t x) { return v + (int)x; }
void add(long *sum, long v) { *sum += v; }
