// Runs a kernel on one host thread, a group at a time. Each work-item is a coroutine that runs until its next barrier.
#include "scheduler.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { MAX_VOLUME = 1024, NARROWEST_WARP = 32, STACK_BYTES = 2 << 20 };
typedef enum { FORWARD, BACKWARD, SHUFFLED } Order;
typedef enum { AT_BARRIER, AT_EXCHANGE, FINISHED } Stop;

#define EIGHT(x) x, x, x, x, x, x, x, x
#define EIGHT_FROM(a) (a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5], (a)[6], (a)[7]

// The caller cleans up, so a kernel with fewer parameters ignores the rest.
typedef void Kernel(EIGHT(uint64_t), EIGHT(uint64_t), EIGHT(uint64_t), EIGHT(uint64_t));

WorkItem emulated;

static const char *name;
static Kernel *kernel;
static const uint64_t *arguments;
static ucontext_t scheduler, coroutines[MAX_VOLUME];
static bool in_coroutine;
static Stop last_stop;
static uint32_t rounds, offered[2][MAX_VOLUME];

static void require(bool condition, const char *otherwise) {
  if (!condition) {
    fprintf(stderr, "emulating '%s': %s\n", name, otherwise);
    exit(1);
  }
}

static void require_convergence(bool holds) { require(holds, "a group diverges at a barrier or a shuffle"); }

static void stop(Stop why) {
  require_convergence(in_coroutine);
  last_stop = why;
  swapcontext(&coroutines[emulated.position], &scheduler);
}

void emulator_barrier(void) { stop(AT_BARRIER); }

// Rounds take turns between two arrays, since one work-item offers its next word before another has read the last.
uint32_t emulator_exchange(uint32_t word, uint32_t partner) {
  uint32_t *words = offered[rounds % 2];
  words[emulated.position] = word;
  stop(AT_EXCHANGE);
  return words[partner];
}

static void call_kernel(void) {
  kernel(EIGHT_FROM(arguments), EIGHT_FROM(arguments + 8), EIGHT_FROM(arguments + 16), EIGHT_FROM(arguments + 24));
}

static void run_coroutine(void) {
  call_kernel();
  stop(FINISHED);
}

static void split(uint32_t position, const uint32_t extent[3], uint32_t point[3]) {
  for (int d = 0; d < 3; ++d) {
    point[d] = position % extent[d];
    position /= extent[d];
  }
}

static void switch_to(uint32_t position) {
  emulated.position = position;
  split(position, emulated.size, emulated.local);
  if (emulator_switched)
    emulator_switched();
}

static Stop resume(uint32_t position) {
  switch_to(position);
  in_coroutine = true;
  swapcontext(&scheduler, &coroutines[position]);
  in_coroutine = false;
  return last_stop;
}

static Stop start(uint32_t position) {
  static void *stacks[MAX_VOLUME];
  if (!stacks[position])
    stacks[position] = malloc(STACK_BYTES);
  getcontext(&coroutines[position]);
  coroutines[position].uc_stack = (stack_t){.ss_sp = stacks[position], .ss_size = STACK_BYTES};
  makecontext(&coroutines[position], run_coroutine, 0);
  return resume(position);
}

// Fills `turns` with the numbers below `count`.
static void arrange(uint32_t *turns, uint32_t count, Order order) {
  for (uint32_t i = 0; i < count; ++i) {
    uint32_t other = order == SHUFFLED ? (uint32_t)rand() % (i + 1) : i;
    turns[i] = turns[other];
    turns[other] = order == BACKWARD ? count - 1 - i : i;
  }
}

// Each round takes every work-item to its next stop. That must be of one kind in a warp, and a barrier for all or none.
static void run_group(Order order) {
  uint32_t turns[MAX_VOLUME];
  bool has_finished[MAX_VOLUME / NARROWEST_WARP] = {false};
  for (bool is_first = true, is_running = true; is_running; is_first = false, ++rounds) {
    arrange(turns, emulated.volume, order);
    unsigned stops[MAX_VOLUME / NARROWEST_WARP] = {0}, all = 0;
    for (uint32_t i = 0; i < emulated.volume; ++i) {
      uint32_t position = turns[i], warp = position / NARROWEST_WARP;
      Stop found = FINISHED;
      if (is_first && stops[warp] == 1 << FINISHED) { // Then none may wait, and a plain call is much faster.
        switch_to(position);
        call_kernel();
      } else if (!has_finished[warp]) {
        found = is_first ? start(position) : resume(position);
      }
      stops[warp] |= 1 << found, all |= 1 << found;
      require_convergence(stops[warp] == 1u << found && (all == 1 << AT_BARRIER || !(all & 1 << AT_BARRIER)));
    }
    for (uint32_t warp = 0; warp * NARROWEST_WARP < emulated.volume; ++warp)
      has_finished[warp] = stops[warp] == 1 << FINISHED;
    is_running = all != 1 << FINISHED;
  }
}

static void enter_group(uint32_t position) {
  split(position, emulated.groups, emulated.group);
  emulated.volume = 1;
  for (int d = 0; d < 3; ++d) {
    uint64_t full = emulated.range.group_size[d], left = emulated.range.global_size[d] - emulated.group[d] * full;
    emulated.size[d] = left < full ? left : full;
    emulated.volume *= emulated.size[d];
  }
  require(emulated.volume <= MAX_VOLUME, "the group is too large");
}

void emulator_launch(const char *kernel_name, Kernel *entry, const uint64_t words[32], const Range *range,
                     Order order) {
  name = kernel_name;
  kernel = entry;
  arguments = words;
  emulated.range = *range;
  uint32_t count = 1;
  for (int d = 0; d < 3; ++d) {
    emulated.groups[d] = (range->global_size[d] + range->group_size[d] - 1) / range->group_size[d];
    count *= emulated.groups[d];
  }
  uint32_t *turns = calloc(count, sizeof *turns);
  arrange(turns, count, order);
  for (uint32_t i = 0; i < count; ++i) {
    enter_group(turns[i]);
    run_group(order);
  }
  free(turns);
}

// kerf leaves OpenCL's `barrier` to the device's library, so every device has it.
__attribute__((overloadable)) void barrier(uint32_t flags) { emulator_barrier(); }
