// Assembly without a "memory" clobber may touch memory all the same, however it comes by the address.
// RUN: %verdicts cuda %s %t.bc
// RUN: %verdicts hip %s %t.bc

DEVICE float table[4096];
KERNEL void fill(const float *in) { table[GLOBAL_ID(0)] = in[GLOBAL_ID(0)]; }
KERNEL void copy(const float *in, float *out) { out[GLOBAL_ID(0)] = in[GLOBAL_ID(0)]; }

#ifdef __HIP__
#define LOAD(value, address) asm("flat_load_dword %0, %1\n s_waitcnt vmcnt(0)" : "=v"(value) : "v"(address))
#define LOAD_BY_NAME(value) asm("s_nop 0\nagain: s_load_dword %0, s[0:1], table@rel32@lo" : "=s"(value))
#define DOUBLE(value) asm("v_add_f32 %0, %0, %0 ; no global_load" : "+v"(value))
#else
#define LOAD(value, address) asm("ld.f32 %0, [%1];" : "=f"(value) : "l"(address))
#define LOAD_BY_NAME(value) asm("{ .reg .pred p; setp.eq.u32 p, 0, 0; @p ld.global.f32 %0, [table+4]; }" : "=f"(value))
#define DOUBLE(value) asm("add.f32 %0, %0, %0; // not out[i]" : "+f"(value))
#endif
#define READER(name, statement)                                                                                        \
  KERNEL void name(float *out, size_t address) {                                                                       \
    int i = GLOBAL_ID(0);                                                                                              \
    float value = 1;                                                                                                   \
    statement;                                                                                                         \
    out[i] = value;                                                                                                    \
  }

// REFUSES: F = fill(x); by_pointer(y, 0) => 'by_pointer'
READER(by_pointer, LOAD(value, table + i + 1))
// REFUSES: F = fill(x); by_integer(y, 0) => has effects that kerf does not know; access memory outside
READER(by_integer, LOAD(value, (size_t)table + 4 * (i + 1)))
// REFUSES: F = copy(x, t); by_argument(y, address_of_t) => the inline assembly '
READER(by_argument, LOAD(value, address + 4 * (i + 1)))
// REFUSES: F = fill(x); by_name(y, 0) => the inline assembly '
READER(by_name, LOAD_BY_NAME(value))
// FUSES: F1 = fill(x); in_registers(y, 0)
READER(in_registers, DOUBLE(value))
