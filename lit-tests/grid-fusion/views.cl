// An image may have been made from a buffer.
// RUN: %verdicts opencl %s %t.bc

kernel void copy(global const float *in, global float *out) { out[get_global_id(0)] = in[get_global_id(0)]; }
kernel void fetch(read_only image1d_buffer_t image, global float *out) {
  out[get_global_id(0)] = read_imagef(image, (int)get_global_id(0) + 1).x;
}
kernel void measure(read_only image2d_t image, global float *out) { out[get_global_id(0)] = get_image_width(image); }

// FUSES: F1 = copy(x, t); fetch(image, y) => it assumes that 'image' does not view 't'
// FUSES: F2 = copy(x, t); fetch(image, y); view image = x => it assumes that 'image' does not view 't'
// REFUSES: F = copy(x, t); fetch(image, y); view image = t => 'fetch' reads 't' through a texture, surface or image
// FUSES: F3 = copy(x, t); measure(image, y)
