// Each work-item appends a record of every work-item function's value. probe.py has the expected records.

#define ALONG(d)                                                                                                       \
  *out++ = get_local_id(d), *out++ = get_group_id(d), *out++ = get_global_id(d), *out++ = get_local_size(d),           \
  *out++ = get_enqueued_local_size(d), *out++ = get_num_groups(d), *out++ = get_global_size(d),                        \
  *out++ = get_global_offset(d)

enum { PER_DIMENSION = 8, DIMENSIONS = 5, RECORD = 2 * DIMENSIONS * PER_DIMENSION + 9 };

__attribute__((noinline)) static void along(global ulong *out, uint d) { ALONG(d); }

// All kernels share this, whatever size they require.
__attribute__((noinline)) void report(global ulong *records, global uint *count, int first_dimension) {
  global ulong *out = records + RECORD * __sync_fetch_and_add(count, 1);
  ALONG(-1), ALONG(0), ALONG(1), ALONG(2), ALONG(3);
  for (int i = 0; i < DIMENSIONS; ++i, out += PER_DIMENSION)
    along(out, first_dimension + i);
  *out++ = get_work_dim();
  *out++ = get_global_linear_id();
  *out++ = get_local_linear_id();
  *out++ = get_max_sub_group_size();
  *out++ = get_enqueued_num_sub_groups();
  *out++ = get_sub_group_size();
  *out++ = get_num_sub_groups();
  *out++ = get_sub_group_id();
  *out++ = get_sub_group_local_id();
}

#define REQUIRE(x, y, z) __attribute__((reqd_work_group_size(x, y, z)))

kernel void any_size(global ulong *records, global uint *count, int first) { report(records, count, first); }

REQUIRE(5, 3, 2) kernel void size_5x3x2(global ulong *records, global uint *count, int first) {
  report(records, count, first);
}

REQUIRE(3, 1, 1) kernel void size_3x1x1(global ulong *records, global uint *count, int first) {
  report(records, count, first);
}
