// Runs a grid kernel on the host, with its work-groups and work-items in a chosen order. A kernel with barriers gets a
// stack for each work-item, and each runs until its next barrier.
#include <stdint.h>
#include <stdlib.h>
#include <ucontext.h>

enum Order { FORWARD, BACKWARD, SHUFFLED };
enum { MAX_GROUP = 64, MAX_GROUPS = 1024, STACK = 1 << 16 };

typedef uintptr_t Word;
typedef void Kernel(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

static Kernel *kernel;
static const Word *arguments;
static unsigned size[2], count[2], group[2], item[2];
static ucontext_t scheduler, items[MAX_GROUP], *current;
static unsigned finished;

#define OPENCL(symbol, value)                                                                                          \
  size_t symbol(unsigned d) { return value; }
OPENCL(_Z12get_local_idj, item[d])
OPENCL(_Z12get_group_idj, group[d])
OPENCL(_Z14get_local_sizej, size[d])
OPENCL(_Z14get_num_groupsj, count[d])
OPENCL(_Z13get_global_idj, group[d] * size[d] + item[d])
OPENCL(_Z15get_global_sizej, count[d] * size[d])

#define REGISTER(name, values)                                                                                         \
  unsigned sreg_##name##_x(void) { return values[0]; }                                                                 \
  unsigned sreg_##name##_y(void) { return values[1]; }
REGISTER(tid, item)
REGISTER(ctaid, group)
REGISTER(ntid, size)
REGISTER(nctaid, count)

void _Z7barrierj(unsigned flags) {
  (void)flags;
  swapcontext(current, &scheduler);
}

unsigned _Z10atomic_addPU3AS1Vjj(unsigned *address, unsigned value) { return (*address += value) - value; }

static void run_item(void) {
  const Word *a = arguments;
  kernel(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13], a[14], a[15]);
  ++finished;
}

static void arrange(unsigned *numbers, unsigned length, enum Order order) {
  for (unsigned i = 0; i < length; ++i) {
    unsigned other = order == SHUFFLED ? (unsigned)rand() % (i + 1) : i;
    numbers[i] = numbers[other];
    numbers[other] = order == BACKWARD ? length - 1 - i : i;
  }
}

static void start_items(unsigned volume) {
  static char stacks[MAX_GROUP][STACK];
  for (unsigned i = 0; i < volume; ++i) {
    getcontext(&items[i]);
    items[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = STACK};
    items[i].uc_link = &scheduler;
    makecontext(&items[i], run_item, 0);
  }
}

// Returns whether all work-items met the same number of barriers.
static int run_group(enum Order order, int has_barriers) {
  unsigned volume = size[0] * size[1], turns[MAX_GROUP];
  if (has_barriers)
    start_items(volume);
  for (finished = 0; finished == 0;) {
    arrange(turns, volume, order);
    for (unsigned i = 0; i < volume; ++i) {
      item[0] = turns[i] % size[0], item[1] = turns[i] / size[0];
      if (has_barriers)
        swapcontext(&scheduler, current = &items[turns[i]]);
      else
        run_item();
    }
  }
  return finished == volume;
}

// `shape` is the group size in x and y, then the number of groups.
int launch(Kernel *function, const Word *words, const unsigned *shape, enum Order order, int has_barriers) {
  kernel = function, arguments = words;
  size[0] = shape[0], size[1] = shape[1], count[0] = shape[2], count[1] = shape[3];
  unsigned turns[MAX_GROUPS];
  arrange(turns, count[0] * count[1], order);
  for (unsigned i = 0; i < count[0] * count[1]; ++i) {
    group[0] = turns[i] % count[0], group[1] = turns[i] / count[0];
    if (!run_group(order, has_barriers))
      return 0;
  }
  return 1;
}
