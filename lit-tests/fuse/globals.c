// Stages may not communicate. The analysis sees the same at -O0 as at -O2.
// RUN: %metadata writer=35 reader=35 bystander=35 indirect=35 pure=35 lookup=35 opaque=35 root_of=35 checks=35 > %t.meta
// RUN: clang -g -S -emit-llvm %s -o - | %metadata - %t.meta > %t.0.ll
// RUN: clang -g -O2 -S -emit-llvm %s -o - | %metadata - %t.meta > %t.2.ll
// DEFINE: %{stages} =
// DEFINE: %{fuse} = %opt -passes='kerf-fuse<name=f;kernels=%{stages}>' -disable-output
// DEFINE: %{accepted} = %{fuse} %t.0.ll && %{fuse} %t.2.ll
// DEFINE: %{refused} = not %{fuse} %t.0.ll 2> %t.err && not %{fuse} %t.2.ll 2>> %t.err && FileCheck %s < %t.err --check-prefix

#include <errno.h>
#include <math.h>

float last, gain, *table;
static const float weights[] = {1, 2, 3, 5};
float elsewhere(float);

float writer(float v) { return last = v; }
float reader(float v) { return v + last; }
// REDEFINE: %{stages} = writer+pure+reader
// RUN: %{refused} WRITE-READ
// WRITE-READ-COUNT-2: globals.c:[[@LINE-3]]:{{.*}} its stages communicate: 'writer' writes the global 'last' at {{.*}}globals.c:[[@LINE-4]]:{{.*}} and 'reader' reads the global 'last'
// REDEFINE: %{stages} = reader+writer
// RUN: %{refused} READ-WRITE
// READ-WRITE-COUNT-2: 'reader' reads the global 'last' {{.*}} and 'writer' writes
// REDEFINE: %{stages} = writer+writer;assume-independent
// RUN: %{refused} TWICE
// TWICE-COUNT-2: 'writer' writes the global 'last' {{.*}} and 'writer' writes

float bystander(float v) { return v * gain * weights[(int)v & 3]; }
// REDEFINE: %{stages} = bystander+writer+bystander
// RUN: %{accepted}

__attribute__((noinline)) static void put(float *where, float v) { *where = v; }
float indirect(float v) { return put(&last, v), v; }
// REDEFINE: %{stages} = indirect+reader
// RUN: %{refused} HELPER
// HELPER-COUNT-2: 'indirect' writes the global 'last'

static int depth(int n) { return n < 2 ? n : depth(n - 1) + depth(n - 2); }
float pure(float v) {
  float own;
  put(&own, v);
  return own + depth(v);
}

float lookup(float v) { return table[(int)v]; }
// REDEFINE: %{stages} = lookup+lookup+reader
// RUN: %{accepted}
// REDEFINE: %{stages} = writer+lookup
// RUN: %{refused} POINTER
// POINTER-COUNT-2: may communicate: {{.*}} 'lookup' reads memory through a pointer of unknown origin{{.*}}assume-independent

float opaque(float v) { return elsewhere(v); }
// REDEFINE: %{stages} = opaque+pure
// RUN: %{accepted}
// REDEFINE: %{stages} = opaque+reader
// RUN: %{refused} CALL
// CALL-COUNT-2: 'opaque' writes unknown memory in a call to 'elsewhere'
// REDEFINE: %{stages} = opaque+reader+opaque;assume-independent
// RUN: %{accepted}

float root_of(float v) { return logf(v); }
float checks(float v) { return errno ? 0 : v; }
// REDEFINE: %{stages} = root_of+lookup+root_of+writer;assume-independent
// RUN: %{accepted}
// REDEFINE: %{stages} = root_of+reader+root_of
// RUN: %{accepted}
// REDEFINE: %{stages} = root_of+checks
// RUN: %{refused} ERRNO
// ERRNO-COUNT-2: 'root_of' writes errno {{.*}} 'checks' reads errno
