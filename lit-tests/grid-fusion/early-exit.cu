// A CUDA thread may return ahead of a barrier. In a fused kernel it would go on to the next stage instead.
// RUN: %verdicts cuda %s %t.bc

#define STAGE(name, body)                                                                                              \
  KERNEL void name(const int *in, int *out, int n) {                                                                   \
    int i = GLOBAL_ID(0), lane = LOCAL_ID(0);                                                                          \
    body;                                                                                                              \
  }
#define SHUFFLE(value) __nvvm_shfl_sync_bfly_i32(~0u, value, 1, 31)

STAGE(copy, out[i] = in[i])

// REFUSES: F = leaves(x, t, n); copy(t, y, n) => some threads of 'leaves' may return while others go on to a barrier
// FUSES: F1 = copy(x, t, n); leaves(t, y, n)
// FUSES: F2 = block_leaves(x, t, n); copy(t, y, n)
STAGE(leaves, if (i >= n) return; BARRIER(); out[i] = in[i])
STAGE(block_leaves, if (GROUP_ID(0) >= n) return; BARRIER(); out[i] = in[i])

// The rest of its warp would wait for it at the shuffle, while it waits for them at the barrier.
// REFUSES: F = lane_leaves(x, t, n); block_leaves(t, y, n) => go on to an operation of the whole warp
// FUSES: F3 = lane_leaves(x, t, n); copy(t, y, n)
// FUSES: F4 = warp_leaves(x, t, n); block_leaves(t, y, n)
STAGE(lane_leaves, if (lane >= 30) return; out[i] = SHUFFLE(in[i]))
STAGE(warp_leaves, if (lane >= 32) return; out[i] = SHUFFLE(in[i]))
