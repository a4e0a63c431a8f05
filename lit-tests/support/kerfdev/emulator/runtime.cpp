// Stands in for the part of CUDA's runtime that the tests use. See program.py.
//
// Work waits in its stream until the host synchronises. It stops the program if two streams have work waiting on the
// same memory from cudaMallocAsync, which on a device would be a race.
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

extern "C" {
#include "scheduler.h"
void emulator_launch(const char *name, void *entry, const uint64_t words[32], const Range *range, int order);
}

using Work = std::vector<std::function<void()>>;

struct CUgraph_st {
  Work work;
};

struct CUstream_st {
  unsigned long long id;
  Work waiting;
  CUgraph_st *capture = nullptr;
};

namespace {

struct State {
  std::recursive_mutex lock;
  std::map<const void *, std::string> names;
  std::vector<cudaStream_t> streams{new CUstream_st{0}};
  std::map<void *, cudaStream_t> owners;
};

State &state() {
  static State *only = new State;
  return *only;
}

struct Configuration {
  dim3 grid, block;
  size_t shared;
  cudaStream_t stream;
};
thread_local Configuration pushed;

cudaStream_t real(cudaStream_t stream) { return stream ? stream : state().streams[0]; }
void *symbol(const std::string &name) { return dlsym(RTLD_DEFAULT, name.c_str()); }

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
  (real(stream)->capture ? real(stream)->capture->work : real(stream)->waiting).push_back(work);
  return cudaSuccess;
}

void check_owner(void *memory, cudaStream_t stream) {
  auto found = state().owners.find(memory);
  if (found != state().owners.end() && found->second != real(stream)) {
    fputs("two streams share scratch memory\n", stderr);
    abort();
  }
}

} // namespace

#define LOCKED std::lock_guard<std::recursive_mutex> guard(state().lock)

extern "C" {

void **__cudaRegisterFatBinary(void *) { return nullptr; }
void __cudaRegisterFatBinaryEnd(void **) {}
void __cudaUnregisterFatBinary(void **) {}
void __cudaRegisterFunction(void **, const char *stub, char *name, ...) { state().names[stub] = name; }
void __cudaRegisterVar(void **, char *shadow, char *name, ...) { state().names[shadow] = name; }

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  pushed = {grid, block, shared, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, cudaStream_t *stream) {
  *grid = pushed.grid, *block = pushed.block, *shared = pushed.shared, *stream = pushed.stream;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments, size_t, cudaStream_t stream) {
  LOCKED;
  std::string name = state().names[stub];
  auto *sizes = static_cast<const uint64_t *>(symbol(name + ".sizes"));
  if (!sizes || grid.x * grid.y * grid.z == 0)
    return sizes ? cudaErrorInvalidConfiguration : cudaErrorInvalidDeviceFunction;
  std::vector<std::vector<max_align_t>> copies;
  for (size_t i = 0; sizes[i]; ++i) {
    memcpy(copies.emplace_back(sizes[i] / sizeof(max_align_t) + 1).data(), arguments[i], sizes[i]);
    check_owner(*reinterpret_cast<void **>(copies[i].data()), stream);
  }
  Range range = {3, {grid.x * block.x, grid.y * block.y, grid.z * block.z}, {block.x, block.y, block.z}, {}};
  return enqueue(stream, [=]() mutable {
    std::vector<void *> addresses;
    for (auto &copy : copies)
      addresses.push_back(copy.data());
    uint64_t words[32] = {reinterpret_cast<uint64_t>(addresses.data())};
    emulator_launch(name.c_str(), symbol(name + ".unpack"), words, &range, 2);
  });
}

cudaError_t cudaMallocManaged(void **memory, size_t bytes, unsigned) {
  *memory = memset(aligned_alloc(256, bytes / 256 * 256 + 256), 0xa5, bytes);
  return cudaSuccess;
}

cudaError_t cudaMallocAsync(void **memory, size_t bytes, cudaStream_t stream) {
  LOCKED;
  cudaMallocManaged(memory, bytes);
  state().owners[*memory] = real(stream);
  return cudaSuccess;
}

// The memory is spoilt but kept, since a graph may run again.
cudaError_t cudaFreeAsync(void *memory, cudaStream_t stream) {
  LOCKED;
  return enqueue(stream, [=] { memset(memory, 0xa5, 4); });
}

cudaError_t cudaMemsetAsync(void *memory, int byte, size_t bytes, cudaStream_t stream) {
  LOCKED;
  return enqueue(stream, [=] { memset(memory, byte, bytes); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *shadow, size_t bytes, size_t, cudaMemcpyKind,
                                      cudaStream_t stream) {
  LOCKED;
  void *from = symbol(state().names[shadow]);
  return from ? enqueue(stream, [=] { memcpy(to, from, bytes); }) : cudaErrorInvalidSymbol;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned) {
  LOCKED;
  *stream = state().streams.emplace_back(new CUstream_st{state().streams.size()});
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  LOCKED;
  if (real(stream)->capture)
    return cudaErrorStreamCaptureUnsupported;
  for (auto &work : std::exchange(real(stream)->waiting, {}))
    work();
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  LOCKED;
  for (cudaStream_t stream : state().streams)
    if (cudaError_t error = cudaStreamSynchronize(stream))
      return error;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return cudaStreamSynchronize(stream); }
cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
  LOCKED;
  return *id = real(stream)->id, cudaSuccess;
}

cudaError_t cudaGetDevice(int *device) { return *device = 0, cudaSuccess; }
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *) { return cudaSuccess; }

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status) {
  LOCKED;
  return *status = real(stream)->capture ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone, cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  return stream->capture = new CUgraph_st, cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
  return *graph = std::exchange(stream->capture, nullptr), cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *runnable, cudaGraph_t graph, unsigned long long) {
  return *runnable = reinterpret_cast<cudaGraphExec_t>(graph), cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
  LOCKED;
  for (auto &work : reinterpret_cast<cudaGraph_t>(runnable)->work)
    enqueue(stream, work);
  return cudaSuccess;
}
}
