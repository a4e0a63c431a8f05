; ModuleID = 'nv.ll'
source_filename = "grid.cl"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@weights = dso_local local_unnamed_addr addrspace(4) constant [4 x i32] [i32 1, i32 10, i32 100, i32 1000], align 4
@__kerf_global_offset = weak addrspace(4) externally_initialized global [3 x i64] zeroinitializer
@__kerf_local_memory = external addrspace(3) global [0 x i8], align 128
@mirror.local = internal addrspace(3) global <{ [4 x i32] }> undef, align 4, !kerf.block !0

; Function Attrs: convergent mustprogress nofree noinline norecurse nounwind willreturn
define dso_local ptx_kernel void @scale(ptr addrspace(1) noundef readonly align 4 nocapture %0, ptr addrspace(1) noundef writeonly align 4 nocapture %1, float noundef %2, i32 noundef %3) local_unnamed_addr #0 !kernel_arg_addr_space !5 !kernel_arg_access_qual !6 !kernel_arg_type !7 !kernel_arg_base_type !7 !kernel_arg_type_qual !8 !kerf.sections !9 {
  %5 = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x(), !range !12
  %6 = zext i32 %5 to i64
  %7 = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !range !13
  %8 = zext i32 %7 to i64
  %9 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !range !14
  %10 = zext i32 %9 to i64
  %11 = mul nuw i64 %6, %8
  %12 = add nuw i64 %11, %10
  %13 = load i64, ptr addrspace(4) @__kerf_global_offset, align 8, !invariant.load !0
  %14 = add i64 %12, %13
  %15 = trunc i64 %14 to i32
  %16 = icmp slt i32 %15, %3
  br i1 %16, label %17, label %27

17:                                               ; preds = %4
  %18 = shl i64 %14, 32
  %19 = ashr exact i64 %18, 32
  %20 = trunc i64 %19 to i32
  %21 = mul i32 %20, 4
  %22 = zext i32 %21 to i64
  %23 = getelementptr i8, ptr addrspace(1) %0, i64 %22
  %24 = load float, ptr addrspace(1) %23, align 4, !tbaa !15
  %25 = fmul float %24, %2
  %26 = getelementptr i8, ptr addrspace(1) %1, i64 %22
  store float %25, ptr addrspace(1) %26, align 4, !tbaa !15
  br label %27

27:                                               ; preds = %17, %4
  ret void
}

; Function Attrs: convergent mustprogress nofree noinline norecurse nounwind willreturn
define dso_local ptx_kernel void @bias(ptr addrspace(1) noundef readonly align 4 nocapture %0, ptr addrspace(1) noundef writeonly align 4 nocapture %1, i32 noundef %2, i32 noundef %3) local_unnamed_addr #0 !kernel_arg_addr_space !5 !kernel_arg_access_qual !6 !kernel_arg_type !19 !kernel_arg_base_type !19 !kernel_arg_type_qual !8 !kerf.sections !9 {
  %5 = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x(), !range !12
  %6 = zext i32 %5 to i64
  %7 = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !range !13
  %8 = zext i32 %7 to i64
  %9 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !range !14
  %10 = zext i32 %9 to i64
  %11 = mul nuw i64 %6, %8
  %12 = add nuw i64 %11, %10
  %13 = load i64, ptr addrspace(4) @__kerf_global_offset, align 8, !invariant.load !0
  %14 = add i64 %12, %13
  %15 = trunc i64 %14 to i32
  %16 = icmp slt i32 %15, %3
  br i1 %16, label %17, label %28

17:                                               ; preds = %4
  %18 = shl i64 %14, 32
  %19 = ashr exact i64 %18, 32
  %20 = trunc i64 %19 to i32
  %21 = mul i32 %20, 4
  %22 = zext i32 %21 to i64
  %23 = getelementptr i8, ptr addrspace(1) %0, i64 %22
  %24 = load float, ptr addrspace(1) %23, align 4, !tbaa !15
  %25 = sitofp i32 %2 to float
  %26 = fadd float %24, %25
  %27 = getelementptr i8, ptr addrspace(1) %1, i64 %22
  store float %26, ptr addrspace(1) %27, align 4, !tbaa !15
  br label %28

28:                                               ; preds = %17, %4
  ret void
}

; Function Attrs: convergent noinline norecurse nounwind
define dso_local ptx_kernel void @mirror(ptr addrspace(1) noundef align 4 nocapture "kerf.restrict" %0, i32 "kerf.local-offset" %1) local_unnamed_addr #1 !kernel_arg_addr_space !20 !kernel_arg_access_qual !21 !kernel_arg_type !22 !kernel_arg_base_type !22 !kernel_arg_type_qual !23 !kerf.sections !24 {
  %3 = getelementptr i8, ptr addrspace(3) @__kerf_local_memory, i32 %1
  %4 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !range !14
  %5 = zext i32 %4 to i64
  %6 = shl i64 %5, 32
  %7 = ashr exact i64 %6, 32
  %8 = trunc i64 %7 to i32
  %9 = mul i32 %8, 4
  %10 = zext i32 %9 to i64
  %11 = getelementptr i8, ptr addrspace(1) %0, i64 %10
  %12 = load i32, ptr addrspace(1) %11, align 4, !tbaa !27
  %13 = getelementptr inbounds [4 x i32], ptr addrspace(4) @weights, i64 0, i64 %7
  %14 = load i32, ptr addrspace(4) %13, align 4, !tbaa !27
  %15 = mul nsw i32 %14, %12
  %16 = getelementptr inbounds [4 x i32], ptr addrspace(3) @mirror.local, i64 0, i64 %7
  store i32 %15, ptr addrspace(3) %16, align 4, !tbaa !27
  %17 = getelementptr inbounds i32, ptr addrspace(3) %3, i64 %7
  store i32 %15, ptr addrspace(3) %17, align 4, !tbaa !27
  tail call void @_Z7barrierj(i32 noundef 1) #5
  %18 = sub i64 12884901888, %6
  %19 = ashr exact i64 %18, 30
  %20 = getelementptr inbounds i8, ptr addrspace(3) %3, i64 %19
  %21 = load i32, ptr addrspace(3) %20, align 4, !tbaa !27
  %22 = load i32, ptr addrspace(3) @mirror.local, align 4, !tbaa !27
  %23 = add nsw i32 %22, %21
  store i32 %23, ptr addrspace(1) %11, align 4, !tbaa !27
  ret void
}

; Function Attrs: convergent nounwind
declare dso_local void @_Z7barrierj(i32 noundef) local_unnamed_addr #2

; Function Attrs: convergent nounwind
define ptx_kernel void @affine(ptr addrspace(1) noalias noundef align 4 %x, i32 noundef %n, ptr addrspace(1) noalias noundef align 4 %y) #3 !kernel_arg_addr_space !29 !kernel_arg_access_qual !30 !kernel_arg_type !31 !kernel_arg_base_type !31 !kernel_arg_type_qual !32 !kerf.sections !33 !kernel_arg_name !36 {
entry:
  %0 = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x(), !range !12
  %1 = zext i32 %0 to i64
  %2 = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !range !13
  %3 = zext i32 %2 to i64
  %4 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !range !14
  %5 = zext i32 %4 to i64
  %6 = mul nuw i64 %1, %3
  %7 = add nuw i64 %6, %5
  %8 = load i64, ptr addrspace(4) @__kerf_global_offset, align 8, !invariant.load !0
  %9 = add i64 %7, %8
  %10 = trunc i64 %9 to i32
  %11 = icmp slt i32 %10, %n
  br i1 %11, label %entry2, label %stage.done3

entry2:                                           ; preds = %entry
  %12 = shl i64 %9, 32
  %13 = ashr exact i64 %12, 32
  %14 = trunc i64 %13 to i32
  %15 = mul i32 %14, 4
  %16 = zext i32 %15 to i64
  %17 = getelementptr i8, ptr addrspace(1) %x, i64 %16
  %18 = load float, ptr addrspace(1) %17, align 4
  %19 = fmul float %18, 2.000000e+00
  %20 = fadd float %19, -1.000000e+00
  %21 = getelementptr i8, ptr addrspace(1) %y, i64 %16
  store float %20, ptr addrspace(1) %21, align 4
  br label %stage.done3

stage.done3:                                      ; preds = %entry2, %entry
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 2147483647) i32 @llvm.nvvm.read.ptx.sreg.ctaid.x() #4

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 1, 1025) i32 @llvm.nvvm.read.ptx.sreg.ntid.x() #4

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() #4

attributes #0 = { convergent mustprogress nofree noinline norecurse nounwind willreturn "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-features"="+ptx42" "uniform-work-group-size"="true" }
attributes #1 = { convergent noinline norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-features"="+ptx42" "uniform-work-group-size"="true" }
attributes #2 = { convergent nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-features"="+ptx42" }
attributes #3 = { convergent nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-features"="+ptx42" "uniform-work-group-size"="true" }
attributes #4 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #5 = { convergent nounwind }

!nvvm.annotations = !{}
!llvm.module.flags = !{!1, !2}
!opencl.ocl.version = !{!3}
!kerf.applied = !{!4}

!0 = !{}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 7, !"frame-pointer", i32 2}
!3 = !{i32 1, i32 2}
!4 = !{!"affine = scale(x, t, 2.0, n); bias(t, y, -1, n); temp t"}
!5 = !{i32 1, i32 1, i32 0, i32 0}
!6 = !{!"none", !"none", !"none", !"none"}
!7 = !{!"float*", !"float*", !"float", !"int"}
!8 = !{!"const", !"", !"", !""}
!9 = !{!10, !11}
!10 = !{!"work_items", i32 1, !"{\22global_offset\22:true,\22launch_variables\22:[\22__kerf_global_offset\22],\22non_uniform\22:false,\22target\22:\22nvptx\22}"}
!11 = !{!"stateful", i32 1, !"{\22buffers\22:[{\22addressing\22:\22both\22,\22arg\22:0,\22atomic\22:false,\22base\22:\22pointer\22,\22handle_arg\22:null,\22needs_size_promise\22:true,\22offset_arg\22:null,\22read\22:true,\22slot\22:null,\22written\22:false},{\22addressing\22:\22both\22,\22arg\22:1,\22atomic\22:false,\22base\22:\22pointer\22,\22handle_arg\22:null,\22needs_size_promise\22:true,\22offset_arg\22:null,\22read\22:false,\22slot\22:null,\22written\22:true}],\22mode\22:\22offset32\22,\22promises\22:{\22max_buffer_bytes\22:4294967295,\22positive_offsets\22:true},\22slot_count\22:0}"}
!12 = !{i32 0, i32 -1}
!13 = !{i32 1, i32 1025}
!14 = !{i32 0, i32 1024}
!15 = !{!16, !16, i64 0}
!16 = !{!"float", !17, i64 0}
!17 = !{!"omnipotent char", !18, i64 0}
!18 = !{!"Simple C/C++ TBAA"}
!19 = !{!"float*", !"float*", !"int", !"int"}
!20 = !{i32 1, i32 3}
!21 = !{!"none", !"none"}
!22 = !{!"int*", !"int*"}
!23 = !{!"restrict", !""}
!24 = !{!10, !25, !26}
!25 = !{!"work_items", i32 1, !"{\22local_offset\22:true}", i32 1}
!26 = !{!"stateful", i32 1, !"{\22buffers\22:[{\22addressing\22:\22both\22,\22arg\22:0,\22atomic\22:false,\22base\22:\22pointer\22,\22handle_arg\22:null,\22needs_size_promise\22:false,\22offset_arg\22:null,\22read\22:true,\22slot\22:null,\22written\22:true}],\22mode\22:\22offset32\22,\22promises\22:{\22max_buffer_bytes\22:4294967295,\22positive_offsets\22:true},\22slot_count\22:0}"}
!27 = !{!28, !28, i64 0}
!28 = !{!"int", !17, i64 0}
!29 = !{i32 1, i32 0, i32 1}
!30 = !{!"none", !"none", !"none"}
!31 = !{!"float*", !"int", !"float*"}
!32 = !{!"const", !"", !""}
!33 = !{!34, !10, !35}
!34 = !{!"fusion", i32 1, !"{\22barriers\22:[],\22coarsening\22:1,\22contract\22:{\22conditions\22:[],\22dimensions\22:[0],\22global_offset\22:true,\22max_items\22:2147483647,\22non_uniform\22:true},\22parameters\22:[\22x\22,\22n\22,\22y\22],\22plan\22:\22affine = scale(x, t, 2.0, n); bias(t, y, -1, n); temp t\22,\22stages\22:[\22scale\22,\22bias\22],\22temporaries\22:[\22t\22]}"}
!35 = !{!"stateful", i32 1, !"{\22buffers\22:[{\22addressing\22:\22both\22,\22arg\22:0,\22atomic\22:false,\22base\22:\22pointer\22,\22handle_arg\22:null,\22needs_size_promise\22:true,\22offset_arg\22:null,\22read\22:true,\22slot\22:null,\22written\22:false},{\22addressing\22:\22both\22,\22arg\22:2,\22atomic\22:false,\22base\22:\22pointer\22,\22handle_arg\22:null,\22needs_size_promise\22:true,\22offset_arg\22:null,\22read\22:false,\22slot\22:null,\22written\22:true}],\22mode\22:\22offset32\22,\22promises\22:{\22max_buffer_bytes\22:4294967295,\22positive_offsets\22:true},\22slot_count\22:0}"}
!36 = !{!"x", !"n", !"y"}
