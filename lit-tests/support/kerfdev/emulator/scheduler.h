// What a device's functions may ask of the scheduler.
#pragma once

#include <stdint.h>

typedef struct {
  uint64_t dimensions, global_size[3], group_size[3], offset[3];
} Range;

// The work-item that is running.
typedef struct {
  Range range;
  uint32_t groups[3], group[3];
  uint32_t size[3]; // Of this group, which may be a smaller one at the edge of the range.
  uint32_t local[3];
  uint32_t position, volume; // `local` and `size` as single numbers, with x varying fastest.
} WorkItem;

extern WorkItem emulated;

void emulator_barrier(void);
// Every work-item of the group offers a word, and gets that of the one at the position `partner`.
uint32_t emulator_exchange(uint32_t word, uint32_t partner);
// A device may define this. It is called whenever `emulated` changes.
void emulator_switched(void) __attribute__((weak));

// Defines NAME_x, NAME_y and NAME_z.
#define AXES(name, values)                                                                                             \
  uint32_t name##_x(void) { return values[0]; }                                                                        \
  uint32_t name##_y(void) { return values[1]; }                                                                        \
  uint32_t name##_z(void) { return values[2]; }
