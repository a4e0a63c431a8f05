// Just enough of a C library to run a test under qemu-user with no system root. Build it with -fno-builtin.
#include <stddef.h>

void *memcpy(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; ++i)
    ((char *)to)[i] = ((const char *)from)[i];
  return to;
}

void *memset(void *to, int byte, size_t size) {
  for (size_t i = 0; i < size; ++i)
    ((char *)to)[i] = byte;
  return to;
}

#ifdef __arm__
#define HELPERS(align)                                                                                                 \
  void __aeabi_memcpy##align(void *to, const void *from, size_t size) { memcpy(to, from, size); }                      \
  void __aeabi_memmove##align(void *to, const void *from, size_t size) { memmove(to, from, size); }                    \
  void __aeabi_memclr##align(void *to, size_t size) { memset(to, 0, size); }                                           \
  void __aeabi_memset##align(void *to, size_t size, int byte) { memset(to, byte, size); }
#define SYSTEM_CALL(arm, aarch64)                                                                                      \
  register long r0 __asm__("r0") = a, r1 __asm__("r1") = b, r2 __asm__("r2") = c, number __asm__("r7") = arm
#else
#define HELPERS(align)
#define SYSTEM_CALL(arm, aarch64)                                                                                      \
  register long r0 __asm__("x0") = a, r1 __asm__("x1") = b, r2 __asm__("x2") = c, number __asm__("x8") = aarch64
#endif

void *memmove(void *to, const void *from, size_t size) {
  if (to < from)
    return memcpy(to, from, size);
  while (size--)
    ((char *)to)[size] = ((const char *)from)[size];
  return to;
}

HELPERS()
HELPERS(4)
HELPERS(8)

static void system_call(long arm, long aarch64, long a, long b, long c) {
#ifdef __i386__
  // Its numbers for these calls are Arm's.
  __asm__ volatile("int $0x80" : "+a"(arm) : "b"(a), "c"(b), "d"(c) : "memory");
#else
  SYSTEM_CALL(arm, aarch64);
  __asm__ volatile("svc 0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(number) : "memory");
#endif
}

int puts(const char *text) {
  while (*text)
    system_call(4, 64, 1, (long)text++, 1);
  system_call(4, 64, 1, (long)"\n", 1);
  return 0;
}

int main(void);
#ifdef __i386__
__attribute__((force_align_arg_pointer))
#endif
void _start(void) {
  system_call(1, 93, main(), 0, 0);
}
