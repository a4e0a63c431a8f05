/* Part of kerf.h: launches that end in reductions, and their partial results. */
#ifndef KERF_REDUCE_H
#define KERF_REDUCE_H
#pragma clang system_header

#include "threads.h"

enum {
  KERF_GRAIN_ = 65536,         /* So many cheap elements pay for a partial result. */
  KERF_MAX_PARTS_ = 256,       /* Of a reduction, and so the most threads that it uses. */
  KERF_PARTIALS_ = 512 * 1024, /* Bytes for a reduction's partial results, unless it needs more for four. */
  KERF_CACHE_LINE_ = 64
};

/* Where an exception is passed on, this frees a reduction's parts. Elsewhere that would need the C++ library linked. */
struct kerf_memory_ {
  char *start;
#ifdef KERF_CATCHES_
  ~kerf_memory_() { free(start); }
#endif
};

/* One reduction under way. Each part takes `length` elements, in calls of at most `grain`. */
struct kerf_partials_ {
  struct kerf_reducer_ reducer;
  struct kerf_launch_ launch;
  size_t grain, length;
  char *first;
};

KERF_FAST_PATH_ size_t kerf_part_align_(struct kerf_reducer_ reducer) {
  return reducer.align > KERF_CACHE_LINE_ ? reducer.align : (size_t)KERF_CACHE_LINE_;
}

KERF_FAST_PATH_ size_t kerf_part_size_(struct kerf_reducer_ reducer) {
  return reducer.parts->size ? reducer.parts->size : reducer.size;
}

KERF_FAST_PATH_ size_t kerf_part_stride_(struct kerf_reducer_ reducer) {
  return kerf_round_up_(kerf_part_size_(reducer), kerf_part_align_(reducer));
}

KERF_FAST_PATH_ size_t kerf_most_parts_(struct kerf_reducer_ reducer) {
  size_t affordable = KERF_PARTIALS_ / kerf_part_stride_(reducer);
  return reducer.parts->size ? kerf_min_(affordable < 4 ? 4 : affordable, KERF_MAX_PARTS_) : 1;
}

KERF_FAST_PATH_ size_t kerf_grain_(const struct kerf_launch_ *launch) {
  return launch->grain ? kerf_min_(launch->grain, SIZE_MAX / 4) : (size_t)KERF_GRAIN_;
}

/* Where the cuts can change the result's bits, neither the threads nor the cost have a say in them. Each length is the
 * grain times a power of two, so that the reductions of a graph can share their cuts. */
static inline void kerf_cut_by_size_(struct kerf_partials_ *partials) {
  size_t total = kerf_total_(&partials->launch);
  partials->length = partials->grain = kerf_grain_(&partials->launch);
  while (kerf_divide_up_(total, partials->length) >
         (total < 2 * partials->grain ? 1 : kerf_most_parts_(partials->reducer)))
    partials->length *= 2;
}

static inline void kerf_cut_by_threads_(struct kerf_partials_ *partials, size_t threads) {
  const struct kerf_launch_ *launch = &partials->launch;
  /* Clearing and joining a part must cost less than its elements do. */
  size_t least = launch->threads ? 1 : kerf_part_stride_(partials->reducer) / (launch->work.cost / 256 + 1) + 1;
  size_t parts = kerf_min_(kerf_min_(threads * kerf_turns_(launch, threads), kerf_most_parts_(partials->reducer)),
                           kerf_total_(launch) / least);
  partials->length = partials->grain = kerf_part_length_(kerf_total_(launch), parts ? parts : 1);
}

static inline size_t kerf_parts_of_(const struct kerf_partials_ *partials) {
  size_t parts = kerf_divide_up_(kerf_total_(&partials->launch), partials->length);
  return parts ? parts : 1;
}

static inline size_t kerf_bytes_of_(const struct kerf_partials_ *partials) {
  return kerf_parts_of_(partials) * kerf_part_stride_(partials->reducer) + kerf_part_align_(partials->reducer);
}

KERF_FAST_PATH_ void kerf_start_first_part_(struct kerf_reducer_ reducer, const void *initial, char *part) {
  if (initial)
    __builtin_memcpy(part, initial, reducer.size);
  else
    reducer.initialize(part);
  __builtin_memset(part + reducer.size, 0, kerf_part_size_(reducer) - reducer.size);
}

static inline void kerf_start_parts_(struct kerf_partials_ *partials, char *memory) {
  struct kerf_reducer_ reducer = partials->reducer;
  partials->first = __builtin_align_up(memory, kerf_part_align_(reducer));
  kerf_start_first_part_(reducer, partials->launch.initial, partials->first);
  for (size_t part = 1; part < kerf_parts_of_(partials); ++part)
    (reducer.parts->clear ? reducer.parts->clear
                          : reducer.initialize)(partials->first + part * kerf_part_stride_(reducer));
}

static inline char *kerf_part_at_(const struct kerf_partials_ *partials, size_t element) {
  return partials->first + element / partials->length * kerf_part_stride_(partials->reducer);
}

static inline void kerf_finish_parts_(const struct kerf_partials_ *partials, const void *result) {
  for (size_t part = 1; part < kerf_parts_of_(partials); ++part)
    partials->reducer.combine(partials->first, kerf_part_at_(partials, part * partials->length));
  partials->reducer.finish((void *)result, partials->first);
}

static inline char *kerf_allocate_(const char *name, size_t bytes) {
  char *memory = (char *)malloc(bytes);
  if (!memory)
    kerf_abort_(name, "there is no memory for its partial results");
  return memory;
}

static inline void kerf_reduce_part_(const void *job, size_t begin, size_t end, KERF_UNUSED_ size_t thread) {
  const struct kerf_partials_ *partials = (const struct kerf_partials_ *)job;
  for (size_t at = begin; at < end; at += partials->grain)
    kerf_run_(&partials->launch, at, at + kerf_min_(partials->grain, end - at), kerf_part_at_(partials, at));
}

__attribute__((noinline, unused)) static void kerf_reduce_parts_(struct kerf_partials_ *partials, const void *result) {
  const struct kerf_launch_ *launch = &partials->launch;
  size_t threads = kerf_threads_(launch);
  if (launch->work.is_exact && !launch->grain)
    kerf_cut_by_threads_(partials, threads);
  else
    kerf_cut_by_size_(partials);
  char small[4096];
  struct kerf_memory_ large = {
      kerf_bytes_of_(partials) > sizeof small ? kerf_allocate_(launch->name, kerf_bytes_of_(partials)) : NULL};
  kerf_start_parts_(partials, large.start ? large.start : small);
  kerf_share_(launch, kerf_reduce_part_, partials, kerf_total_(launch), partials->length, threads);
  kerf_finish_parts_(partials, result);
  free(large.start);
  large.start = NULL;
}

KERF_FAST_PATH_ void kerf_reduce_(struct kerf_launch_ *launch, const kerf_range *range, struct kerf_reducer_ reducer) {
  const void *result = launch->out[0].start;
  launch->outputs = 0;
  if (kerf_prepare_(launch, range, 0))
    kerf_join_rows_(launch);
  __attribute__((aligned(KERF_CACHE_LINE_))) char part[4 * KERF_CACHE_LINE_];
  int is_one_call =
      launch->work.is_exact && !launch->grain ? kerf_threads_(launch) == 1 : kerf_total_(launch) <= kerf_grain_(launch);
  if (is_one_call && kerf_fits_call_(launch) && reducer.align <= KERF_CACHE_LINE_ &&
      kerf_part_size_(reducer) <= sizeof part) {
    kerf_start_first_part_(reducer, launch->initial, part);
    kerf_run_rows_(launch, 0, 0, 0, launch->x, launch->y, part);
    reducer.finish((void *)result, part);
    return;
  }
  struct kerf_partials_ partials = {reducer, *launch, 0, 0, NULL};
  kerf_reduce_parts_(&partials, result);
}

/* A staged graph with reductions. Its loop writes their inputs as further outputs, a grain of elements at a time, and
 * each reduction then takes those as a launch of its own would. */
struct kerf_sinks_ {
  struct kerf_launch_ graph;
  struct kerf_partials_ each[KERF_MAX_INPUTS];
  size_t count, first_temporary, grain;
  char *temporaries;
  size_t bytes_per_thread, offsets[KERF_MAX_INPUTS];
};

static inline void kerf_sink_part_(const void *job, size_t begin, size_t end, size_t thread) {
  const struct kerf_sinks_ *sinks = (const struct kerf_sinks_ *)job;
  struct kerf_launch_ graph = sinks->graph;
  for (size_t at = begin; at < end; at += sinks->grain) {
    size_t stop = at + kerf_min_(sinks->grain, end - at), next = sinks->first_temporary;
    for (size_t i = next; i < graph.outputs; ++i) {
      char *memory = sinks->temporaries + thread * sinks->bytes_per_thread + sinks->offsets[i];
      graph.out[i].start = (const void *)((uintptr_t)memory - at * graph.out[i].element);
    }
    kerf_run_(&graph, at, stop, NULL);
    for (size_t i = 0; i < sinks->count; ++i) {
      struct kerf_launch_ reduction = sinks->each[i].launch;
      for (size_t input = 0; input < reduction.inputs; ++input)
        reduction.in[input].start = graph.out[next++].start;
      kerf_run_(&reduction, at, stop, kerf_part_at_(&sinks->each[i], at));
    }
  }
}

static inline void kerf_add_sink_(struct kerf_sinks_ *sinks, const kerf_range *range, struct kerf_reducer_ reducer) {
  struct kerf_partials_ *partials = &sinks->each[sinks->count++];
  struct kerf_launch_ *graph = &sinks->graph, *launch = &partials->launch;
  partials->reducer = reducer;
  *launch = *graph;
  launch->expand = reducer.expand;
  launch->work = *reducer.work;
  launch->outputs = launch->inputs = 0;
  for (const struct kerf_shape_ *input = reducer.inputs; input->size; ++input) {
    struct kerf_array_ temporary = {NULL, input->size, {graph->x * input->size, graph->x * graph->y * input->size}};
    sinks->offsets[graph->outputs] = sinks->bytes_per_thread;
    sinks->bytes_per_thread +=
        kerf_round_up_(kerf_min_(sinks->grain, kerf_total_(graph)) * input->size, KERF_CACHE_LINE_);
    launch->in[launch->inputs++] = graph->out[graph->outputs++] = temporary;
  }
  kerf_range packed = kerf_3d(range->x, range->y, range->z);
  packed.grain = range->grain;
  kerf_prepare_(launch, &packed, 0);
  kerf_join_rows_(launch);
  kerf_cut_by_size_(partials);
}

__attribute__((noinline, unused)) static void kerf_run_sinks_(struct kerf_launch_ *launch, const kerf_range *range,
                                                              size_t results, struct kerf_reducer_ (*reducer)(int)) {
  kerf_prepare_(launch, range, results);
  kerf_check_windows_(launch, results);
  struct kerf_sinks_ sinks;
  sinks.graph = *launch;
  sinks.graph.outputs = sinks.count = sinks.bytes_per_thread = 0;
  sinks.grain = kerf_grain_(launch);
  for (size_t i = 0; i < launch->outputs; ++i)
    if (!(results >> i & 1))
      sinks.graph.out[sinks.graph.outputs++] = launch->out[i];
  sinks.first_temporary = sinks.graph.outputs;
  size_t length = 1, bytes = 0;
  for (size_t i = 0; i < launch->outputs; ++i)
    if (results >> i & 1) {
      kerf_add_sink_(&sinks, range, reducer((int)i));
      const struct kerf_partials_ *added = &sinks.each[sinks.count - 1];
      length = added->length > length ? added->length : length;
      bytes += kerf_bytes_of_(added);
    }

  size_t threads = kerf_min_(kerf_threads_(launch), kerf_divide_up_(kerf_total_(launch), length));
  struct kerf_memory_ memory = {
      kerf_allocate_(launch->name, bytes + threads * sinks.bytes_per_thread + KERF_CACHE_LINE_)};
  sinks.temporaries = __builtin_align_up(memory.start + bytes, (size_t)KERF_CACHE_LINE_);
  for (size_t i = 0, offset = 0; i < sinks.count; offset += kerf_bytes_of_(&sinks.each[i++]))
    kerf_start_parts_(&sinks.each[i], memory.start + offset);
  kerf_share_(launch, kerf_sink_part_, &sinks, kerf_total_(launch), length, threads);
  for (size_t i = 0, next = 0; i < launch->outputs; ++i)
    if (results >> i & 1)
      kerf_finish_parts_(&sinks.each[next++], launch->out[i].start);
  free(memory.start);
  memory.start = NULL;
}

#endif
