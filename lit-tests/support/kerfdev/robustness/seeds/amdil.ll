; One of each of AMDIL's annotations.
@tile = internal addrspace(3) global [5 x i32] undef, align 4
@row = internal addrspace(3) global [3 x <4 x float>] undef, align 16
@shared.clregion = internal global [4 x i32] undef, align 4
@table = internal addrspace(2) constant [2 x i32] [i32 1, i32 2], align 4
@sizes = internal constant [17 x i8] c"RWG8,4,1RWR4,3,2\00"
@arrays = internal constant [2 x ptr] [ptr addrspacecast (ptr addrspace(3) @tile to ptr),
  ptr addrspacecast (ptr addrspace(3) @row to ptr)]
@regions = internal constant [1 x ptr] [ptr @shared.clregion]
@image.name = internal constant [6 x i8] c"image\00"
@limits.name = internal constant [7 x i8] c"limits\00"
@llvm.global.annotations = appending global [1 x {ptr, ptr, ptr, ptr, ptr, i32}] [{ptr, ptr, ptr, ptr, ptr, i32}
  {ptr @__OpenCL_k_kernel, ptr @sizes, ptr null, ptr @arrays, ptr @regions, i32 0}], section "llvm.metadata"
@llvm.image.annotations.__OpenCL_k_kernel = global [1 x {ptr, i32}] [{ptr, i32} {ptr @image.name, i32 1}]
@llvm.constpointer.annotations.__OpenCL_k_kernel = global [1 x {ptr, i32}] [{ptr, i32} {ptr @limits.name, i32 64}]

define void @__OpenCL_k_kernel(ptr addrspace(1) %image, ptr addrspace(2) %limits, ptr addrspace(1) %out) #0 {
  %v = load i32, ptr addrspace(2) @table
  store i32 %v, ptr addrspace(3) @tile
  store i32 %v, ptr addrspace(3) @row
  store i32 %v, ptr @shared.clregion
  store i32 %v, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-features"="+mwgs-3-16-2-1" }
