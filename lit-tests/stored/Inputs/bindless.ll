; ModuleID = 'spir.ll'
source_filename = "grid.cl"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1-p2490368:32:32:32"
target triple = "spir64"

@weights = dso_local local_unnamed_addr addrspace(2) constant [4 x i32] [i32 1, i32 10, i32 100, i32 1000], align 4
@mirror.first = internal unnamed_addr addrspace(3) global [4 x i32] undef, align 4

; Function Attrs: convergent mustprogress nofree norecurse nounwind willreturn
define dso_local spir_kernel void @scale(ptr addrspace(1) noundef readonly align 4 nocapture %0, ptr addrspace(1) noundef writeonly align 4 nocapture %1, float noundef %2, i32 noundef %3, i32 "kerf.hidden"="buffer-offset" %4, i32 "kerf.hidden"="buffer-offset" %5, i32 "kerf.hidden"="buffer-handle" %6, i32 "kerf.hidden"="buffer-handle" %7) local_unnamed_addr #0 !kernel_arg_addr_space !4 !kernel_arg_access_qual !5 !kernel_arg_type !6 !kernel_arg_base_type !6 !kernel_arg_type_qual !7 !kerf.sections !8 {
  %9 = tail call spir_func i64 @_Z13get_global_idj(i32 noundef 0) #7
  %10 = trunc i64 %9 to i32
  %11 = icmp slt i32 %10, %3
  br i1 %11, label %12, label %24

12:                                               ; preds = %8
  %13 = sext i32 %10 to i64
  %14 = trunc i64 %13 to i32
  %15 = mul i32 %14, 4
  %16 = add i32 %4, %15
  %17 = inttoptr i32 %6 to ptr addrspace(2490368)
  %18 = call float @kerf.buffer.load.f32(ptr addrspace(2490368) %17, i32 %16, i32 4, i1 false)
  %19 = fmul float %18, %2
  %20 = trunc i64 %13 to i32
  %21 = mul i32 %20, 4
  %22 = add i32 %5, %21
  %23 = inttoptr i32 %7 to ptr addrspace(2490368)
  call void @kerf.buffer.store.f32(ptr addrspace(2490368) %23, i32 %22, float %19, i32 4, i1 false)
  br label %24

24:                                               ; preds = %12, %8
  ret void
}

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare dso_local spir_func i64 @_Z13get_global_idj(i32 noundef) local_unnamed_addr #1

; Function Attrs: convergent mustprogress nofree norecurse nounwind willreturn
define dso_local spir_kernel void @bias(ptr addrspace(1) noundef readonly align 4 nocapture %0, ptr addrspace(1) noundef writeonly align 4 nocapture %1, i32 noundef %2, i32 noundef %3, i32 "kerf.hidden"="buffer-offset" %4, i32 "kerf.hidden"="buffer-offset" %5, i32 "kerf.hidden"="buffer-handle" %6, i32 "kerf.hidden"="buffer-handle" %7) local_unnamed_addr #0 !kernel_arg_addr_space !4 !kernel_arg_access_qual !5 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !7 !kerf.sections !8 {
  %9 = tail call spir_func i64 @_Z13get_global_idj(i32 noundef 0) #7
  %10 = trunc i64 %9 to i32
  %11 = icmp slt i32 %10, %3
  br i1 %11, label %12, label %25

12:                                               ; preds = %8
  %13 = sext i32 %10 to i64
  %14 = trunc i64 %13 to i32
  %15 = mul i32 %14, 4
  %16 = add i32 %4, %15
  %17 = inttoptr i32 %6 to ptr addrspace(2490368)
  %18 = call float @kerf.buffer.load.f32(ptr addrspace(2490368) %17, i32 %16, i32 4, i1 false)
  %19 = sitofp i32 %2 to float
  %20 = fadd float %18, %19
  %21 = trunc i64 %13 to i32
  %22 = mul i32 %21, 4
  %23 = add i32 %5, %22
  %24 = inttoptr i32 %7 to ptr addrspace(2490368)
  call void @kerf.buffer.store.f32(ptr addrspace(2490368) %24, i32 %23, float %20, i32 4, i1 false)
  br label %25

25:                                               ; preds = %12, %8
  ret void
}

; Function Attrs: convergent norecurse nounwind
define dso_local spir_kernel void @mirror(ptr addrspace(1) noalias noundef align 4 nocapture %0, ptr addrspace(3) noundef align 4 nocapture %1, i32 "kerf.hidden"="buffer-offset" %2, i32 "kerf.hidden"="buffer-handle" %3) local_unnamed_addr #2 !kernel_arg_addr_space !11 !kernel_arg_access_qual !12 !kernel_arg_type !13 !kernel_arg_base_type !13 !kernel_arg_type_qual !14 !kerf.sections !15 {
  %5 = tail call spir_func i64 @_Z12get_local_idj(i32 noundef 0) #7
  %6 = trunc i64 %5 to i32
  %7 = sext i32 %6 to i64
  %8 = trunc i64 %7 to i32
  %9 = mul i32 %8, 4
  %10 = add i32 %2, %9
  %11 = inttoptr i32 %3 to ptr addrspace(2490368)
  %12 = call i32 @kerf.buffer.load.i32(ptr addrspace(2490368) %11, i32 %10, i32 4, i1 false)
  %13 = getelementptr inbounds [4 x i32], ptr addrspace(2) @weights, i64 0, i64 %7
  %14 = load i32, ptr addrspace(2) %13, align 4, !tbaa !17
  %15 = mul nsw i32 %14, %12
  %16 = getelementptr inbounds [4 x i32], ptr addrspace(3) @mirror.first, i64 0, i64 %7
  store i32 %15, ptr addrspace(3) %16, align 4, !tbaa !17
  %17 = getelementptr inbounds i32, ptr addrspace(3) %1, i64 %7
  store i32 %15, ptr addrspace(3) %17, align 4, !tbaa !17
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #8
  %18 = sub nsw i32 3, %6
  %19 = sext i32 %18 to i64
  %20 = getelementptr inbounds i32, ptr addrspace(3) %1, i64 %19
  %21 = load i32, ptr addrspace(3) %20, align 4, !tbaa !17
  %22 = load i32, ptr addrspace(3) @mirror.first, align 4, !tbaa !17
  %23 = add nsw i32 %22, %21
  %24 = inttoptr i32 %3 to ptr addrspace(2490368)
  call void @kerf.buffer.store.i32(ptr addrspace(2490368) %24, i32 %10, i32 %23, i32 4, i1 false)
  ret void
}

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare dso_local spir_func i64 @_Z12get_local_idj(i32 noundef) local_unnamed_addr #1

; Function Attrs: convergent nounwind
declare dso_local spir_func void @_Z7barrierj(i32 noundef) local_unnamed_addr #3

; Function Attrs: convergent nounwind
define spir_kernel void @affine(ptr addrspace(1) noalias noundef align 4 %x, i32 noundef %n, ptr addrspace(1) noalias noundef align 4 %y, i32 "kerf.hidden"="buffer-offset" %x.offset, i32 "kerf.hidden"="buffer-offset" %y.offset, i32 "kerf.hidden"="buffer-handle" %x.handle, i32 "kerf.hidden"="buffer-handle" %y.handle) #4 !kernel_arg_addr_space !21 !kernel_arg_access_qual !22 !kernel_arg_type !23 !kernel_arg_base_type !23 !kernel_arg_type_qual !24 !kerf.sections !25 !kernel_arg_name !28 {
entry:
  %0 = call spir_func i64 @_Z13get_global_idj(i32 noundef 0) #7
  %1 = trunc i64 %0 to i32
  %2 = icmp slt i32 %1, %n
  br i1 %2, label %entry2, label %stage.done3

entry2:                                           ; preds = %entry
  %3 = sext i32 %1 to i64
  %4 = trunc i64 %3 to i32
  %5 = mul i32 %4, 4
  %6 = add i32 %x.offset, %5
  %7 = inttoptr i32 %x.handle to ptr addrspace(2490368)
  %8 = call float @kerf.buffer.load.f32(ptr addrspace(2490368) %7, i32 %6, i32 4, i1 false)
  %9 = fmul float %8, 2.000000e+00
  %10 = sext i32 %1 to i64
  %11 = fadd float %9, -1.000000e+00
  %12 = trunc i64 %10 to i32
  %13 = mul i32 %12, 4
  %14 = add i32 %y.offset, %13
  %15 = inttoptr i32 %y.handle to ptr addrspace(2490368)
  call void @kerf.buffer.store.f32(ptr addrspace(2490368) %15, i32 %14, float %11, i32 4, i1 false)
  br label %stage.done3

stage.done3:                                      ; preds = %entry2, %entry
  ret void
}

; Function Attrs: nounwind willreturn memory(write)
declare void @kerf.buffer.store.f32(ptr addrspace(2490368), i32, float, i32, i1) #5

; Function Attrs: nounwind willreturn memory(read)
declare float @kerf.buffer.load.f32(ptr addrspace(2490368), i32, i32, i1) #6

; Function Attrs: nounwind willreturn memory(write)
declare void @kerf.buffer.store.i32(ptr addrspace(2490368), i32, i32, i32, i1) #5

; Function Attrs: nounwind willreturn memory(read)
declare i32 @kerf.buffer.load.i32(ptr addrspace(2490368), i32, i32, i1) #6

attributes #0 = { convergent mustprogress nofree norecurse nounwind willreturn "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { convergent mustprogress nofree nounwind willreturn memory(none) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { convergent norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #3 = { convergent nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #4 = { convergent nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #5 = { nounwind willreturn memory(write) }
attributes #6 = { nounwind willreturn memory(read) }
attributes #7 = { convergent nounwind willreturn memory(none) }
attributes #8 = { convergent nounwind }

!llvm.module.flags = !{!0, !1}
!opencl.ocl.version = !{!2}
!opencl.spir.version = !{!2}
!kerf.applied = !{!3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 7, !"frame-pointer", i32 2}
!2 = !{i32 1, i32 2}
!3 = !{!"affine = scale(x, t, 2.0, n); bias(t, y, -1, n); temp t"}
!4 = !{i32 1, i32 1, i32 0, i32 0}
!5 = !{!"none", !"none", !"none", !"none"}
!6 = !{!"float*", !"float*", !"float", !"int"}
!7 = !{!"const", !"", !"", !""}
!8 = !{!9}
!9 = !{!"stateful", i32 1, !"{\22buffers\22:[{\22addressing\22:\22stateful\22,\22arg\22:0,\22atomic\22:false,\22base\22:\22allocation\22,\22handle_arg\22:6,\22needs_size_promise\22:true,\22offset_arg\22:4,\22read\22:true,\22slot\22:null,\22written\22:false},{\22addressing\22:\22stateful\22,\22arg\22:1,\22atomic\22:false,\22base\22:\22allocation\22,\22handle_arg\22:7,\22needs_size_promise\22:true,\22offset_arg\22:5,\22read\22:false,\22slot\22:null,\22written\22:true}],\22mode\22:\22bindless\22,\22promises\22:{\22max_buffer_bytes\22:4294967295,\22positive_offsets\22:false},\22slot_count\22:0}"}
!10 = !{!"float*", !"float*", !"int", !"int"}
!11 = !{i32 1, i32 3}
!12 = !{!"none", !"none"}
!13 = !{!"int*", !"int*"}
!14 = !{!"restrict", !""}
!15 = !{!16}
!16 = !{!"stateful", i32 1, !"{\22buffers\22:[{\22addressing\22:\22stateful\22,\22arg\22:0,\22atomic\22:false,\22base\22:\22allocation\22,\22handle_arg\22:3,\22needs_size_promise\22:true,\22offset_arg\22:2,\22read\22:true,\22slot\22:null,\22written\22:true}],\22mode\22:\22bindless\22,\22promises\22:{\22max_buffer_bytes\22:4294967295,\22positive_offsets\22:false},\22slot_count\22:0}"}
!17 = !{!18, !18, i64 0}
!18 = !{!"int", !19, i64 0}
!19 = !{!"omnipotent char", !20, i64 0}
!20 = !{!"Simple C/C++ TBAA"}
!21 = !{i32 1, i32 0, i32 1}
!22 = !{!"none", !"none", !"none"}
!23 = !{!"float*", !"int", !"float*"}
!24 = !{!"const", !"", !""}
!25 = !{!26, !27}
!26 = !{!"fusion", i32 1, !"{\22barriers\22:[],\22coarsening\22:1,\22contract\22:{\22conditions\22:[],\22dimensions\22:[0],\22global_offset\22:true,\22max_items\22:2147483647,\22non_uniform\22:true},\22parameters\22:[\22x\22,\22n\22,\22y\22],\22plan\22:\22affine = scale(x, t, 2.0, n); bias(t, y, -1, n); temp t\22,\22stages\22:[\22scale\22,\22bias\22],\22temporaries\22:[\22t\22]}"}
!27 = !{!"stateful", i32 1, !"{\22buffers\22:[{\22addressing\22:\22stateful\22,\22arg\22:0,\22atomic\22:false,\22base\22:\22allocation\22,\22handle_arg\22:5,\22needs_size_promise\22:true,\22offset_arg\22:3,\22read\22:true,\22slot\22:null,\22written\22:false},{\22addressing\22:\22stateful\22,\22arg\22:2,\22atomic\22:false,\22base\22:\22allocation\22,\22handle_arg\22:6,\22needs_size_promise\22:true,\22offset_arg\22:4,\22read\22:false,\22slot\22:null,\22written\22:true}],\22mode\22:\22bindless\22,\22promises\22:{\22max_buffer_bytes\22:4294967295,\22positive_offsets\22:false},\22slot_count\22:0}"}
!28 = !{!"x", !"n", !"y"}
