// Each kernel tries one part of the language. Inputs/language.py launches them, and knows what they must give.
//
// REQUIRES: vulkan, llvm22
// RUN: %python %S/Inputs/language.py %s %t.1 spir64 -O2 | FileCheck %s
// RUN: %python %S/Inputs/language.py %s %t.2 spirv32 "-O0 -g" 8bit-storage 16bit-storage | FileCheck %s
// CHECK: 23 kernels, 0 wrong

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define ID get_global_id(0)

typedef struct {
  char tag;
  long wide;
  short few[3];
} Record;

kernel void small_arguments(global long *out, char c, ushort s, half h, double d, float3 v, Record r) {
  r.few[ID] += 100;
  out[ID] = c + s + (long)(4 * h) + (long)d + (long)v.z + r.tag + r.wide + r.few[0];
}

typedef struct {
  int values[50];
} Large;

kernel void large_arguments(global int *out, Large large, long16 v) { out[ID] = large.values[49 - ID] + v.sf; }

// Four work-items share each word.
kernel void narrow_stores(global uchar *bytes, global ushort *shorts, global uchar3 *triples) {
  bytes[ID] ^= ID;
  shorts[ID] += 0x101;
  triples[ID] = (uchar3)(ID, 1, 2);
}

typedef struct __attribute__((packed)) {
  uchar head;
  uint word;
  ulong wide;
} Packed;

kernel void unaligned(global Packed *records) {
  records[ID].wide += records[ID].word;
  records[ID].word = records[ID].head;
}

kernel void casts(global uint4 *out) {
  local uint4 shared[4];
  ushort own[8] __attribute__((aligned(16)));
  ((local uchar *)shared)[ID] = ID;
  barrier(CLK_LOCAL_MEM_FENCE);
  *(uint4 *)own = shared[ID % 4];
  own[ID % 8] = 0xffff;
  out[ID] = *(uint4 *)own;
}

kernel void same_buffer_views(global float4 *data) {
  ((global int *)data)[4 * ID + 1] = as_int(7.0f);
  data[ID] += (float4)(1);
  ((global uchar *)data)[16 * ID + 3] |= 0x80;
}

kernel void bound_twice(global int *words, global uchar *bytes, global const int4 *quads) {
  words[4 * ID] = 0x100;
  bytes[16 * ID] = 7;
  words[4 * ID + 1] = quads[ID].x;
  words[4 * ID] += 1;
  words[4 * ID + 2] = quads[ID].x;
}

kernel void ping_pong(global int *a, global int *b, int rounds) {
  global int *from = a, *to = b;
  for (int i = 0; i < rounds; i++) {
    to[ID] = from[(ID + 1) % get_local_size(0)] + 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    global int *other = from;
    from = to;
    to = other;
  }
}

static int bump(int *p) { return ++*p; }

kernel void generic_pointers(global int *out) {
  local int shared[8];
  int own = 10;
  shared[ID] = 20;
  int *p = ID % 4 == 0 ? &own : ID % 4 == 1 ? (int *)&shared[ID] : ID % 4 == 2 ? (int *)&out[ID] : 0;
  int bumped = p ? bump(p) : -1;
  out[ID] = 1000 * bumped + own + shared[ID];
}

kernel void pointer_arrays(global int *a, global int *b, global int *c) {
  struct {
    int amount;
    global int *plane;
  } planes[3] = {{1, a}, {2, b}, {3, c}};
  planes[ID % 2].plane += 8;
  planes[ID % 3].plane[ID] = planes[ID % 3].amount;
}

kernel void pointer_arithmetic(global int *out, global const int *in) {
  int sum = 0;
  for (global const int *p = in + ID; p >= in; p--)
    sum += *p;
  global const int *aligned = (global const int *)(((size_t)(in + ID) + 15) & ~(size_t)15);
  out[ID] = 10000 * sum + 100 * *aligned + (aligned - in);
}

// Near the buffer an address keeps its indices, and further along the chain it becomes a byte offset.
kernel void pointer_walk(global int *out, global const uchar *in, int back) {
  global const uchar *p = in + ID;
  int sum = 0;
#pragma unroll
  for (int i = 0; i < 40; i++) {
    p += i % 2 ? back : 3;
    sum += (i + 1) * *p;
  }
  out[ID] = sum;
}

kernel void align_by_steps(global uchar *bytes) {
  global uchar *p = bytes + 17 * ID;
  while ((size_t)p & 3)
    *p++ = 1;
  *(global int *)(((size_t)p + 7) & ~(size_t)3) = 0x02020202;
}

kernel void null_buffers(global int *out, global const int *given, global const int *absent, constant int *table) {
  global const int *either = ID & 1 ? given : absent;
  out[ID] = (given ? given[ID] : -1) + (absent ? absent[ID] : 100) + (either ? 1000 : 0) + ((size_t)table ? *table : 0);
}

kernel void copies(global int *data, global Large *out, int count) {
  Large own = {0};
  own.values[count] = 5;
  out[0] = own;
  __builtin_memmove(data + 1, data, 4 * count);
  __builtin_memmove(data + 8, data + 9, 4 * count);
  __builtin_memset((global char *)data + 65, 7, count);
}

constant struct {
  uchar small;
  double large;
} rows[3] = {{1, 1e10}, {2, 2e10}, {3, 3e10}};
constant char text[] = "kerf!";

kernel void tables(global long *out) { out[ID] = rows[ID % 3].small + (long)rows[ID % 3].large + text[ID]; }

kernel void pointer_tables(global char *out) {
  constant char *names[] = {"abc", text, text + 2};
  out[ID] = names[ID % 3][ID / 3];
}

kernel void reduce(global long *out, local long *partial, local uchar *seen) {
  size_t id = get_local_id(0);
  partial[id] = ID;
  seen[id] = 1;
  for (size_t half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id >= half_size)
      continue;
    partial[id] += partial[id + half_size];
    seen[id] += seen[id + half_size];
  }
  if (id == 0)
    out[get_group_id(0)] = 1000 * partial[0] + seen[0];
}

kernel void ranges(global int4 *out) {
  out[ID - get_global_offset(0)] = (int4)(ID, get_local_size(0), get_group_id(0), get_num_groups(0) + get_work_dim());
}

kernel void old_atomics(global int *words, global ulong *longs) {
  local union {
    long count;
    char bytes[8];
  } shared[2];
  shared[0].count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atom_add(&shared[0].count, 1L << 33);
  shared[1].bytes[ID % 8] = 1;
  atomic_min(&words[0], -(int)ID);
  atomic_max((global uint *)&words[1], -(uint)ID);
  int old;
  do
    old = words[2];
  while (atomic_cmpxchg(&words[2], old, as_int(as_float(old) + 1)) != old);
  atom_max(&longs[0], (ulong)ID << 58);
  barrier(CLK_LOCAL_MEM_FENCE);
  atom_xchg(&longs[1], shared[0].count + shared[1].count);
}

kernel void new_atomics(global atomic_int *words, global atomic_flag *flag, global atomic_float *real) {
  atomic_fetch_add_explicit(&words[0], 2, memory_order_relaxed, memory_scope_device);
  atomic_fetch_min(&words[1], -(int)ID);
  int seen = atomic_load(&words[2]);
  while (!atomic_compare_exchange_weak(&words[2], &seen, seen + 3))
    ;
  if (!atomic_flag_test_and_set(flag))
    atomic_fetch_sub(&words[3], 1);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
  atomic_store(real, 2.5f);
}

// More branches on one value than InstCombine is shown.
kernel void crowded_branches(global int *out) {
#pragma unroll
  for (int i = 0; i < 80; i++)
    if (ID > i * 37 % 80)
      atomic_add(&out[ID], i);
}

kernel void endless(global int *out, int never) {
  out[ID] = 1;
  if (never)
    for (;;)
      atomic_inc(out);
}
