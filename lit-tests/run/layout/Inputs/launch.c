// Runs each kernel of groups.cu as one group of threads.
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

enum { Threads = 8 };

typedef void Kernel(int *out, int id);
Kernel rotate, weigh;
extern int bias;
int dynamic[Threads];

static pthread_barrier_t barrier;
static Kernel *running;
static int out[Threads];

void __barrier(void) { pthread_barrier_wait(&barrier); }

static void *work_item(void *id) {
  running(out, (intptr_t)id);
  return NULL;
}

static void launch(const char *name, Kernel *kernel) {
  pthread_t threads[Threads];
  running = kernel;
  for (intptr_t id = 0; id < Threads; ++id)
    pthread_create(&threads[id], NULL, work_item, (void *)id);
  printf("%s:", name);
  for (int id = 0; id < Threads; ++id) {
    pthread_join(threads[id], NULL);
    printf(" %d", out[id]);
  }
  printf("\n");
}

int main(void) {
  pthread_barrier_init(&barrier, NULL, Threads);
  bias = 1000;
  launch("rotate", rotate);
  launch("weigh", weigh);
}
