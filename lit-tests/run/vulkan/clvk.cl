// Modules from kerf-clspv, launched from their reflection under clvk's rules.
// REQUIRES: vulkan, llvm22
// RUN: %python %S/Inputs/clvk.py %s %t

// The buffer ends inside a word.
kernel void widen(global uint *out, global const uchar *in, int n) {
  for (int i = 0; i < n; ++i)
    out[i] = in[i];
}

// So does the local array, which is read through words.
kernel void last_byte(global uint *out, local uchar *scratch, int n) {
  atomic_xchg((local uint *)scratch + n / 4, 0x04030201);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[0] = scratch[n - 1];
}

kernel void ids(global uint *out) {
  size_t i = get_global_id(0) - get_global_offset(0);
  out[i] = get_group_id(0) * 1000 + get_local_size(0) * 100 + get_work_dim() * 10 + get_global_id(0) % 10;
}

kernel void specials(global float *x, global int *found) {
  size_t i = get_global_id(0);
  found[i] = isnan(x[i]) + 2 * isinf(x[i]) + 4 * (x[i] < INFINITY) + 8 * (x[i] != x[i]) + 16 * isnan(x[i] * 0);
  x[i] += 0.0f;
}

typedef struct {
  int words[100];
} Large;
kernel void large(global int *out, Large value, char tail) { out[0] = value.words[99] + tail; }

kernel void greet(void) {
  printf("hello\n");
  printf("%s %d%%\n", "all", 100);
}

kernel void count(global int *full) { full[get_global_id(0)] = printf("%d%c", 7, '\n', "surplus"); }

kernel void bytes(global uint *out, int n) {
  uchar own[16];
  local uchar shared[16];
  for (int i = 0; i < n; ++i)
    own[i] = 3 * i;
  shared[get_local_id(0)] = own[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_local_id(0)] = shared[n - 1 - get_local_id(0)];
}

kernel void texel(read_only image1d_buffer_t image, global float4 *out) { out[0] = read_imagef(image, 0); }
