// Runs a GPU kernel on the host: one block after another, with a coroutine for each thread.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { THREADS = 256, STACK_BYTES = 64 << 10 };
enum wait { AT_BARRIER, AT_EXCHANGE, FINISHED };

#define EIGHT_(x) x, x, x, x, x, x, x, x
#define EIGHT_FROM_(a) (a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5], (a)[6], (a)[7]

// The caller cleans up, so a kernel with fewer parameters ignores the rest.
typedef void kernel_type(EIGHT_(uint64_t), EIGHT_(uint64_t), EIGHT_(uint64_t), EIGHT_(uint64_t));

static kernel_type *kernel;
static const uint64_t *arguments;
static uint32_t thread, block, blocks, exchanges, offered[2][THREADS];
static enum wait waiting;
static ucontext_t scheduler, contexts[THREADS];
static char stacks[THREADS][STACK_BYTES];

static void wait_for_others(enum wait why) {
  waiting = why;
  swapcontext(&contexts[thread], &scheduler);
}

static void run_thread(void) {
  kernel(EIGHT_FROM_(arguments), EIGHT_FROM_(arguments + 8), EIGHT_FROM_(arguments + 16), EIGHT_FROM_(arguments + 24));
  wait_for_others(FINISHED);
}

// Each round takes every thread to its next meeting point, which must be of one kind for all.
static void run_block(int backwards) {
  for (int i = 0; i < THREADS; ++i) {
    getcontext(&contexts[i]);
    contexts[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = STACK_BYTES};
    makecontext(&contexts[i], run_thread, 0);
  }
  enum wait common;
  do {
    for (int i = 0; i < THREADS; ++i) {
      thread = backwards ? THREADS - 1 - i : i;
      swapcontext(&scheduler, &contexts[thread]);
      if (i > 0 && waiting != common) {
        fputs("the threads of a block diverge at a barrier or a shuffle\n", stderr);
        abort();
      }
      common = waiting;
    }
    exchanges += common == AT_EXCHANGE;
  } while (common != FINISHED);
}

void launch(kernel_type *entry, uint32_t grid, const uint64_t values[32], int backwards) {
  kernel = entry, arguments = values, blocks = grid;
  for (uint32_t i = 0; i < grid; ++i) {
    block = backwards ? grid - 1 - i : i;
    run_block(backwards);
  }
}

static uint32_t exchange(uint32_t word, uint32_t partner) {
  uint32_t *round = offered[exchanges % 2];
  round[thread] = word;
  wait_for_others(AT_EXCHANGE);
  return round[partner];
}

uint32_t nvvm_read_ptx_sreg_tid_x(void) { return thread; }
uint32_t nvvm_read_ptx_sreg_ctaid_x(void) { return block; }
uint32_t nvvm_read_ptx_sreg_nctaid_x(void) { return blocks; }
void nvvm_barrier0(void) { wait_for_others(AT_BARRIER); }
void nvvm_barrier_cta_sync_aligned_all(uint32_t id) { wait_for_others(AT_BARRIER); }
void nvvm_membar_gl(void) {}
uint32_t nvvm_shfl_sync_bfly_i32(uint32_t mask, uint32_t word, uint32_t bits, uint32_t last) {
  return exchange(word, thread ^ (bits & last));
}

uint32_t amdgcn_workitem_id_x(void) { return thread; }
uint32_t amdgcn_workgroup_id_x(void) { return block; }
const void *amdgcn_implicitarg_ptr(void) { return &blocks; }
void amdgcn_s_barrier(void) { wait_for_others(AT_BARRIER); }
uint32_t amdgcn_ds_bpermute(uint32_t address, uint32_t word) {
  return exchange(word, thread / 64 * 64 + address / 4 % 64);
}
