// -kerf-path gives an option any path.
// RUN: rm -rf %t && mkdir -p '%t/a (1), b; <c>=d' && cd %t
// DEFINE: %{odd} = a (1), b; <c>=d
// DEFINE: %{kerf} = %clang -target spir64 -O1 -S -emit-llvm %s -o k.ll
// DEFINE: %{opt} = %opt -disable-output k.ll

// RUN: %{kerf} -mllvm '-kerf-passes=kerf-layout<json=@report;data=@data;profile=amdil>' \
// RUN:   -mllvm '-kerf-path=report=%{odd}/clang.json' -mllvm '-kerf-path=data=%{odd}/clang.txt'
// RUN: %{opt} '-passes=kerf-layout<json=@report;data=@data;profile=amdil>' \
// RUN:   '-kerf-path=report=%{odd}/opt.json' '-kerf-path=data=%{odd}/opt.txt'
// RUN: grep '"pick"' '%{odd}/opt.json' && cmp '%{odd}/clang.json' '%{odd}/opt.json'
// RUN: test -s '%{odd}/opt.txt' && cmp '%{odd}/clang.txt' '%{odd}/opt.txt'

// RUN: %if llvm22 %{ %{kerf} -mllvm '-kerf-passes=kerf-vulkan<out=@out>' -mllvm '-kerf-path=out=%{odd}/clang' %}
// RUN: %if llvm22 %{ %{opt} '-passes=kerf-vulkan<out=@out>' '-kerf-path=out=%{odd}/opt' %}
// RUN: %if llvm22 %{ cmp '%{odd}/clang/pick.spv' '%{odd}/opt/pick.spv' %}

// The flags that take a path need nothing special.
// RUN: %{kerf} && echo 'F = pick(x); pick(y)' > '%{odd}/a.plan' && echo > '%{odd}/b.ll'
// RUN: %{opt} -passes=kerf-fuse '-kerf-plan-file=%{odd}/a.plan' '-kerf-source=%{odd}/b.ll' '-kerf-reflect=%{odd}/r.json'
// RUN: grep '"F"' '%{odd}/r.json'

// A name that no flag defines is a file's.
// RUN: %{opt} '-passes=kerf-layout<json=@plain>' && test -s @plain

// RUN: not %{opt} '-passes=kerf-layout<json=@x>' -kerf-path=x=a -kerf-path=x=b 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: error: kerf-layout: -kerf-path must give 'x' exactly one path

// RUN: not %{opt} '-passes=kerf-layout<json=a,b.json>' 2>&1 | FileCheck %s --check-prefix=ADVICE
// RUN: not %{opt} '-passes=kerf-layout<json=a;b.json>' 2>&1 | FileCheck %s --check-prefix=ADVICE
// RUN: not %{kerf} -mllvm '-kerf-passes=kerf-layout<json=a (1).json>' 2>&1 | FileCheck %s --check-prefix=ADVICE
// RUN: not %{kerf} -mllvm '-kerf-passes=kerf-layout<json=a,b.json>' 2>&1 | FileCheck %s --check-prefix=ADVICE
// ADVICE: write @NAME and add -kerf-path=NAME=PATH

constant int table[3] = {4, 5, 6};
kernel void pick(global int *data) { data[get_global_id(0)] = table[data[get_global_id(0)]]; }
