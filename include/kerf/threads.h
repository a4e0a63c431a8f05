/* Part of kerf.h: how many threads a launch gets, and how its parts are dealt out to them. */
#ifndef KERF_THREADS_H
#define KERF_THREADS_H
#pragma clang system_header

#include "range.h"

#ifdef _OPENMP
#include <omp.h>
#ifdef __cpp_exceptions
#define KERF_CATCHES_
extern "C++" {
#include <exception>
}
#endif
#endif

enum {
  KERF_MIN_WORK_ = 4000000, /* Fewer picoseconds than this do not pay for waking a thread. */
  KERF_UNEVEN_COST_ = 4000, /* Elements that cost this much have loops or calls, so their times vary. */
  KERF_TURNS_ = 16          /* The threads then take turns, each with so many parts. */
};

KERF_FAST_PATH_ size_t kerf_threads_(KERF_UNUSED_ const struct kerf_launch_ *launch) {
#ifdef _OPENMP
  size_t least_share = KERF_MIN_WORK_ / (launch->work.cost + 1) + 1, total = kerf_total_(launch);
  if (launch->threads)
    return kerf_min_(launch->threads, (size_t)omp_get_thread_limit());
  return total < 2 * least_share ? 1 : kerf_min_(total / least_share, (size_t)omp_get_max_threads());
#else
  return 1;
#endif
}

/* How many parts each thread should get. */
KERF_FAST_PATH_ size_t kerf_turns_(const struct kerf_launch_ *launch, size_t threads) {
  return threads == 1 || launch->work.cost < KERF_UNEVEN_COST_ ? 1 : KERF_TURNS_;
}

/* The length of each of so many parts. Long ones start on whole vectors and cache lines. */
static inline size_t kerf_part_length_(size_t total, size_t parts) {
  size_t length = kerf_divide_up_(total, parts), multiple = 1024;
  while (multiple > 1 && 8 * multiple > length)
    multiple /= 2;
  return length ? kerf_round_up_(length, multiple) : 1;
}

/* Does the work from `begin` to `end`. `thread` is below the number of threads. */
typedef void kerf_part_(const void *job, size_t begin, size_t end, size_t thread);

/* Cuts `total` into parts of this length, and runs them on at most so many threads. */
static inline void kerf_share_(const struct kerf_launch_ *launch, kerf_part_ *run, const void *job, size_t total,
                               size_t length, size_t threads) {
  size_t parts = kerf_divide_up_(total, length);
  threads = kerf_min_(threads, parts);
  if (threads <= 1) {
    for (size_t part = 0; part < parts; ++part)
      run(job, part * length, part * length + kerf_min_(length, total - part * length), 0);
    return;
  }
#ifdef KERF_CATCHES_
  /* An exception cannot leave an OpenMP thread. The earliest part's is the one that a plain loop would throw. */
  std::exception_ptr exception;
  size_t failed_part = parts;
#endif
#ifdef _OPENMP
  size_t turn = kerf_turns_(launch, threads) > 1 ? 1 : kerf_divide_up_(parts, threads);
#pragma omp parallel for schedule(static, turn) num_threads((int)threads)
  for (size_t part = 0; part < parts; ++part) {
    size_t begin = part * length, end = begin + kerf_min_(length, total - begin);
#ifdef KERF_CATCHES_
    try {
      run(job, begin, end, (size_t)omp_get_thread_num());
    } catch (...) {
#pragma omp critical(kerf_exception_)
      if (part < failed_part) {
        failed_part = part;
        exception = std::current_exception();
      }
    }
#else
    run(job, begin, end, (size_t)omp_get_thread_num());
#endif
  }
#endif
#ifdef KERF_CATCHES_
  if (exception)
    std::rethrow_exception(exception);
#endif
  (void)launch;
}

#endif
