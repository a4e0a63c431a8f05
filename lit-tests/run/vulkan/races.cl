// Work-items that meet in one word. Inputs/races.py launches them.
//
// REQUIRES: vulkan, llvm22
// RUN: %python %S/Inputs/races.py %s %t

// Groups of eight race for each element, and no two values share a bit, so any mixture shows.
kernel void elect_bytes(global uchar *out) { out[get_global_id(0) / 8] = 1 << get_global_id(0) % 8; }
kernel void elect_shorts(global ushort *out) { out[get_global_id(0) / 8] = 0x101 << get_global_id(0) % 8; }

// The atomic makes this an array of 64-bit words.
kernel void elect_local(global uchar *out) {
  local long words[2];
  size_t id = get_local_id(0);
  ((local uchar *)words)[id / 8] = 1 << id % 8;
  atom_inc(&words[1]);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0) / 8] = ((local uchar *)words)[id / 8];
}

// Only the low byte is contested, so the high one must arrive.
kernel void short_and_byte(global ushort *out) {
  size_t id = get_global_id(0);
  global uchar *cell = (global uchar *)&out[id / 2];
  if (id % 2)
    *(global ushort *)cell = 0x0701;
  else
    *cell = 2;
}

// Neighbours keep one another retrying.
kernel void stripes(global uchar *out, int n) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0))
    out[i] = i % 251;
}

// Sequential consistency turns these into other instructions, which must give the same values.
kernel void sequential(global atomic_int *cells, global int *out) {
  atomic_store(&cells[0], 5);
  out[0] = atomic_load(&cells[0]);
  int expected = 4;
  out[1] = atomic_compare_exchange_strong(&cells[0], &expected, 6);
  out[2] = expected;
  out[3] = atomic_compare_exchange_strong(&cells[0], &expected, 7);
  out[4] = atomic_load_explicit(&cells[1], memory_order_relaxed);
}
