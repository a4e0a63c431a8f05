// Three scripts with all their names in common go on meaning what they meant alone. This file is the runtime: it loads
// the linked library, and finds everything by its slot in .rs.info.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang -rdynamic %s -ldl -o runtime
// DEFINE: %{level} = -O2
// DEFINE: %{compile} = clang %{level} -fPIC -fcommon -S -emit-llvm -o - %S/Inputs/script.c
// DEFINE: %{meta} = %metadata - %S/Inputs/script.meta
// DEFINE: %{scripts} = %{compile} -DNUMBER=1 | %{meta} > a.ll && %{compile} -DNUMBER=2 | %{meta} > b.ll && \
// DEFINE:   %{compile} -DNUMBER=3 | %{meta} > c.ll
// DEFINE: %{plans} = -kerf-source=b.ll -kerf-source=c.ll -kerf-merge=chain:2,1.0,1.1,2 -kerf-invoke=again:1,0
// DEFINE: %{run} = clang -w -O2 -fPIC -shared all.bc -o all.so && ./runtime ./all.so
//
// RUN: %{scripts}
// RUN: %opt %{plans} -passes='kerf-cpu,kerf-internalize,default<O3>' a.ll -o all.bc 2>&1 | FileCheck %s
// RUN: %{run}
// CHECK:         warning: kerf-fuse: -kerf-source=b.ll: an earlier script has 'gain' too, so this one's variable is now 'gain.1'
// CHECK-COUNT-5: warning:
// CHECK-NOT:     warning:
//
// The plans may come in a later command than the link.
// REDEFINE: %{level} = -O0
// RUN: %{scripts}
// RUN: %opt -kerf-source=b.ll -kerf-source=c.ll -passes=kerf-fuse a.ll | %opt %{plans} -passes=kerf-cpu -o all.bc
// RUN: %{run}
//
// A script may have its loops already.
// RUN: %opt -passes=kerf-cpu b.ll -o b.bc && llvm-dis b.bc && %opt -passes=kerf-cpu a.ll -o a.bc
// RUN: %opt %{plans} -passes=kerf-cpu a.bc -o all.bc
// RUN: %{run}

#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "Inputs/info.h"

typedef struct rs_allocation {
  int *data;
} rs_allocation;

enum { SCRIPTS = 3, LENGTH = 37, ROOM = 16 };
static void *library, *variables[ROOM], *invokables[ROOM], *kernels[ROOM], *accumulators[ROOM], *combiners[ROOM];

static void for_each(int slot, int *data) {
  info row = {{data}, {sizeof(int)}, 1, {data}};
  ((void (*)(info *, unsigned, unsigned, unsigned))kernels[slot])(&row, 0, LENGTH, sizeof(int));
}

#define RUNTIME __attribute__((overloadable))
struct rs_script_call;
void RUNTIME rsClearObject(rs_allocation *object) { object->data = 0; }
int RUNTIME rsGetElementAt_int(rs_allocation from, unsigned x) { return from.data[x]; }
void RUNTIME rsForEachInternal(int slot, struct rs_script_call *options, int outputs, int inputs, rs_allocation *all) {
  for_each(slot, all->data);
}

// Looks up one word from each line of a section.
static void read_section(const char *header, int expected, const char *format, const char *suffix, void **symbols) {
  const char *line = strstr(dlsym(library, ".rs.info"), header);
  int count;
  assert(sscanf(line, "%*s %d", &count) == 1 && count == expected);
  for (int slot = 0; slot < count; ++slot) {
    char name[100];
    line = strchr(line, '\n') + 1;
    assert(sscanf(line, format, name) == 1);
    symbols[slot] = dlsym(library, strcat(name, suffix));
    assert(symbols[slot]);
  }
}

static int tables[SCRIPTS][4] = {{1, 2, 3, 4}, {50, 61, 72, 83}, {9, 8, 7, 6}};
static int gain_of(int script) { return script + 2; }
static int step(int script, int v) { return (v + (v & 1 ? 10 : 1) * (script + 1)) * gain_of(script); }
static int look_up(int script, int v) { return tables[script][v & 3]; }
static int *starts(int script) { return variables[3 * script + 1]; }
static rs_allocation *table(int script) { return variables[3 * script + 2]; }

static int *fresh_data(void) {
  static int data[LENGTH];
  for (int i = 0; i < LENGTH; ++i)
    data[i] = i;
  return data;
}

static void check_script(int script) {
  rs_allocation buffer = {fresh_data()};
  ((void (*)(rs_allocation *))invokables[2 * script + 1])(&buffer);
  for (int i = 0; i < LENGTH; ++i)
    assert(buffer.data[i] == (gain_of(script) > 2 ? step(script, i) : look_up(script, i)) - (script + 1));

  int sum = 0, other = 1000;
  info row = {{fresh_data()}, {sizeof(int)}, 1};
  ((void (*)(info *, unsigned, unsigned, int *))accumulators[script])(&row, 0, LENGTH, &sum);
  ((void (*)(int *, int *))combiners[script])(&sum, &other);
  assert(sum == 1000 + (script + 1) * LENGTH * (LENGTH - 1) / 2);
}

int main(int argc, char **argv) {
  library = dlopen(argv[1], RTLD_NOW);
  assert(library);
  read_section("exportVarCount", 3 * SCRIPTS, "%90s", "", variables);
  read_section("exportFuncCount", 2 * SCRIPTS + 1, "%90s", "", invokables);
  read_section("exportForEachCount", 3 * SCRIPTS + 1, "%*u - %90s", ".expand", kernels);
  read_section("exportReduceCount", SCRIPTS, "%*u - %*u - %*s - %*s - %90s", ".expand", accumulators);
  read_section("exportReduceCount", SCRIPTS, "%*u - %*u - %*s - %*s - %*s - %90s", "", combiners);
  assert(strstr(dlsym(library, ".rs.info"), "objectSlotCount: 3\n2\n5\n8\n"));

  ((void (*)(void))dlsym(library, "init"))();
  ((void (*)(void))invokables[0])();
  ((void (*)(void))invokables[2 * SCRIPTS])();
  ((void (*)(void))invokables[2 * SCRIPTS])();
  assert(*starts(0) == 2 && *starts(1) == 3 && *starts(2) == 1);

  for (int script = 0; script < SCRIPTS; ++script) {
    *(int *)variables[3 * script] = gain_of(script);
    table(script)->data = tables[script];
  }
  for (int script = 0; script < SCRIPTS; ++script)
    check_script(script);

  int *data = fresh_data();
  for_each(3 * SCRIPTS, data);
  for (int i = 0; i < LENGTH; ++i)
    assert(data[i] == look_up(1, step(0, step(2, i))));

  ((void (*)(void))dlsym(library, ".rs.dtor"))();
  assert(!table(0)->data && !table(1)->data && !table(2)->data);
}
