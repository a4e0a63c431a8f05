// A bad range stops the compiler or the launch with a message, in C and in C++.
// RUN: not %clang -DCOUNT -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: not %clang -DCOUNT -fsyntax-only -x c++ %s 2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT: error: {{.*}}kerf: '6' is not a range; make one with kerf_1d

// RUN: %clang -O2 %s -o %t
// RUN: not --crash %t negative 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// NEGATIVE: kerf: cannot launch 'twice': a size of the range is negative
// RUN: not --crash %t uncountable 2>&1 | FileCheck %s --check-prefix=UNCOUNTABLE
// UNCOUNTABLE: kerf: cannot launch 'twice': the range has too many elements to count
// RUN: not --crash %t coordinate 2>&1 | FileCheck %s --check-prefix=COORDINATE
// COORDINATE: kerf: cannot launch 'column': it takes a coordinate that would not fit in 32 bits
// RUN: not --crash %t pitch 2>&1 | FileCheck %s --check-prefix=PITCH
// PITCH: kerf: cannot launch 'twice': the output's rows overlap; a pitch counts bytes

// An input's rows may overlap, and the pitch of a single row or of an empty range does not matter.
// RUN: %t windows | FileCheck %s --check-prefix=WINDOWS
// WINDOWS: 2 4 6 4 6 8

#include <kerf.h>
#include <string.h>

static int twice(int v) { return 2 * v; }
static int column(uint32_t x) { return (int)x; }
KERF_KERNEL(int, twice, int);
KERF_KERNEL(int, column, KERF_X);

static kerf_range with_pitches(kerf_range range, size_t out, size_t in) {
  range.out.row = out;
  range.in[0].row = in;
  return range;
}

int main(int argc, char **argv) {
  int in[] = {1, 2, 3, 4, 5, 6}, out[6];
  const size_t large = (size_t)1 << 32;
#ifdef COUNT
  kerf_map(twice, 6, out, in);
#endif
  if (!strcmp(argv[1], "negative"))
    kerf_map(twice, kerf_1d(-argc), out, in);
  if (!strcmp(argv[1], "uncountable"))
    kerf_map(twice, kerf_2d(large, large), out, in);
  if (!strcmp(argv[1], "coordinate"))
    kerf_map(column, kerf_1d(large), out);
  if (!strcmp(argv[1], "pitch"))
    kerf_map(twice, with_pitches(kerf_2d(3, 2), 3, 0), out, in);

  kerf_map(twice, with_pitches(kerf_1d(3), 1, 0), out, in);
  kerf_map(twice, with_pitches(kerf_3d(3, 2, 0), 1, 0), out, in);
  kerf_map(twice, with_pitches(kerf_2d(3, 2), 0, sizeof *in), out, in);
  printf("%d %d %d %d %d %d\n", out[0], out[1], out[2], out[3], out[4], out[5]);
}
