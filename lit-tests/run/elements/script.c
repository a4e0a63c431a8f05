// Drives the .expand functions as RenderScript's runtime would, on each ABI, and compares them with a plain loop over
// the same kernels: at many lengths, from x1 > 0, misaligned, in place and overlapping.
//
// RUN: %metadata @%S/Inputs/kernels.list > %t.meta
// DEFINE: %{target} =
// DEFINE: %{level} = -O2
// DEFINE: %{passes} = kerf-fuse<name=scaled_ends;kernels=scale+ends>,kerf-cpu<stream-bytes=1024>,kerf-internalize
// DEFINE: %{plans} = -kerf-merge=placed:0,2.0,1 -kerf-merge=swizzles:0,4.0,4 -kerf-merge=reverses:0,5.0,5 \
// DEFINE:   -kerf-merge=inverts:0,6.0,6 -kerf-merge=turns:0,7.0,7 -kerf-merge=shifts:0,10.0,10
// DEFINE: %{flags} = %{target} %{level} -ffp-contract=off -fwrapv -I %S/Inputs
// DEFINE: %{build} = clang %{flags} -Dhistory=script_history -S -emit-llvm %S/Inputs/kernels.c -o - | %metadata - %t.meta | \
// DEFINE:   %opt -passes='%{passes}' %{plans} -o %t.bc && clang %{flags} %t.bc %s -o %t
// DEFINE: %{bare} = -nostdlib -static -fuse-ld=lld -fno-builtin %S/Inputs/bare.c
//
// RUN: %{build} && %t
// REDEFINE: %{level} = -O0 -fno-discard-value-names
// RUN: %{build} && %t
// REDEFINE: %{level} = -O2
// REDEFINE: %{target} = --target=aarch64-none-linux-gnueabi
// RUN: %{build} %{bare} && qemu-aarch64 %t
// REDEFINE: %{target} = --target=armv7-none-linux-gnueabi -mcpu=cortex-a15 -mfloat-abi=softfp
// RUN: %{build} %{bare} && qemu-arm %t

#include <stddef.h>

// The reference is a second copy of the kernels, which kerf never sees. The script exports these three.
#define start reference_start
#define join reference_join
#define join_bins reference_join_bins
#include "kernels.c"

#include "../scripts/Inputs/info.h"

int puts(const char *);

enum { ROOM = 3 << 13, OTHER = ROOM - 1024, X1 = 5, Y = 2, Z = 3 };
static const unsigned lengths[] = {0, 1, 2, 7, 31, 32, 33, 64, 65, 191, 200};
static _Alignas(64) char actual[2 * ROOM], expected[2 * ROOM];
static int failures;

static void compare(const char *name, const void *a, const void *b, size_t size) {
  for (size_t i = 0; i < size; ++i)
    if (((const char *)a)[i] != ((const char *)b)[i]) {
      puts(name), ++failures;
      return;
    }
}

// Small whole numbers as floats, which add exactly in any order; and not too regular when read as anything else.
static void fill(void) {
  unsigned state = 1;
  for (size_t i = 0; i < 2 * ROOM / sizeof(float); ++i) {
    state = state * 1664525 + 1013904223;
    ((float *)actual)[i] = (int)(state >> 22) - 512;
  }
  __builtin_memcpy(expected, actual, sizeof actual);
}

#define GET(type, base, i)                                                                                             \
  ({                                                                                                                   \
    type value;                                                                                                        \
    __builtin_memcpy(&value, expected + (base) + (i) * sizeof value, sizeof value);                                    \
    value;                                                                                                             \
  })
#define EACH_LENGTH for (unsigned at = 0, n; at < sizeof lengths / sizeof *lengths && (n = lengths[at], 1); ++at)

// `bytes` of each output element are compared; the rest is padding. The output lies apart, misaligned, in place, and
// one element either side of in place.
#define MAP(name, In, Out, bytes, ...)                                                                                 \
  static void test_##name(void) {                                                                                      \
    extern void loop_##name(info *, unsigned, unsigned, unsigned) __asm__(#name ".expand");                            \
    const size_t in = 256, misaligned = ROOM + __alignof__(Out),                                                       \
                 outs[] = {ROOM, misaligned, in, in + sizeof(Out), in - sizeof(Out)};                                  \
    for (int layout = 0; layout < 5; ++layout)                                                                         \
      EACH_LENGTH {                                                                                                    \
        fill();                                                                                                        \
        size_t out = outs[layout];                                                                                     \
        info p = {{actual + in, actual + OTHER}, {sizeof(In)}, 0, {actual + out}, .size = {4096},                      \
                  .position = {0, Y, Z}};                                                                              \
        loop_##name(&p, X1, X1 + n, sizeof(Out));                                                                      \
        loop_##name(&p, X1 + n, X1, sizeof(Out));                                                                      \
        for (unsigned i = 0, x = X1; i < n; ++i, ++x) {                                                                \
          In v = GET(In, in, i);                                                                                       \
          Out result = __VA_ARGS__;                                                                                    \
          size_t to = out + i * sizeof(Out);                                                                           \
          __builtin_memcpy(expected + to, &result, bytes);                                                             \
          __builtin_memcpy(expected + to + bytes, actual + to + bytes, sizeof(Out) - bytes);                           \
        }                                                                                                              \
        compare(#name, actual, expected, sizeof actual);                                                               \
      }                                                                                                                \
  }

MAP(scale, float, float, 4, scale(v))
MAP(placed, float, float, 4, scale(place(v, GET(short, OTHER, i), x, Y, Z)))
MAP(swizzles, uchar4, uchar4, 4, swizzle(swizzle(v)))
MAP(reverses, float3, float3, 12, reverse(reverse(v)))
MAP(inverts, rgb, rgb, 3, invert(invert(v)))
MAP(turns, point, point, 12, turn(turn(v)))
MAP(widen, short, double, 8, widen(v))
MAP(pick, int, int, 4, pick(v))
MAP(shifts, big, big, 80, shift(shift(v)))

// The accumulator already holds an element, which the loop must keep.
#define REDUCE(name, Data, bytes, In, first, ...)                                                                      \
  static void test_##name(void) {                                                                                      \
    extern void loop_##name(info *, unsigned, unsigned, Data *) __asm__(#name ".expand");                              \
    fill();                                                                                                            \
    for (size_t in = 0; in <= 4; in += 4)                                                                              \
      for (unsigned n = 0; n < 600; n += 1 + n / 8) {                                                                  \
        Data ours = first, theirs = first;                                                                             \
        info p = {{actual + in}, {sizeof(In)}};                                                                        \
        loop_##name(&p, X1, X1 + n, &ours);                                                                            \
        for (unsigned i = 0, x = X1; i < n; ++i, ++x) {                                                                \
          In v = GET(In, in, i);                                                                                       \
          __VA_ARGS__;                                                                                                 \
        }                                                                                                              \
        compare(#name, &ours, &theirs, bytes);                                                                         \
        compare(#name " changed its input", actual, expected, sizeof actual);                                          \
      }                                                                                                                \
  }

REDUCE(add, float, 4, float, 42, add(&theirs, v))
REDUCE(move, point, 12, point, ((point){1, 2, 3}), move(&theirs, v))
REDUCE(grow, big, 80, big, ((big){{1, 2}}), grow(&theirs, v))
REDUCE(track, extremes, 17, float, ((extremes){-400, -400, 0, 0, 1}), track(&theirs, v, x))
REDUCE(scaled_ends, extremes, 17, float, ((extremes){9, 9, 0, 0, 1}), track(&theirs, scale(v), x))
REDUCE(count, bins, 256, short, ((bins){{7}}), count(&theirs, v))

// The output is a global that the kernel reads, so each element sees the one before.
static void test_output_read_as_a_global(void) {
  extern void loop_echo(info *, unsigned, unsigned, unsigned) __asm__("echo.expand");
  extern float script_history[HISTORY];
  fill();
  info p = {{actual}, {0}, 0, {script_history}};
  loop_echo(&p, 0, HISTORY, 0);
  for (unsigned x = 0; x < HISTORY; ++x)
    history[x] = echo(GET(float, 0, x), x);
  compare("echo", script_history, history, sizeof history);
}

static void test_old_style(void) {
  extern void loop_old(info *, unsigned, unsigned, unsigned) __asm__("old.expand");
  const int user = 1000;
  fill();
  info p = {{actual}, {6}, 0, {actual + ROOM}, .user = &user};
  loop_old(&p, X1, X1 + 50, 12);
  for (unsigned i = 0; i < 50; ++i)
    old((short *)(expected + 6 * i), (int *)(expected + ROOM + 12 * i), &user, X1 + i);
  compare("old", actual, expected, sizeof actual);
}

static void test_simple_reduction(void) {
  extern void loop_minus(const int *, int *, unsigned) __asm__("minus.expand");
  const int in[] = {100, 1, 2, 3}, wanted[] = {-1, 100, 99, 97, 94};
  for (unsigned n = 0; n <= 4; ++n) {
    int out = -1;
    loop_minus(in, &out, n);
    compare("minus", &out, &wanted[n], sizeof out);
  }
}

int main(void) {
  test_scale(), test_placed(), test_swizzles(), test_reverses(), test_inverts(), test_turns(), test_widen();
  test_pick(), test_shifts(), test_add(), test_move(), test_grow(), test_track(), test_scaled_ends(), test_count();
  test_output_read_as_a_global(), test_old_style(), test_simple_reduction();
  return failures != 0;
}
