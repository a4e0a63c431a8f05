; ModuleID = 'spir.ll'
source_filename = "grid.cl"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"

@weights = dso_local local_unnamed_addr addrspace(2) constant [4 x i32] [i32 1, i32 10, i32 100, i32 1000], align 4
@mirror.first = internal unnamed_addr addrspace(3) global [4 x i32] undef, align 4

; Function Attrs: convergent norecurse nounwind
define dso_local spir_kernel void @mirror(ptr addrspace(1) noundef align 4 nocapture "kerf.restrict" %0, ptr addrspace(3) noundef align 4 nocapture %1) local_unnamed_addr #0 !kernel_arg_addr_space !5 !kernel_arg_access_qual !6 !kernel_arg_type !7 !kernel_arg_base_type !7 !kernel_arg_type_qual !8 !kerf.sections !9 {
  %3 = call i32 @kerf.vulkan.LocalInvocationId_0.i32(), !range !11
  %4 = call i32 @kerf.vulkan.load.i32.p1.i32(ptr addrspace(1) %0, i32 %3)
  %5 = call i32 @kerf.vulkan.load.i32.p2.i32(ptr addrspace(2) @weights, i32 %3)
  %6 = mul nsw i32 %5, %4
  call void @kerf.vulkan.store.p3.i32.i32(ptr addrspace(3) @mirror.first, i32 %3, i32 %6)
  call void @kerf.vulkan.store.p3.i32.i32(ptr addrspace(3) %1, i32 %3, i32 %6)
  call void @kerf.vulkan.barrier_local()
  %7 = sub nsw i32 3, %3
  %8 = call i32 @kerf.vulkan.load.i32.p3.i32(ptr addrspace(3) %1, i32 %7)
  %9 = call i32 @kerf.vulkan.load.i32.p3.i32(ptr addrspace(3) @mirror.first, i32 0)
  %10 = add nsw i32 %9, %8
  call void @kerf.vulkan.store.p1.i32.i32(ptr addrspace(1) %0, i32 %3, i32 %10)
  ret void
}

; Function Attrs: convergent nounwind
define spir_kernel void @affine(ptr addrspace(1) noalias noundef align 4 %x, i32 noundef %n, ptr addrspace(1) noalias noundef align 4 %y) #1 !kernel_arg_addr_space !12 !kernel_arg_access_qual !13 !kernel_arg_type !14 !kernel_arg_base_type !14 !kernel_arg_type_qual !15 !kerf.sections !16 !kernel_arg_name !18 {
entry:
  %0 = call i32 @kerf.vulkan.argument_0.i32()
  %1 = call i32 @kerf.vulkan.GlobalInvocationId_0.i32()
  %2 = call i32 @kerf.vulkan.launch_GlobalOffset_0.i32()
  %3 = add i32 %1, %2
  %4 = icmp slt i32 %3, %0
  br i1 %4, label %entry2, label %stage.done3

entry2:                                           ; preds = %entry
  %5 = call i32 @kerf.vulkan.load.i32.p1.i32(ptr addrspace(1) %x, i32 %3)
  %6 = call float @kerf.vulkan.Bitcast.f32.i32(i32 %5)
  %7 = fmul float %6, 2.000000e+00
  %8 = fadd float %7, -1.000000e+00
  %9 = call i32 @kerf.vulkan.Bitcast.i32.f32(float %8)
  call void @kerf.vulkan.store.p1.i32.i32(ptr addrspace(1) %y, i32 %3, i32 %9)
  br label %stage.done3

stage.done3:                                      ; preds = %entry2, %entry
  ret void
}

; Function Attrs: nounwind speculatable willreturn memory(none)
declare i32 @kerf.vulkan.GlobalInvocationId_0.i32() #2

; Function Attrs: nounwind speculatable willreturn memory(none)
declare i32 @kerf.vulkan.launch_GlobalOffset_0.i32() #2

; Function Attrs: nounwind speculatable willreturn memory(none)
declare i32 @kerf.vulkan.LocalInvocationId_0.i32() #2

; Function Attrs: convergent nounwind willreturn
declare void @kerf.vulkan.barrier_local() #3

; Function Attrs: nounwind speculatable willreturn memory(none)
declare i32 @kerf.vulkan.argument_0.i32() #2

; Function Attrs: nounwind willreturn memory(argmem: read)
declare i32 @kerf.vulkan.load.i32.p1.i32(ptr addrspace(1), i32) #4

; Function Attrs: nounwind willreturn memory(argmem: read)
declare i32 @kerf.vulkan.load.i32.p2.i32(ptr addrspace(2), i32) #4

; Function Attrs: nounwind willreturn memory(argmem: write)
declare void @kerf.vulkan.store.p3.i32.i32(ptr addrspace(3), i32, i32) #5

; Function Attrs: nounwind willreturn memory(argmem: read)
declare i32 @kerf.vulkan.load.i32.p3.i32(ptr addrspace(3), i32) #4

; Function Attrs: nounwind willreturn memory(argmem: write)
declare void @kerf.vulkan.store.p1.i32.i32(ptr addrspace(1), i32, i32) #5

; Function Attrs: nounwind speculatable willreturn memory(none)
declare float @kerf.vulkan.Bitcast.f32.i32(i32) #2

; Function Attrs: nounwind speculatable willreturn memory(none)
declare i32 @kerf.vulkan.Bitcast.i32.f32(float) #2

attributes #0 = { convergent norecurse nounwind "frame-pointer"="all" "kerf.vulkan.global-offset" "kerf.vulkan.lowered" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { convergent nounwind "frame-pointer"="all" "kerf.vulkan.global-offset" "kerf.vulkan.lowered" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #2 = { nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent nounwind willreturn }
attributes #4 = { nounwind willreturn memory(argmem: read) }
attributes #5 = { nounwind willreturn memory(argmem: write) }

!llvm.module.flags = !{!0, !1}
!opencl.ocl.version = !{!2}
!opencl.spir.version = !{!2}
!kerf.applied = !{!3}
!kerf.vulkan.layout = !{!4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 7, !"frame-pointer", i32 2}
!2 = !{i32 1, i32 2}
!3 = !{!"affine = scale(x, t, 2.0, n); bias(t, y, -1, n); temp t"}
!4 = !{!"{\22version\22:1,\22kernels\22:[{\22name\22:\22mirror\22,\22id\22:1024,\22required_group_size\22:null,\22group_size\22:null,\22max_group_size\22:null,\22required_region_size\22:null,\22region_size\22:null,\22max_region_size\22:null,\22local_bytes\22:16,\22software_local_bytes\22:0,\22local_arrays\22:[{\22name\22:\22mirror.first\22,\22offset\22:0,\22size\22:16,\22align\22:4,\22placement\22:\22hardware\22}],\22dynamic_local\22:null,\22region_bytes\22:0,\22software_region_bytes\22:0,\22region_arrays\22:[],\22constant_bytes\22:16,\22constants\22:[{\22name\22:\22weights\22,\22size\22:16,\22placement\22:\22hardware\22,\22buffer\22:1,\22offset\22:0,\22source\22:\22module\22,\22reached\22:true}],\22constant_buffers\22:[{\22number\22:1,\22size\22:16}],\22argument_bytes\22:16,\22args\22:[{\22index\22:0,\22kind\22:\22buffer\22,\22name\22:null,\22type\22:\22int*\22,\22offset\22:0,\22size\22:8,\22align\22:8,\22address_space\22:\22global\22,\22read\22:true,\22written\22:true,\22atomic\22:false,\22escapes\22:false},{\22index\22:1,\22kind\22:\22local\22,\22name\22:null,\22type\22:\22int*\22,\22offset\22:8,\22size\22:8,\22align\22:8,\22address_space\22:\22local\22,\22read\22:true,\22written\22:true,\22atomic\22:false,\22escapes\22:false}],\22images\22:[],\22write_image_slots\22:0,\22byte_stores\22:[],\22upper_bound\22:false,\22external_calls\22:[],\22limits\22:{\22local_bytes\22:32768,\22constant_bytes\22:65536,\22argument_bytes\22:1024,\22read_images\22:128,\22write_images\22:8,\22samplers\22:16},\22work_items\22:{\22global_offset\22:true,\22launch_variables\22:[],\22non_uniform\22:false,\22target\22:\22vulkan\22}},{\22name\22:\22affine\22,\22id\22:1025,\22required_group_size\22:null,\22group_size\22:null,\22max_group_size\22:null,\22required_region_size\22:null,\22region_size\22:null,\22max_region_size\22:null,\22local_bytes\22:0,\22software_local_bytes\22:0,\22local_arrays\22:[],\22dynamic_local\22:null,\22region_bytes\22:0,\22software_region_bytes\22:0,\22region_arrays\22:[],\22constant_bytes\22:0,\22constants\22:[],\22constant_buffers\22:[],\22argument_bytes\22:24,\22args\22:[{\22index\22:0,\22kind\22:\22buffer\22,\22name\22:\22x\22,\22type\22:\22float*\22,\22offset\22:0,\22size\22:8,\22align\22:8,\22address_space\22:\22global\22,\22read\22:true,\22written\22:false,\22atomic\22:false,\22escapes\22:false},{\22index\22:1,\22kind\22:\22value\22,\22name\22:\22n\22,\22type\22:\22int\22,\22offset\22:8,\22size\22:4,\22align\22:4},{\22index\22:2,\22kind\22:\22buffer\22,\22name\22:\22y\22,\22type\22:\22float*\22,\22offset\22:16,\22size\22:8,\22align\22:8,\22address_space\22:\22global\22,\22read\22:false,\22written\22:true,\22atomic\22:false,\22escapes\22:false}],\22images\22:[],\22write_image_slots\22:0,\22byte_stores\22:[],\22upper_bound\22:false,\22external_calls\22:[],\22limits\22:{\22local_bytes\22:32768,\22constant_bytes\22:65536,\22argument_bytes\22:1024,\22read_images\22:128,\22write_images\22:8,\22samplers\22:16},\22fusion\22:{\22barriers\22:[],\22coarsening\22:1,\22contract\22:{\22conditions\22:[],\22dimensions\22:[0],\22global_offset\22:true,\22max_items\22:2147483647,\22non_uniform\22:true},\22parameters\22:[\22x\22,\22n\22,\22y\22],\22plan\22:\22affine = scale(x, t, 2.0, n); bias(t, y, -1, n); temp t\22,\22stages\22:[\22scale\22,\22bias\22],\22temporaries\22:[\22t\22]},\22work_items\22:{\22global_offset\22:true,\22launch_variables\22:[],\22non_uniform\22:false,\22target\22:\22vulkan\22}}],\22profile\22:\22spir\22,\22constants\22:[{\22name\22:\22weights\22,\22size\22:16,\22placement\22:\22hardware\22,\22buffer\22:1,\22offset\22:0}],\22constant_buffers\22:[{\22number\22:1,\22size\22:16}],\22reserved_constant_buffers\22:0,\22constant_pool\22:[],\22constant_pool_bytes\22:0,\22functions\22:[{\22name\22:\22mirror\22,\22id\22:1024},{\22name\22:\22affine\22,\22id\22:1025},{\22name\22:\22kerf.vulkan.GlobalInvocationId_0.i32\22,\22id\22:1026},{\22name\22:\22kerf.vulkan.launch_GlobalOffset_0.i32\22,\22id\22:1027},{\22name\22:\22kerf.vulkan.LocalInvocationId_0.i32\22,\22id\22:1028},{\22name\22:\22kerf.vulkan.barrier_local\22,\22id\22:1029}],\22sections\22:{\22fusion\22:1,\22work_items\22:1}}"}
!5 = !{i32 1, i32 3}
!6 = !{!"none", !"none"}
!7 = !{!"int*", !"int*"}
!8 = !{!"restrict", !""}
!9 = !{!10}
!10 = !{!"work_items", i32 1, !"{\22global_offset\22:true,\22launch_variables\22:[],\22non_uniform\22:false,\22target\22:\22vulkan\22}"}
!11 = !{i32 0, i32 -1}
!12 = !{i32 1, i32 0, i32 1}
!13 = !{!"none", !"none", !"none"}
!14 = !{!"float*", !"int", !"float*"}
!15 = !{!"const", !"", !""}
!16 = !{!17, !10}
!17 = !{!"fusion", i32 1, !"{\22barriers\22:[],\22coarsening\22:1,\22contract\22:{\22conditions\22:[],\22dimensions\22:[0],\22global_offset\22:true,\22max_items\22:2147483647,\22non_uniform\22:true},\22parameters\22:[\22x\22,\22n\22,\22y\22],\22plan\22:\22affine = scale(x, t, 2.0, n); bias(t, y, -1, n); temp t\22,\22stages\22:[\22scale\22,\22bias\22],\22temporaries\22:[\22t\22]}"}
!18 = !{!"x", !"n", !"y"}
