// A kernel of over 8,000 instructions is optimised less. This one still has a private array, pointers to it and vectors.
// REQUIRES: vulkan
// RUN: %python %S/Inputs/huge.py %s %t | FileCheck %s
// CHECK: all right

static void mix_into(uint *to, const uint *from, constant uchar *box) {
  uchar4 bytes = as_uchar4(*from);
  *to = rotate(*to + box[bytes.x & 15], 7u) ^ as_uint(bytes.wzyx);
}

constant uchar box[16] = {12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2};

#define FOUR(x) x x x x
#define ROUND                                                                                                          \
  mix_into(&state[0], &state[1], box);                                                                                 \
  mix_into(&state[1], &state[2], box);                                                                                 \
  mix_into(&state[2], &state[0], box);

kernel void scramble(global uint *words) {
  uint id = get_global_id(0), state[3] = {id, 1, 2};
  FOUR(FOUR(FOUR(FOUR(ROUND))))
  words[id] = state[id % 3];
}
