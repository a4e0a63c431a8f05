// Lets the random kernels compile as host C too, where `launch` runs one work-group as threads.

#ifndef __OPENCL_C_VERSION__
#include <pthread.h>

#define VECTOR(type, lanes) typedef type type##lanes __attribute__((ext_vector_type(lanes)));
#define UNSIGNED(type)                                                                                                 \
  typedef unsigned type u##type;                                                                                       \
  VECTOR(u##type, 2) VECTOR(u##type, 4) VECTOR(u##type, 8) VECTOR(u##type, 16)
UNSIGNED(char)
UNSIGNED(short)
UNSIGNED(int)
UNSIGNED(long)

#define kernel
#define global
#define local static
#define constant const
#define get_global_id(dimension) item
#define barrier(flags) pthread_barrier_wait(&group)

static _Thread_local uint item;
static pthread_barrier_t group;

typedef struct {
  void (*body)(void *out, const void *in);
  void *out;
  const void *in;
  uint item;
  pthread_t thread;
} Job;

static void *work(void *argument) {
  Job *job = argument;
  item = job->item;
  job->body(job->out, job->in);
  return 0;
}

void launch(void (*body)(void *, const void *), void *out, const void *in, uint items) {
  Job jobs[items];
  pthread_barrier_init(&group, 0, items);
  for (uint i = 0; i < items; i++) {
    jobs[i] = (Job){body, out, in, i};
    pthread_create(&jobs[i].thread, 0, work, &jobs[i]);
  }
  for (uint i = 0; i < items; i++)
    pthread_join(jobs[i].thread, 0);
  pthread_barrier_destroy(&group);
}
#endif
