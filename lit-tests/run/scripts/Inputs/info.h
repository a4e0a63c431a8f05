// What RenderScript's runtime passes to an expanded kernel.

typedef struct {
  void *in[8];
  unsigned in_stride[8], in_count;
  void *out[8];
  unsigned out_stride[8], out_count, size[9], position[9];
  const void *user;
  unsigned user_size;
} info;
