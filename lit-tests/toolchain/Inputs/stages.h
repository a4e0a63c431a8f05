#pragma once

#include <kerf.h>

typedef struct {
  int gain;
} knobs;

int scale(int v, const knobs *k);
int ramp(int v, uint32_t x);
void add(long *sum, long v);
