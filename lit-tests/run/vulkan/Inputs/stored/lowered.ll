; ModuleID = 'stored.cl'
source_filename = "stored.cl"
target datalayout = "e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir"

; Function Attrs: convergent norecurse nounwind
define dso_local spir_kernel void @mirror(ptr addrspace(1) noundef align 1 captures(none) %0, float noundef %1) local_unnamed_addr #0 !kernel_arg_addr_space !7 !kernel_arg_access_qual !8 !kernel_arg_type !9 !kernel_arg_base_type !9 !kernel_arg_type_qual !10 !kerf.sections !11 {
  %3 = call i32 @kerf.vulkan.argument_0.i32()
  %4 = call float @kerf.vulkan.Bitcast.f32.i32(i32 %3)
  %5 = tail call i32 @kerf.vulkan.LocalInvocationId_0.i32(), !range !13
  %6 = lshr i32 %5, 2
  %7 = call i32 @kerf.vulkan.load.i32.p1.i32(ptr addrspace(1) %0, i32 %6)
  %8 = shl i32 %5, 3
  %9 = and i32 %8, 24
  %10 = lshr i32 %7, %9
  %11 = and i32 %10, 255
  call void @kerf.vulkan.barrier_all()
  %12 = uitofp i32 %11 to float
  %13 = call float @kerf.vulkan.NMin.f32.f32.f32(float %12, float %4)
  %14 = fptoui float %13 to i32
  %15 = and i32 %14, 255
  %16 = freeze i32 %15
  %17 = and i32 %16, 255
  %18 = xor i32 %9, 24
  %19 = shl nuw i32 %17, %18
  %20 = shl nuw i32 255, %18
  %21 = xor i32 %20, -1
  %22 = or i32 %19, %21
  %23 = call i32 @kerf.vulkan.AtomicAnd.i32.p1.i32.i32(ptr addrspace(1) %0, i32 %6, i32 %22)
  %24 = call i32 @kerf.vulkan.AtomicOr.i32.p1.i32.i32(ptr addrspace(1) %0, i32 %6, i32 %19)
  ret void
}

; Function Attrs: mustprogress nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @kerf.vulkan.LocalInvocationId_0.i32() local_unnamed_addr #1

; Function Attrs: convergent nounwind willreturn
declare void @kerf.vulkan.barrier_all() #2

; Function Attrs: nounwind speculatable willreturn memory(none)
declare i32 @kerf.vulkan.argument_0.i32() #3

; Function Attrs: nounwind willreturn memory(argmem: read)
declare i32 @kerf.vulkan.load.i32.p1.i32(ptr addrspace(1), i32) #4

; Function Attrs: nounwind willreturn
declare i32 @kerf.vulkan.AtomicAnd.i32.p1.i32.i32(ptr addrspace(1), i32, i32) #5

; Function Attrs: nounwind willreturn
declare i32 @kerf.vulkan.AtomicOr.i32.p1.i32.i32(ptr addrspace(1), i32, i32) #5

; Function Attrs: nounwind speculatable willreturn memory(none)
declare float @kerf.vulkan.Bitcast.f32.i32(i32) #3

; Function Attrs: nounwind speculatable willreturn memory(none)
declare float @kerf.vulkan.NMin.f32.f32.f32(float, float) #3

attributes #0 = { convergent norecurse nounwind "kerf.vulkan.lowered" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent nounwind willreturn }
attributes #3 = { nounwind speculatable willreturn memory(none) }
attributes #4 = { nounwind willreturn memory(argmem: read) }
attributes #5 = { nounwind willreturn }

!llvm.module.flags = !{!0}
!opencl.ocl.version = !{!1}
!opencl.spir.version = !{!1}
!llvm.errno.tbaa = !{!2}
!kerf.vulkan.layout = !{!6}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 1, i32 2}
!2 = !{!3, !3, i64 0}
!3 = !{!"int", !4, i64 0}
!4 = !{!"omnipotent char", !5, i64 0}
!5 = !{!"Simple C/C++ TBAA"}
!6 = !{!"{\22version\22:1,\22kernels\22:[{\22name\22:\22mirror\22,\22id\22:1024,\22required_group_size\22:null,\22group_size\22:null,\22max_group_size\22:null,\22required_region_size\22:null,\22region_size\22:null,\22max_region_size\22:null,\22local_bytes\22:0,\22software_local_bytes\22:0,\22local_arrays\22:[],\22dynamic_local\22:null,\22region_bytes\22:0,\22software_region_bytes\22:0,\22region_arrays\22:[],\22constant_bytes\22:0,\22constants\22:[],\22constant_buffers\22:[],\22argument_bytes\22:8,\22args\22:[{\22index\22:0,\22kind\22:\22buffer\22,\22name\22:null,\22type\22:\22uchar*\22,\22offset\22:0,\22size\22:4,\22align\22:4,\22address_space\22:\22global\22,\22read\22:true,\22written\22:true,\22atomic\22:false,\22escapes\22:false},{\22index\22:1,\22kind\22:\22value\22,\22name\22:null,\22type\22:\22float\22,\22offset\22:4,\22size\22:4,\22align\22:4}],\22images\22:[],\22write_image_slots\22:0,\22byte_stores\22:[\22global\22],\22upper_bound\22:false,\22external_calls\22:[],\22limits\22:{\22local_bytes\22:32768,\22constant_bytes\22:65536,\22argument_bytes\22:1024,\22read_images\22:128,\22write_images\22:8,\22samplers\22:16},\22work_items\22:{\22global_offset\22:false,\22launch_variables\22:[],\22non_uniform\22:false,\22target\22:\22vulkan\22}}],\22profile\22:\22spir\22,\22constants\22:[],\22constant_buffers\22:[],\22reserved_constant_buffers\22:0,\22constant_pool\22:[],\22constant_pool_bytes\22:0,\22functions\22:[{\22name\22:\22mirror\22,\22id\22:1024},{\22name\22:\22kerf.vulkan.LocalInvocationId_0.i32\22,\22id\22:1025},{\22name\22:\22kerf.vulkan.barrier_all\22,\22id\22:1026}],\22sections\22:{\22work_items\22:1}}"}
!7 = !{i32 1, i32 0}
!8 = !{!"none", !"none"}
!9 = !{!"uchar*", !"float"}
!10 = !{!"", !""}
!11 = !{!12}
!12 = !{!"work_items", i32 1, !"{\22global_offset\22:false,\22launch_variables\22:[],\22non_uniform\22:false,\22target\22:\22vulkan\22}"}
!13 = !{i32 0, i32 -1}
