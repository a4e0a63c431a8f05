// One script, compiled three times with a different NUMBER. Every name in it is thus in all three.
#define RUNTIME __attribute__((overloadable))

typedef struct rs_allocation {
  int *data;
} rs_allocation;

struct rs_script_call;

void RUNTIME rsClearObject(rs_allocation *);
int RUNTIME rsGetElementAt_int(rs_allocation, unsigned);
void RUNTIME rsForEachInternal(int slot, struct rs_script_call *, int outputs, int inputs, rs_allocation *);

int gain, starts;
rs_allocation table;
const int offsets[2] = {NUMBER, 10 * NUMBER};

int helper(int v) { return v + offsets[v & 1]; }

int root(int v) { return v - NUMBER; }
int step(int v) { return helper(v) * gain; }
int look_up(int v) { return rsGetElementAt_int(table, v & 3); }

static void add(int *sum, int v) { *sum += v * NUMBER; }
static void join(int *sum, const int *other) { *sum += *other; }
void *const keep[] = {add, join};

void init(void) { ++starts; }
void restart(void) { init(); }

void dtor(void) __asm__(".rs.dtor");
void dtor(void) { rsClearObject(&table); }

// The optimiser merges the first two launches into one, whose slot is not a constant.
void launch(rs_allocation *buffers) {
  if (gain > 2)
    rsForEachInternal(1, 0, 1, 1, buffers);
  else
    rsForEachInternal(2, 0, 1, 1, buffers);
  rsForEachInternal(0, 0, 1, 1, buffers);
}
