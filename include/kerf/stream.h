/* Part of kerf.h in CUDA and HIP: launches on a stream.
 *
 * Each launch names a `Request`, which has two functions for the device: `marks()` makes clang emit the marks, and
 * `loop()` is the placeholder that is meant. kerf-entries puts the entry point in the place of `kerf_entry_<Request>`,
 * and says in `kerf_geometry_of_<Request>` how to launch it. The runtime takes a kernel's parameters from its code, and
 * not from the host's stub. src/kernel/element/streams.rs reads the request.
 */
#ifndef KERF_STREAM_H
#define KERF_STREAM_H
#pragma clang system_header

#include "range.h"

extern "C++" {
#include <atomic>
#include <mutex>

#ifdef __HIP__
#define KERF_RUNTIME_(name) hip##name
#else
#define KERF_RUNTIME_(name) cuda##name
#endif

typedef KERF_RUNTIME_(Error_t) kerf_error;
typedef KERF_RUNTIME_(Stream_t) kerf_stream;

#define KERF_TRY_(call)                                                                                                \
  if (kerf_error kerf_failure = (call))                                                                                \
  return kerf_failure

#pragma pack(push, 16)
struct kerf_geometry_ {
  uint64_t block_size, elements_per_block, max_blocks, scratch_bytes;
  uint64_t identity;
};
#pragma pack(pop)

extern "C" __device__ void kerf_needs_entry(kerf_expand_ *, kerf_geometry_ *)
    __attribute__((error("this file uses kerf.h, so compile it with -fpass-plugin=libkerf.so")));

/* A lambda that only one half of the compilation sees shifts the numbers in the symbols of those after it, and the host
 * would launch another's kernel. This hash has each lambda's place in the source instead. */
template <class Request> constexpr uint64_t kerf_identity_() {
  uint64_t hash = 0;
  for (const char *next = __PRETTY_FUNCTION__; *next; ++next)
    hash = hash * 1099511628211u + *next;
  return hash;
}

template <class Request> __device__ kerf_geometry_ kerf_geometry_of_ = {0, 0, 0, 0, kerf_identity_<Request>()};

template <class Request> __global__ void kerf_entry_() {
  Request::marks();
  kerf_needs_entry(Request::loop, &kerf_geometry_of_<Request>);
}

/* Lets set-up go on while some stream is being captured into a graph. */
struct kerf_outside_capture_ {
  KERF_RUNTIME_(StreamCaptureMode) mode = KERF_RUNTIME_(StreamCaptureModeRelaxed);
  kerf_outside_capture_() { (void)KERF_RUNTIME_(ThreadExchangeStreamCaptureMode)(&mode); }
  ~kerf_outside_capture_() { (void)KERF_RUNTIME_(ThreadExchangeStreamCaptureMode)(&mode); }
};

/* What the host keeps of one entry point. */
class kerf_entry_state_ {
public:
  constexpr kerf_entry_state_() = default;

  /* Devices of different kinds run different code, so each is asked once. */
  kerf_error find_geometry(const void *symbol, int device, kerf_geometry_ *geometry) {
    if (device < DEVICES && is_known[device].load(std::memory_order_acquire))
      return *geometry = geometries[device], KERF_RUNTIME_(Success);
    std::lock_guard<std::mutex> guard(lock);
    KERF_TRY_(copy_geometry(symbol, geometry));
    if (device < DEVICES && !is_known[device].load()) {
      geometries[device] = *geometry;
      is_known[device].store(true, std::memory_order_release);
    }
    return KERF_RUNTIME_(Success);
  }

  /* Launches on one stream run in turn, so they can share their scratch memory. Any other launch gets memory of its
   * own, which the caller frees: one in a graph, which may run on any stream, and one on a stream too many. */
  kerf_error find_scratch(kerf_stream stream, int device, size_t bytes, void **scratch, bool *is_own) {
    KERF_RUNTIME_(StreamCaptureStatus) status;
    KERF_TRY_(KERF_RUNTIME_(StreamIsCapturing)(stream, &status));
    *is_own = true;
    unsigned long long id;
    if (status != KERF_RUNTIME_(StreamCaptureStatusNone) || !identify(stream, &id))
      return allocate(stream, bytes, scratch);
    std::lock_guard<std::mutex> guard(lock);
    for (size_t i = 0; i < count; ++i)
      if (kept[i].stream == id && kept[i].device == device)
        return *scratch = kept[i].scratch, *is_own = false, KERF_RUNTIME_(Success);
    KERF_TRY_(allocate(stream, bytes, scratch));
    if (count < STREAMS)
      kept[count++] = {id, device, *scratch}, *is_own = false;
    return KERF_RUNTIME_(Success);
  }

private:
  enum { DEVICES = 16, STREAMS = 32 };

  /* A handle may be reused once its stream is destroyed, and `cudaStreamPerThread` is many streams. An id is neither.
   */
  static bool identify(KERF_UNUSED_ kerf_stream stream, KERF_UNUSED_ unsigned long long *id) {
#if !defined(__HIP__) && CUDART_VERSION >= 12000
    return cudaStreamGetId(stream, id) == cudaSuccess;
#else
    return false;
#endif
  }

  static kerf_error copy_geometry(const void *symbol, kerf_geometry_ *geometry) {
    kerf_outside_capture_ relaxed;
    kerf_stream own;
    KERF_TRY_(KERF_RUNTIME_(StreamCreateWithFlags)(&own, KERF_RUNTIME_(StreamNonBlocking)));
    kerf_error error = KERF_RUNTIME_(MemcpyFromSymbolAsync)(geometry, symbol, sizeof *geometry, 0,
                                                            KERF_RUNTIME_(MemcpyDeviceToHost), own);
    error = error ? error : KERF_RUNTIME_(StreamSynchronize)(own);
    (void)KERF_RUNTIME_(StreamDestroy)(own);
    return error;
  }

  static kerf_error allocate(kerf_stream stream, size_t bytes, void **scratch) {
    kerf_outside_capture_ relaxed;
    KERF_TRY_(KERF_RUNTIME_(MallocAsync)(scratch, bytes, stream));
    kerf_error error = KERF_RUNTIME_(MemsetAsync)(*scratch, 0, bytes, stream);
    if (error)
      (void)KERF_RUNTIME_(FreeAsync)(*scratch, stream);
    return error;
  }

  std::mutex lock;
  std::atomic<bool> is_known[DEVICES] = {};
  kerf_geometry_ geometries[DEVICES] = {};
  struct {
    unsigned long long stream;
    int device;
    void *scratch;
  } kept[STREAMS] = {};
  size_t count = 0;
};

/* The checks of the CPU's launches. Some reductions read their inputs again after the outputs are written. */
KERF_FAST_PATH_ bool kerf_is_valid_on_gpu_(kerf_launch_ *launch, const kerf_range *range, size_t results) {
  int is_packed;
  if (kerf_describe_(launch, range, results, &is_packed))
    return false;
  launch->work.windowed |= results && launch->outputs > 1 ? ~launch->work.per_row & ~launch->work.per_column : 0;
  return !launch->work.windowed || !kerf_windows_overlap_(launch, results);
}

/* `results` has a bit for each output that is one value. If it reduces `lines`, that output is an array of them. */
template <class Request>
static kerf_error kerf_launch_on_(kerf_stream stream, kerf_launch_ *launch, const kerf_range *range, size_t results,
                                  bool lines) {
  static kerf_entry_state_ state;
  if (!kerf_is_valid_on_gpu_(launch, range, results))
    return KERF_RUNTIME_(ErrorInvalidValue);
  if (!results && !kerf_total_(launch))
    return KERF_RUNTIME_(Success);
  int device;
  kerf_geometry_ geometry;
  KERF_TRY_(KERF_RUNTIME_(GetDevice)(&device));
  KERF_TRY_(state.find_geometry(&kerf_geometry_of_<Request>, device, &geometry));
  constexpr uint64_t identity = kerf_identity_<Request>();
  if (geometry.identity != identity)
    return KERF_RUNTIME_(ErrorInvalidDeviceFunction);
  void *scratch = nullptr;
  bool is_own = false;
  if (results && !lines)
    KERF_TRY_(state.find_scratch(stream, device, geometry.scratch_bytes, &scratch, &is_own));

  /* In the order of docs/entries.md. */
  const void *arguments[6 * KERF_MAX_INPUTS + 5], **next = arguments;
  auto add_pitch = [&](const kerf_pitch &pitch) { *next++ = &pitch.row, *next++ = &pitch.plane; };
  for (size_t i = 0; i < launch->outputs; ++i)
    *next++ = &launch->out[i].start;
  for (size_t i = 0; i < launch->inputs; ++i)
    *next++ = &launch->in[i].start;
  if (scratch)
    *next++ = &scratch;
  if (launch->params)
    *next++ = launch->params;
  *next++ = &range->x, *next++ = &range->y, *next++ = &range->z;
  for (size_t i = 0; i < launch->outputs; ++i)
    if (lines || !(results >> i & 1))
      add_pitch(i ? range->more_out[i - 1] : range->out);
  for (size_t i = 0; i < launch->inputs; ++i)
    add_pitch(range->in[i]);

  size_t blocks = kerf_min_(kerf_divide_up_(kerf_total_(launch), geometry.elements_per_block), geometry.max_blocks);
  kerf_error error = KERF_RUNTIME_(LaunchKernel)((const void *)kerf_entry_<Request>, dim3(blocks ? blocks : 1),
                                                 dim3(geometry.block_size), (void **)arguments, 0, stream);
  kerf_error freeing = is_own ? KERF_RUNTIME_(FreeAsync)(scratch, stream) : KERF_RUNTIME_(Success);
  return error ? error : freeing;
}
}

/* clang-format off */
#define KERF_MAP_ON_(name) KERF_NEEDS_(name, 0); KERF_START_ON_(name, expand, false)
#define KERF_REDUCE_ON_(name) KERF_NEEDS_(name, 1); KERF_START_ON_(name, expand, false)
#define KERF_ROWS_ON_(name) KERF_NEEDS_LINES_(name); KERF_START_ON_(name, rows, true)
#define KERF_COLUMNS_ON_(name) KERF_NEEDS_LINES_(name); KERF_START_ON_(name, columns, true)
#define KERF_START_ON_(name, loop, lines) \
  kerf_status = kerf_launch_on_<name##_kerf_##loop##_request>(kerf_queue, &kerf_launch, &kerf_extent, name##_kerf_reduces, lines)

#define KERF_ON_(stream, ...) \
  __extension__({ \
    kerf_stream kerf_queue = (stream); \
    kerf_error kerf_status; \
    KERF_LAUNCH_(__VA_ARGS__); \
    kerf_status; \
  })
/* clang-format on */

#endif
