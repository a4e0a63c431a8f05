// What only device addresses can do, in kerf's form and in clspv's.
// REQUIRES: vulkan, llvm22
// RUN: %python %S/Inputs/physical.py %s %t

typedef struct Node {
  global struct Node *next;
  int value;
} Node;

// A list whose nodes alternate between two buffers.
kernel void list(global int *out, global Node *even, global Node *odd, int n) {
  global Node *head = 0;
  for (int i = 0; i < n; ++i) {
    global Node *node = (i % 2 ? odd : even) + i / 2;
    *node = (Node){head, i + 1};
    head = node;
  }
  for (; head; head = head->next)
    out[0] = 10 * out[0] + head->value;
}

kernel void compare(global int *out, global int *a, global int *b) {
  out[0] = a == b;
  out[1] = !a;
  out[2] = (a < b) + (a > b);
  out[3] = a && (ulong)(a + 3) - (ulong)a == 12;
}

// Through local memory, through an integer in a buffer, and through a private array that stays in memory.
kernel void relay(global int *out, global ulong *mailbox, int index) {
  global int *local shared;
  global int *table[100];
  for (int i = 0; i < 100; ++i)
    table[i] = out + i % 3;
  if (get_local_id(0) == 0)
    shared = table[index], mailbox[0] = (ulong)(out + 2);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  atomic_inc(shared);
  atomic_add((global int *)mailbox[0], 2);
}

constant char digits[] = "0123";

// One pointer may be in a buffer, in local memory or in a table.
kernel void choose(global int *out, constant char *text, int which) {
  local int near[2];
  near[0] = 5;
  int *number = which ? (int *)near : (int *)out;
  constant char *letters = which ? digits : text;
  out[1] = *number + letters[which + 1];
}

typedef struct {
  int padding[80];
} Large;
kernel void spilled(global int *out, Large large, global const short *in) { out[0] = in[1] + large.padding[79]; }
