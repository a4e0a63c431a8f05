// RenderScript's metadata in place of kerf.h, through opt and llc with no optimiser between them.
// RUN: clang --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx78 -nogpulib -O1 -g -S -emit-llvm %s -o %t.ll
// RUN: %metadata %t.ll scale=35 shift=43 reduce=total,4,add,1 > %t.script.ll
// RUN: %opt -passes=kerf-nvptx -kerf-merge=both:0,1.0,2 -kerf-reflect=%t.json -S %t.script.ll -o %t.once.ll
// RUN: llc -mcpu=sm_80 %t.once.ll -o - | FileCheck --implicit-check-not='.visible .func' %s
// RUN: %python -m kerfdev.layout %t.json && tr -d ' \n' < %t.json | FileCheck --check-prefix=JSON %s

// A second run changes nothing.
// RUN: %opt -passes=kerf-nvptx -kerf-merge=both:0,1.0,2 -S < %t.once.ll > %t.twice.ll
// RUN: opt -S < %t.once.ll | diff - %t.twice.ll

// CHECK-DAG: .visible .entry scale(
// CHECK-DAG: .visible .entry shift(
// CHECK-DAG: .visible .entry both(
// CHECK-DAG: .visible .entry total(
// CHECK-DAG: st.global.v4

// JSON:      "name":"scale"
// JSON-SAME: "arguments":[{"element_bytes":4,"role":"output"},{"element_bytes":4,"role":"input"},{"axis":0,"role":"size"}
// JSON-SAME: {"array":1,"role":"plane_pitch"}],"block_size":256,"elements_per_block":1024,"entry":"scale"
// JSON-SAME: "arguments":[{"bytes":4,"role":"result"},{"element_bytes":4,"role":"input"},{"role":"scratch"}
// JSON-SAME: "entry":"total","max_blocks":2048,"scratch_bytes":8320

float scale(float v) { return 2 * v; }
float shift(float v, unsigned x) { return v + x; }
__attribute__((used)) static void add(float *sum, float v) { *sum += v; }
