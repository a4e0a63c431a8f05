// The few functions of the CUDA driver API that gpu.c needs, looked up at run time.
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef void *cuda_handle;
typedef uint64_t cuda_address;

int cuInit(unsigned flags);
int cuDeviceGet(int *device, int ordinal);
int cuDeviceGetName(char *name, int room, int device);
int cuDevicePrimaryCtxRetain(cuda_handle *context, int device);
int cuCtxSetCurrent(cuda_handle context);
int cuModuleLoadData(cuda_handle *module, const void *image);
int cuModuleGetFunction(cuda_handle *function, cuda_handle module, const char *name);
int cuMemAlloc_v2(cuda_address *address, size_t bytes);
int cuMemsetD8_v2(cuda_address to, unsigned char value, size_t bytes);
int cuMemcpyHtoD_v2(cuda_address to, const void *from, size_t bytes);
int cuMemcpyDtoH_v2(void *to, cuda_address from, size_t bytes);
int cuLaunchKernel(cuda_handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared_bytes, cuda_handle stream, void **arguments,
                   void **extra);
int cuEventCreate(cuda_handle *event, unsigned flags);
int cuEventRecord(cuda_handle event, cuda_handle stream);
int cuEventSynchronize(cuda_handle event);
int cuEventElapsedTime(float *milliseconds, cuda_handle start, cuda_handle end);

// Calls one of the above, and exits if it fails.
#define CUDA(function, ...) check_status(#function, ((__typeof__(&function))look_up(#function))(__VA_ARGS__))

static void *look_up(const char *name) {
  static void *driver;
  if (!driver && !(driver = dlopen("libcuda.so.1", RTLD_NOW))) {
    fprintf(stderr, "no NVIDIA driver: %s\n", dlerror());
    exit(1);
  }
  return dlsym(driver, name);
}

static void check_status(const char *function, int status) {
  if (status != 0) {
    fprintf(stderr, "%s failed with CUDA error %d\n", function, status);
    exit(1);
  }
}

// Returns the card's name.
static const char *open_gpu(void) {
  static char name[256];
  int device;
  cuda_handle context;
  CUDA(cuInit, 0);
  CUDA(cuDeviceGet, &device, 0);
  CUDA(cuDeviceGetName, name, sizeof name, device);
  CUDA(cuDevicePrimaryCtxRetain, &context, device);
  CUDA(cuCtxSetCurrent, context);
  return name;
}

static cuda_address zeroed(size_t bytes) {
  cuda_address address = 0;
  if (bytes) {
    CUDA(cuMemAlloc_v2, &address, bytes);
    CUDA(cuMemsetD8_v2, address, 0, bytes);
  }
  return address;
}
