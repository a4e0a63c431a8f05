// A script is compiled for Arm, and must compute the same when it is retargeted to x86. This file is the app, which
// spells out Arm's layout.
//
// RUN: %metadata pick=35 flip=35 turn=35 rotate=35 ends=35 variable=rows variable=pixels variable=blank > %t.meta
// DEFINE: %{arm} = armv7-none-linux-gnueabi -mfloat-abi=softfp
// DEFINE: %{level} = -O2
// DEFINE: %{script} = clang --target=%{arm} %{level} -S -emit-llvm %S/Inputs/structs.c -o - | \
// DEFINE:   sed -E 's/"target-(cpu|features)"="[^"]*"//g' | %metadata - %t.meta > %t.ll
// DEFINE: %{i686} = --target=i686-linux-gnu -msse2 -w
// DEFINE: %{run} = clang %{i686} -nostdlib -static -fuse-ld=lld -fno-builtin %S/../elements/Inputs/bare.c %s %t.o -o %t && qemu-i386 %t
//
// RUN: %{script}
// RUN: %clang %{i686} -O2 -c %t.ll -o %t.o && %{run}
// RUN: %opt -mtriple=i686-linux-gnu -passes='kerf-cpu,default<O2>' %t.ll -o %t.bc && clang %{i686} -c %t.bc -o %t.o && %{run}
// RUN: echo | %metadata - variable=unused > %t.first.ll
// RUN: %clang %{i686} -O2 -mllvm -kerf-source=%t.ll -c %t.first.ll -o %t.o && %{run}
// REDEFINE: %{level} = -O0 -g
// RUN: %{script}
// RUN: %clang %{i686} -O0 -c %t.ll -o %t.o && %{run}
// RUN: %clang %{i686} -O2 -c %t.ll -o %t.o && %{run}
//
// REDEFINE: %{arm} = aarch64-none-linux-gnueabi
// RUN: %{script}
// RUN: %clang --target=x86_64-linux-gnu -w -O2 -c %t.ll -o %t.o
// RUN: clang --target=x86_64-linux-gnu %s %t.o -o %t && %t

#include "Inputs/info.h"

int puts(const char *);

typedef struct {
  int key, gap;
  long long value;
} row;

typedef struct {
  char tag, gap[7];
  row rows[5];
  double weight;
  short last, tail[3];
} page;

// 32-bit Arm aligns a float4 to 8 bytes, and AArch64 to 16.
typedef struct {
  _Alignas(2 * sizeof(void *)) int id;
  _Alignas(2 * sizeof(void *)) float colour[4];
} pixel;

extern row *rows;
extern pixel *pixels;
extern page blank;

#define FOR_EACH(kernel, to, from)                                                                                     \
  extern void loop_##kernel(info *, unsigned, unsigned, unsigned) __asm__(#kernel ".expand");                          \
  loop_##kernel(&(info){{from}, {sizeof *from}, 1, {to}}, 0, 2, sizeof *to)

#define CHECK(condition) failures += (condition) ? 0 : (puts(#condition), 1)

int main(void) {
  int failures = 0;

  row table[3] = {{1, -1, 1000}, {2, -1, 2000}, {3, -1, 3000}};
  pixel picture[3] = {{0, {1, 100, 2, 3}}, {0, {1, 200, 2, 3}}, {0, {1, 300, 2, 3}}};
  int places[2] = {2, 1}, picked[2];
  rows = table, pixels = picture;
  FOR_EACH(pick, picked, places);
  CHECK(picked[0] == 3000 + 0 + 5 + 9 + 300 && picked[1] == 2000 + 5 + 5 + 9 + 200);

  row flipped[2];
  FOR_EACH(flip, flipped, table);
  CHECK(flipped[0].key == 1000 && flipped[0].value == 1 && flipped[1].key == 2000 && flipped[1].value == 2);

  page pages[2] = {{.tag = 1, .last = 10}, {.tag = 2, .rows[3].value = 30, .weight = 0.5, .last = 20}}, turned[2];
  FOR_EACH(turn, turned, pages);
  CHECK(turned[0].last == 110 && turned[0].rows[3].value == 0);
  CHECK(turned[1].last == 20 && turned[1].rows[3].value == 130 && turned[1].weight == 0.5);
  CHECK(blank.last == 20 && blank.rows[3].value == 130);

  unsigned char triples[2][3] = {{1, 2, 3}, {4, 5, 6}}, rotated[3][3] = {0};
  FOR_EACH(rotate, rotated, triples);
  CHECK(rotated[0][2] == 1 && rotated[1][0] == 5 && rotated[1][2] == 4 && rotated[2][0] == 0);

  short tens[2][5] = {{1, 2, 3, 4, 5}, {60, 70, 80, 90, 100}};
  int sums[2];
  FOR_EACH(ends, sums, tens);
  CHECK(sums[0] == 6 && sums[1] == 160);
  return failures;
}
