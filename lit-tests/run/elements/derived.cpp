// Reductions with no combiner, as people write them, against the plain loop. Only the last may run in order.
// DEFINE: %{level} = -O0
// DEFINE: %{run} = %clang --driver-mode=g++ -std=c++20 -fopenmp %{level} -Rpass-missed=kerf %s -o %t 2> %t.remarks && \
// DEFINE:   env OMP_NUM_THREADS=3 %t | FileCheck %s && grep 'in order on' %t.remarks | FileCheck %s --check-prefix=ORDER
// RUN: %{run}
// REDEFINE: %{level} = -O2 -g -march=native
// RUN: %{run}
// ORDER-NOT: in order
// ORDER:     'checksum' runs in order
// ORDER-NOT: in order

#include <kerf.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstring>
#include <vector>

enum { N = 200'000 };

// Runs the reduction over a few lengths, and returns the result for the longest. No data here has padding.
#define SAME(name, function, in, ...)                                                                                  \
  [&] {                                                                                                                \
    name##_kerf_data found;                                                                                            \
    for (uint32_t count : {0, 1, 70, 1000, int(N)}) {                                                                  \
      name##_kerf_data expected{};                                                                                     \
      for (uint32_t x = 0; x < count; ++x)                                                                             \
        function(&expected, in[x] __VA_OPT__(, ) __VA_ARGS__);                                                         \
      kerf_reduce(name, kerf_1d(count), &found, in.data());                                                            \
      if (std::memcmp(&found, &expected, sizeof found))                                                                \
        printf("WRONG: %s of %u\n", #name, count);                                                                     \
    }                                                                                                                  \
    return found;                                                                                                      \
  }()

void count_bright(int *n, int v) { *n += v > 200; }
KERF_REDUCTION(int, bright, KERF_ACCUMULATOR(count_bright, int));

void add_exp(float *sum, float v) { *sum += expf(v); }
KERF_REDUCTION(float, denominator, KERF_ACCUMULATOR(add_exp, float));

// Neither start is an identity.
struct Balance {
  long total = 1000;
  unsigned long factor = 3;
};
void book(Balance *b, int v) { b->total -= v, b->factor *= v | 1; }
KERF_REDUCTION(Balance, balance, KERF_ACCUMULATOR(book, int));

// The running sum stays small, though every second element alone would overflow.
void add_swing(int *sum, int v, uint32_t x) { *sum += x % 2 ? -2'000'000'000 : 2'000'000'000; }
KERF_REDUCTION(int, swing, KERF_ACCUMULATOR(add_swing, int, KERF_X));
struct Gain {
  float value = 1;
};
void amplify(Gain *g, int v, uint32_t x) { g->value *= x % 2 ? 0.5f : 2; }
KERF_REDUCTION(Gain, gain, KERF_ACCUMULATOR(amplify, int, KERF_X));

struct Range {
  float low = 1e30f, high = -1e30f;
};
void widen(Range *r, float v) { r->low = std::min(r->low, v), r->high = std::max(r->high, v); }
KERF_REDUCTION(Range, range, KERF_ACCUMULATOR(widen, float));

// A NaN makes this form forget all that came before.
void keep_larger(float *most, float v) { *most = *most > v ? *most : v; }
KERF_REDUCTION(float, since_nan, KERF_ACCUMULATOR(keep_larger, float));

struct Player {
  int score, id;
  char name[12];
};
void keep_best(Player *best, Player p) {
  if (p.score > best->score)
    *best = p;
}
KERF_REDUCTION(Player, winner, KERF_ACCUMULATOR(keep_best, Player));

struct Pixel {
  uint8_t r, g, b, a;
};
void brightest_channel(int *most, Pixel p) { *most = std::max({*most, int(p.r), int(p.g), int(p.b)}); }
KERF_REDUCTION(int, channel, KERF_ACCUMULATOR(brightest_channel, Pixel));

struct Channels {
  std::array<unsigned, 256> bins[3];
};
void count_channels(Channels *h, Pixel p) { ++h->bins[0][p.r], ++h->bins[1][p.g], ++h->bins[2][p.b]; }
KERF_REDUCTION(Channels, channels, KERF_ACCUMULATOR(count_channels, Pixel));

// Only the lengths of the arrays say where a label can land.
struct Clusters {
  double sum[10];
  int count[10], best[10], best_at[10];
};
void assign(Clusters *c, Player p, uint32_t x) {
  assert(p.id >= 0);
  int label = p.name[0];
  c->sum[label] += p.score, c->count[label]++;
  if (p.score > c->best[label])
    c->best[label] = p.score, c->best_at[label] = x;
}
KERF_REDUCTION(Clusters, clusters, KERF_ACCUMULATOR(assign, Player, KERF_X));

// The data carries its own settings.
struct Binned {
  float low = -1, scale = 4;
  int bins[8] = {};
};
void bin(Binned *h, float v) { h->bins[std::clamp(int((v - h->low) * h->scale), 0, 7)]++; }
KERF_REDUCTION(Binned, binned, KERF_ACCUMULATOR(bin, float));

typedef std::complex<double> Complex;
void add_phasor(Complex *sum, Pixel p) { *sum += Complex(p.r, -p.g); }
KERF_REDUCTION(Complex, phasor, KERF_ACCUMULATOR(add_phasor, Pixel));

struct Pair {
  int low, high;
};
Pair operator+(Pair a, Pair b) { return {a.low + b.low, a.high + b.high}; }
void add_halves(Pair *sum, int v) { *sum = *sum + Pair{v & 15, v >> 4}; }
KERF_REDUCTION(Pair, halves, KERF_ACCUMULATOR(add_halves, int));

struct Duration {
  long ticks;
  bool operator<(const Duration &other) const { return ticks < other.ticks; }
};
void keep_longest(Duration *longest, int v) { *longest = std::max(*longest, Duration{v * 100'000'000L}); }
KERF_REDUCTION(Duration, longest, KERF_ACCUMULATOR(keep_longest, int));

void count_parity(Pair *counts, int v) { ++(v % 3 ? counts->low : counts->high); }
KERF_REDUCTION(Pair, parities, KERF_ACCUMULATOR(count_parity, int));

// The index leaves its row, as it does in much real code.
struct Grid {
  int cells[4][4];
};
void count_cell(Grid *grid, int v) { grid->cells[0][v % 16]++; }
KERF_REDUCTION(Grid, grid, KERF_ACCUMULATOR(count_cell, int));

// Nothing says that the pointer stays among the sums. The tag has the bits of a signalling NaN.
struct Tagged {
  float sums[4] = {};
  unsigned tag = 0x7f800001;
};
void add_tagged(Tagged *t, Player p) {
  float *sums = t->sums;
  sums[p.name[1]] += 1;
}
KERF_REDUCTION(Tagged, tagged, KERF_ACCUMULATOR(add_tagged, Player));

void mix(unsigned *hash, int v) { *hash = *hash * 31 + v; }
KERF_REDUCTION(unsigned, checksum, KERF_ACCUMULATOR(mix, int));

int main() {
  std::vector<int> ints(N);
  std::vector<float> floats(N);
  std::vector<Pixel> pixels(N);
  std::vector<Player> players(N);
  for (int i = 0; i < N; ++i) {
    ints[i] = i % 256, floats[i] = i % 10 * -0.1f;
    pixels[i] = {uint8_t(i % 199), uint8_t(i % 211), uint8_t(i % 223), 255};
    players[i] = {i * 7 % 1000, i, {char(i % 10)}};
  }
  int n;
  float sum;
  kerf_reduce(bright, kerf_1d(1000), &n, ints.data());
  kerf_reduce(denominator, kerf_1d(N), &sum, floats.data());
  printf("%d bright, sum %.3g\n", n, sum);
  // CHECK-NOT: WRONG
  // CHECK: 196 bright, sum 1.33e+05
  printf("balance %ld\n", SAME(balance, book, ints).total);
  // CHECK-NEXT: balance -25492856
  printf("swing %d, gain %g\n", SAME(swing, add_swing, ints, x), SAME(gain, amplify, ints, x).value);
  // CHECK-NEXT: swing 0, gain 1
  printf("low %g\n", SAME(range, widen, floats).low);
  // CHECK-NEXT: low -0.9
  printf("winner %d\n", SAME(winner, keep_best, players).id);
  // CHECK-NEXT: winner 857
  printf("channel %d\n", SAME(channel, brightest_channel, pixels));
  // CHECK-NEXT: channel 222
  SAME(channels, count_channels, pixels), SAME(clusters, assign, players, x), SAME(binned, bin, floats);
  SAME(phasor, add_phasor, pixels), SAME(halves, add_halves, ints), SAME(checksum, mix, ints);
  SAME(longest, keep_longest, ints), SAME(parities, count_parity, ints), SAME(tagged, add_tagged, players);
  Grid cells;
  kerf_reduce(grid, kerf_1d(N), &cells, ints.data());
  printf("last cell %d\n", cells.cells[3][3]);
  // CHECK-NEXT: last cell 12500
  floats[5] = 9, floats[40] = floats[N - 100] = NAN, floats[N - 101] = 8, floats[N - 50] = 2;
  printf("since the NaN %g\n", SAME(since_nan, keep_larger, floats));
  // CHECK-NEXT: since the NaN 2
}
