// PTX cannot define a variable that holds its own address, so a table of pointers stays outside the buffer.
// DEFINE: %{compile} = %clang -O2 -nogpulib -S %s -o - -mllvm -kerf-passes='internalize,kerf-layout<apply>' \
// DEFINE:   -mllvm -internalize-public-api-list=letter
// Even without kerf, clang 19 and 20 crash on such a table, and clang 21 drops the kernel's body.
// RUN: %if llvm22 %{ %{compile} -target nvptx64-nvidia-cuda | FileCheck %s --check-prefix=PTX %}
// RUN: %{compile} -target amdgcn-amd-amdhsa -mcpu=gfx900 | FileCheck %s --check-prefix=AMDGPU --implicit-check-not=words

// PTX: .const {{.*}} [[BUFFER:kerf.*cb1]][8] =
// PTX: .const {{.*}} words[2] = {[[BUFFER]], [[BUFFER]]+4};

// AMDGPU: .quad {{(\.L)?}}kerf.cb1+16
constant char *constant words[] = {"one", "two"};

kernel void letter(global char *out, int word, int position) { *out = words[word][position]; }
