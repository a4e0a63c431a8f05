#include <stddef.h>
#include <stdint.h>

void c_fused(float *out, const float *in, size_t n);
void c_unfused(float *out, float *between, const float *in, size_t n);
float c_sum(const float *in, size_t n);
void c_min_max(uint32_t *min_at, uint32_t *max_at, const float *in, size_t n);
uint32_t c_read(const uint32_t *in, size_t n);
