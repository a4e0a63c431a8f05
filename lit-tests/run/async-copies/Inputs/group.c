// One work-group of 5 x 3 threads. On AMDGPU it is the smaller one at the edge of a range with groups of 8 x 4.
#include <pthread.h>
#include <stdint.h>

enum { WIDTH = 5, HEIGHT = 3, THREADS = WIDTH * HEIGHT };

static _Thread_local uint32_t thread;
static pthread_barrier_t meeting;
static void (*kernel)(const int *, int *);
static const int *in;
static int *out;

static void *work(void *index) {
  thread = (uintptr_t)index;
  kernel(in, out);
  return 0;
}

void run_group(void (*entry)(const int *, int *), const int *input, int *output) {
  kernel = entry, in = input, out = output;
  pthread_t threads[THREADS];
  pthread_barrier_init(&meeting, 0, THREADS);
  for (uintptr_t i = 0; i < THREADS; ++i)
    pthread_create(&threads[i], 0, work, (void *)i);
  for (int i = 0; i < THREADS; ++i)
    pthread_join(threads[i], 0);
  pthread_barrier_destroy(&meeting);
}

#define VALUE(name, value)                                                                                             \
  uint32_t name(void) { return value; }
#define AXES(name, x, y, z) VALUE(name##_x, x) VALUE(name##_y, y) VALUE(name##_z, z)
#define BARRIER(name)                                                                                                  \
  void name(void) { pthread_barrier_wait(&meeting); }

AXES(nvvm_read_ptx_sreg_tid, thread % WIDTH, thread / WIDTH, 0)
AXES(nvvm_read_ptx_sreg_ntid, WIDTH, HEIGHT, 1)
AXES(amdgcn_workitem_id, thread % WIDTH, thread / WIDTH, 0)
AXES(amdgcn_workgroup_id, 1, 1, 0)
BARRIER(_Z7barrierj)
BARRIER(nvvm_barrier0)
BARRIER(nvvm_barrier_cta_sync_aligned_all)
BARRIER(amdgcn_s_barrier)

const void *amdgcn_implicitarg_ptr(void) {
  static const struct {
    _Alignas(8) uint32_t full_groups[3];
    uint16_t group_size[3], remainder[3];
  } hidden = {{1, 1, 1}, {8, 4, 1}, {WIDTH, HEIGHT, 0}};
  return &hidden;
}
