// What kerf knows of the runtime's functions.
// DEFINE: %{script} = clang --target=aarch64-none-linux-gnueabi -O1 -S -emit-llvm %s -o - | %metadata - look=35 scale=35 invoke=start
// DEFINE: %{fuse} = %opt -kerf-merge=both:0,1.0,2 -passes=kerf-cpu -S

// RUN: %{script} > %t.ll && %{fuse} %t.ll | FileCheck %s
// CHECK: 35 - both\0A{{.*}}isThreadable: yes

// A stage that writes an allocation may write the one that another reads.
// RUN: sed 's/18rsGetElementAt/18rsSetElementAt/' %t.ll | not %{fuse} 2>&1 | \
// RUN:   FileCheck %s --check-prefix=WRITES
// WRITES: 'look' writes unknown memory in a call to '{{.*}}rsSetElementAt_int

// The runtime defines no function that is not overloadable.
// RUN: sed 's/_Z18rsGetElementAt_int13rs_allocationj/rsGetElementAt_mine/' %t.ll | not %{fuse} 2>&1 | \
// RUN:   FileCheck %s --check-prefix=OWN
// OWN: 'look' writes unknown memory in a call to 'rsGetElementAt_mine'

// RUN: sed 's/_Z13rsUptimeNanosv/_Z12rsgGetHeightv/' %t.ll | %{fuse} | FileCheck %s --check-prefix=SERIAL
// RUN: sed 's/_Z13rsUptimeNanosv/_Z7rsGetDtv/' %t.ll | %{fuse} | FileCheck %s --check-prefix=SERIAL
// SERIAL: isThreadable: no

// A library's call counts only if the script reaches it.
// RUN: echo 'declare i64 @_Z12rsgGetHeightv() define i64 @_Z4idlev() { %%h = call i64 @_Z12rsgGetHeightv() ret i64 %%h }' > %t.idle.ll
// RUN: %{fuse} -kerf-source=%t.idle.ll %t.ll | FileCheck %s
// RUN: sed 's/_Z4idlev/_Z13rsUptimeNanosv/' %t.idle.ll > %t.reached.ll
// RUN: %{fuse} -kerf-source=%t.reached.ll %t.ll | FileCheck %s --check-prefix=SERIAL

#define RUNTIME __attribute__((overloadable))

typedef struct rs_allocation {
  void *parts[4];
} rs_allocation;

int RUNTIME rsGetElementAt_int(rs_allocation, unsigned);
unsigned RUNTIME rsAllocationGetDimX(rs_allocation);
long RUNTIME rsUptimeNanos(void);

rs_allocation table;
long started;

int look(int v) { return rsGetElementAt_int(table, v); }
int scale(int v) { return v * rsAllocationGetDimX(table); }
void start(void) { started = rsUptimeNanos(); }
