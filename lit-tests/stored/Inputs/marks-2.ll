; ModuleID = 'marks-1.c'
source_filename = "marks-1.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.kerf_shape_ = type { i64, i64 }
%struct.kerf_mark_ = type { ptr, ptr, ptr, i64, ptr, ptr, ptr, ptr, %struct.kerf_shape_, %struct.kerf_shape_, %struct.kerf_shape_, ptr, ptr, ptr, ptr }
%struct.kerf_parts_ = type { i64, i64, ptr, ptr, ptr, i64, i64 }
%struct.kerf_reducer_ = type { i64, i64, ptr, ptr, ptr, ptr }
%struct.settings = type { i32 }
%struct.kerf_array_ = type { ptr, i64 }
%struct.kerf_launch_ = type { ptr, ptr, i32, ptr, %struct.kerf_range, ptr, i64 }
%struct.kerf_range = type { i64, i64, i64, %struct.kerf_pitch, [8 x %struct.kerf_pitch] }
%struct.kerf_pitch = type { i64, i64 }
%struct.kerf_info_ = type { [8 x ptr], [8 x i32], i32, [8 x ptr], [8 x i32], i32, [9 x i32], [9 x i32], ptr, i32 }

@.str = private unnamed_addr constant [15 x i8] c"kerf.element.2\00", align 1
@.str.1 = private unnamed_addr constant [5 x i8] c"ramp\00", align 1
@.str.2 = private unnamed_addr constant [10 x i8] c"marks-1.c\00", align 1
@ramp_kerf_shapes = internal constant [2 x %struct.kerf_shape_] [%struct.kerf_shape_ { i64 4, i64 4 }, %struct.kerf_shape_ zeroinitializer], align 16
@ramp_kerf_mark = internal constant %struct.kerf_mark_ { ptr @.str, ptr @.str.1, ptr @.str.2, i64 23, ptr @ramp_kerf_expand, ptr null, ptr @ramp_kerf_body, ptr @ramp_kerf_shapes, %struct.kerf_shape_ { i64 4, i64 4 }, %struct.kerf_shape_ { i64 4, i64 4 }, %struct.kerf_shape_ zeroinitializer, ptr null, ptr null, ptr null, ptr null }, align 8
@.str.3 = private unnamed_addr constant [7 x i8] c"square\00", align 1
@square_kerf_shapes = internal constant [2 x %struct.kerf_shape_] [%struct.kerf_shape_ { i64 4, i64 4 }, %struct.kerf_shape_ zeroinitializer], align 16
@square_kerf_mark = internal constant %struct.kerf_mark_ { ptr @.str, ptr @.str.3, ptr @.str.2, i64 24, ptr @square_kerf_expand, ptr null, ptr @square_kerf_body, ptr @square_kerf_shapes, %struct.kerf_shape_ zeroinitializer, %struct.kerf_shape_ { i64 4, i64 4 }, %struct.kerf_shape_ zeroinitializer, ptr null, ptr null, ptr null, ptr null }, align 8
@.str.4 = private unnamed_addr constant [6 x i8] c"total\00", align 1
@total_kerf_shapes = internal constant [2 x %struct.kerf_shape_] [%struct.kerf_shape_ { i64 4, i64 4 }, %struct.kerf_shape_ zeroinitializer], align 16
@total_kerf_parts = internal global %struct.kerf_parts_ { i64 1, i64 4, ptr null, ptr null, ptr null, i64 0, i64 0 }, align 8
@total_kerf_mark = internal constant %struct.kerf_mark_ { ptr @.str, ptr @.str.4, ptr @.str.2, i64 25, ptr @total_kerf_expand, ptr null, ptr @total_kerf_body, ptr @total_kerf_shapes, %struct.kerf_shape_ zeroinitializer, %struct.kerf_shape_ { i64 4, i64 4 }, %struct.kerf_shape_ { i64 4, i64 4 }, ptr null, ptr @total_kerf_combine, ptr null, ptr @total_kerf_parts }, align 8
@.str.5 = private unnamed_addr constant [7 x i8] c"spread\00", align 1
@spread_kerf_shapes = internal constant [2 x %struct.kerf_shape_] [%struct.kerf_shape_ { i64 4, i64 4 }, %struct.kerf_shape_ zeroinitializer], align 16
@spread_kerf_parts = internal global %struct.kerf_parts_ { i64 0, i64 8, ptr null, ptr null, ptr null, i64 0, i64 0 }, align 8
@spread_kerf_mark = internal constant %struct.kerf_mark_ { ptr @.str, ptr @.str.5, ptr @.str.2, i64 27, ptr @spread_kerf_expand, ptr null, ptr @spread_kerf_body, ptr @spread_kerf_shapes, %struct.kerf_shape_ zeroinitializer, %struct.kerf_shape_ { i64 8, i64 8 }, %struct.kerf_shape_ { i64 8, i64 4 }, ptr @spread_kerf_initialize, ptr @spread_kerf_combine, ptr @spread_kerf_finish, ptr @spread_kerf_parts }, align 8
@.str.6 = private unnamed_addr constant [7 x i8] c"energy\00", align 1
@energy_kerf_stages = internal constant [3 x ptr] [ptr @square_kerf_expand, ptr @total_kerf_expand, ptr null], align 16
@energy_kerf_mark = internal constant %struct.kerf_mark_ { ptr @.str, ptr @.str.6, ptr @.str.2, i64 28, ptr @energy_kerf_expand, ptr @energy_kerf_stages, ptr null, ptr null, %struct.kerf_shape_ zeroinitializer, %struct.kerf_shape_ zeroinitializer, %struct.kerf_shape_ zeroinitializer, ptr null, ptr null, ptr null, ptr null }, align 8
@.str.7 = private unnamed_addr constant [32 x i8] c"a size of the range is negative\00", align 1
@.str.8 = private unnamed_addr constant [41 x i8] c"the range has too many elements to count\00", align 1
@.str.9 = private unnamed_addr constant [52 x i8] c"it takes a coordinate that would not fit in 32 bits\00", align 1
@.str.10 = private unnamed_addr constant [62 x i8] c"the output's rows overlap; a pitch counts bytes, not elements\00", align 1
@stderr = external local_unnamed_addr global ptr, align 8
@.str.11 = private unnamed_addr constant [30 x i8] c"kerf: cannot launch '%s': %s\0A\00", align 1
@.str.12 = private unnamed_addr constant [43 x i8] c"there is no memory for its partial results\00", align 1
@__const.total_kerf_reducer.kerf_own = private unnamed_addr constant %struct.kerf_reducer_ { i64 4, i64 4, ptr @total_kerf_initialize, ptr @total_kerf_combine, ptr @total_kerf_finish, ptr @total_kerf_parts }, align 8
@__const.spread_kerf_reducer.kerf_own = private unnamed_addr constant %struct.kerf_reducer_ { i64 8, i64 4, ptr @spread_kerf_initialize, ptr @spread_kerf_combine, ptr @spread_kerf_finish, ptr @spread_kerf_parts }, align 8
@llvm.compiler.used = appending global [5 x ptr] [ptr @energy_kerf_mark, ptr @ramp_kerf_mark, ptr @spread_kerf_mark, ptr @square_kerf_mark, ptr @total_kerf_mark], section "llvm.metadata"

; Function Attrs: minsize noinline nounwind optsize uwtable
define internal void @ramp_kerf_expand(ptr noundef %0, i32 noundef %1, i32 noundef %2, ptr noundef %3) #0 {
  tail call void @kerf_needs_the_plugin(ptr noundef %0, i32 noundef %1, i32 noundef %2, ptr noundef %3) #17, !srcloc !5
  ret void
}

; Function Attrs: minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(argmem: readwrite) uwtable
define internal void @ramp_kerf_body(ptr nocapture noundef writeonly %0, ptr nocapture noundef readonly %1, ptr nocapture noundef readonly %2, i32 noundef %3, i32 %4, i32 %5) #1 {
  %7 = load i32, ptr %1, align 4, !tbaa !6
  %8 = load i32, ptr %2, align 4, !tbaa !10
  %9 = mul nsw i32 %8, %7
  %10 = add nsw i32 %9, %3
  store i32 %10, ptr %0, align 1
  ret void
}

; Function Attrs: minsize noinline nounwind optsize uwtable
define internal void @square_kerf_expand(ptr noundef %0, i32 noundef %1, i32 noundef %2, ptr noundef %3) #0 {
  tail call void @kerf_needs_the_plugin(ptr noundef %0, i32 noundef %1, i32 noundef %2, ptr noundef %3) #17, !srcloc !12
  ret void
}

; Function Attrs: minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(argmem: readwrite) uwtable
define internal void @square_kerf_body(ptr nocapture noundef writeonly %0, ptr nocapture noundef readonly %1, ptr nocapture readnone %2, i32 %3, i32 %4, i32 %5) #1 {
  %7 = load i32, ptr %1, align 4, !tbaa !6
  %8 = mul nsw i32 %7, %7
  store i32 %8, ptr %0, align 1
  ret void
}

; Function Attrs: minsize noinline nounwind optsize uwtable
define internal void @total_kerf_expand(ptr noundef %0, i32 noundef %1, i32 noundef %2, ptr noundef %3) #0 {
  tail call void @kerf_needs_the_plugin(ptr noundef %0, i32 noundef %1, i32 noundef %2, ptr noundef %3) #17, !srcloc !13
  ret void
}

; Function Attrs: minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(argmem: readwrite) uwtable
define internal void @total_kerf_body(ptr nocapture noundef %0, ptr nocapture noundef readonly %1, ptr nocapture readnone %2, i32 %3, i32 %4, i32 %5) #1 {
  %7 = load i32, ptr %1, align 4, !tbaa !6
  %8 = load i32, ptr %0, align 4, !tbaa !6
  %9 = add nsw i32 %8, %7
  store i32 %9, ptr %0, align 4, !tbaa !6
  ret void
}

; Function Attrs: minsize noinline nounwind optsize uwtable
define internal void @total_kerf_combine(ptr noundef %0, ptr noundef %1) #0 {
  tail call void @kerf_needs_the_plugin(ptr noundef %0, i32 noundef 0, i32 noundef 0, ptr noundef %1) #17, !srcloc !14
  ret void
}

; Function Attrs: minsize noinline nounwind optsize uwtable
define internal void @spread_kerf_expand(ptr noundef %0, i32 noundef %1, i32 noundef %2, ptr noundef %3) #0 {
  tail call void @kerf_needs_the_plugin(ptr noundef %0, i32 noundef %1, i32 noundef %2, ptr noundef %3) #17, !srcloc !15
  ret void
}

; Function Attrs: minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(argmem: readwrite) uwtable
define internal void @spread_kerf_body(ptr nocapture noundef %0, ptr nocapture noundef readonly %1, ptr nocapture readnone %2, i32 %3, i32 %4, i32 %5) #1 {
  %7 = load i32, ptr %1, align 4, !tbaa !6
  %8 = load i32, ptr %0, align 4, !tbaa !16
  %9 = tail call i32 @llvm.smin.i32(i32 %8, i32 %7)
  store i32 %9, ptr %0, align 4, !tbaa !16
  %10 = getelementptr inbounds i8, ptr %0, i64 4
  %11 = load i32, ptr %10, align 4, !tbaa !18
  %12 = tail call i32 @llvm.smax.i32(i32 %11, i32 %7)
  store i32 %12, ptr %10, align 4, !tbaa !18
  ret void
}

; Function Attrs: minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(argmem: write) uwtable
define internal void @spread_kerf_initialize(ptr nocapture noundef writeonly %0) #2 {
  store i64 -4611686017353646080, ptr %0, align 1
  ret void
}

; Function Attrs: minsize mustprogress nofree noinline norecurse nosync nounwind optsize willreturn memory(argmem: readwrite) uwtable
define internal void @spread_kerf_combine(ptr nocapture noundef %0, ptr nocapture noundef readonly %1) #3 {
  %3 = load i32, ptr %0, align 4, !tbaa !16
  %4 = load i32, ptr %1, align 4, !tbaa !16
  %5 = tail call i32 @llvm.smin.i32(i32 %3, i32 %4)
  store i32 %5, ptr %0, align 4, !tbaa !16
  %6 = getelementptr inbounds i8, ptr %0, i64 4
  %7 = load i32, ptr %6, align 4, !tbaa !18
  %8 = getelementptr inbounds i8, ptr %1, i64 4
  %9 = load i32, ptr %8, align 4, !tbaa !18
  %10 = tail call i32 @llvm.smax.i32(i32 %7, i32 %9)
  store i32 %10, ptr %6, align 4, !tbaa !18
  ret void
}

; Function Attrs: minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(argmem: readwrite) uwtable
define internal void @spread_kerf_finish(ptr nocapture noundef writeonly %0, ptr nocapture noundef readonly %1) #1 {
  %3 = getelementptr inbounds i8, ptr %1, i64 4
  %4 = load i32, ptr %3, align 4, !tbaa !18
  %5 = load i32, ptr %1, align 4, !tbaa !16
  %6 = sub nsw i32 %4, %5
  %7 = sext i32 %6 to i64
  store i64 %7, ptr %0, align 8, !tbaa !19
  ret void
}

; Function Attrs: minsize noinline nounwind optsize uwtable
define internal void @energy_kerf_expand(ptr noundef %0, i32 noundef %1, i32 noundef %2, ptr noundef %3) #0 {
  tail call void @kerf_needs_the_plugin(ptr noundef %0, i32 noundef %1, i32 noundef %2, ptr noundef %3) #17, !srcloc !21
  ret void
}

; Function Attrs: minsize nounwind optsize uwtable
define dso_local void @run_ramp(ptr noundef %0, ptr noundef %1, i32 noundef %2, i32 %3) local_unnamed_addr #4 {
  %5 = alloca %struct.settings, align 4
  %6 = alloca [2 x %struct.kerf_array_], align 16
  %7 = alloca %struct.kerf_launch_, align 8
  call void @llvm.lifetime.start.p0(i64 4, ptr nonnull %5) #18
  store i32 %3, ptr %5, align 4, !tbaa !6
  call void @llvm.lifetime.start.p0(i64 32, ptr nonnull %6) #18
  store ptr %0, ptr %6, align 16, !tbaa !22
  %8 = getelementptr inbounds i8, ptr %6, i64 8
  store i64 4, ptr %8, align 8, !tbaa !25
  %9 = getelementptr inbounds i8, ptr %6, i64 16
  store ptr %1, ptr %9, align 16, !tbaa !22
  %10 = getelementptr inbounds i8, ptr %6, i64 24
  store i64 4, ptr %10, align 8, !tbaa !25
  call void @llvm.lifetime.start.p0(i64 216, ptr nonnull %7) #18
  store ptr @.str.1, ptr %7, align 8, !tbaa !26
  %11 = getelementptr inbounds i8, ptr %7, i64 8
  store ptr @ramp_kerf_expand, ptr %11, align 8, !tbaa !30
  %12 = getelementptr inbounds i8, ptr %7, i64 16
  store i32 1, ptr %12, align 8, !tbaa !31
  %13 = getelementptr inbounds i8, ptr %7, i64 24
  store ptr %5, ptr %13, align 8, !tbaa !32
  %14 = getelementptr inbounds i8, ptr %7, i64 32
  %15 = sext i32 %2 to i64
  %16 = getelementptr inbounds i8, ptr %7, i64 56
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(168) %16, i8 0, i64 144, i1 false), !alias.scope !33
  store i64 %15, ptr %14, align 8, !tbaa !38, !alias.scope !33
  %17 = getelementptr inbounds i8, ptr %7, i64 40
  store i64 1, ptr %17, align 8, !tbaa !39, !alias.scope !33
  %18 = getelementptr inbounds i8, ptr %7, i64 48
  store i64 1, ptr %18, align 8, !tbaa !40, !alias.scope !33
  %19 = getelementptr inbounds i8, ptr %7, i64 200
  store ptr %6, ptr %19, align 8, !tbaa !41
  %20 = getelementptr inbounds i8, ptr %7, i64 208
  store i64 1, ptr %20, align 8, !tbaa !42
  %21 = call fastcc i64 @kerf_prepare_(ptr noundef nonnull %7, i32 noundef 0) #19
  call fastcc void @kerf_run_parts_(ptr noundef nonnull %7, i64 noundef %21, i64 noundef 1, ptr noundef null, i64 noundef 0) #19
  call void @llvm.lifetime.end.p0(i64 216, ptr nonnull %7) #18
  call void @llvm.lifetime.end.p0(i64 32, ptr nonnull %6) #18
  call void @llvm.lifetime.end.p0(i64 4, ptr nonnull %5) #18
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(i64 immarg, ptr nocapture) #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(i64 immarg, ptr nocapture) #5

; Function Attrs: minsize nounwind optsize uwtable
define dso_local void @run_total(ptr noundef %0, ptr noundef %1, i32 noundef %2) local_unnamed_addr #4 {
  %4 = alloca [2 x %struct.kerf_array_], align 16
  %5 = alloca %struct.kerf_launch_, align 8
  call void @llvm.lifetime.start.p0(i64 32, ptr nonnull %4) #18
  store ptr %0, ptr %4, align 16, !tbaa !22
  %6 = getelementptr inbounds i8, ptr %4, i64 8
  store i64 4, ptr %6, align 8, !tbaa !25
  %7 = getelementptr inbounds i8, ptr %4, i64 16
  store ptr %1, ptr %7, align 16, !tbaa !22
  %8 = getelementptr inbounds i8, ptr %4, i64 24
  store i64 4, ptr %8, align 8, !tbaa !25
  call void @llvm.lifetime.start.p0(i64 216, ptr nonnull %5) #18
  store ptr @.str.4, ptr %5, align 8, !tbaa !26
  %9 = getelementptr inbounds i8, ptr %5, i64 8
  store ptr @total_kerf_expand, ptr %9, align 8, !tbaa !30
  %10 = getelementptr inbounds i8, ptr %5, i64 16
  store i32 0, ptr %10, align 8, !tbaa !31
  %11 = getelementptr inbounds i8, ptr %5, i64 24
  store ptr null, ptr %11, align 8, !tbaa !32
  %12 = getelementptr inbounds i8, ptr %5, i64 32
  %13 = sext i32 %2 to i64
  %14 = getelementptr inbounds i8, ptr %5, i64 56
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(168) %14, i8 0, i64 144, i1 false), !alias.scope !43
  store i64 %13, ptr %12, align 8, !tbaa !38, !alias.scope !43
  %15 = getelementptr inbounds i8, ptr %5, i64 40
  store i64 1, ptr %15, align 8, !tbaa !39, !alias.scope !43
  %16 = getelementptr inbounds i8, ptr %5, i64 48
  store i64 1, ptr %16, align 8, !tbaa !40, !alias.scope !43
  %17 = getelementptr inbounds i8, ptr %5, i64 200
  store ptr %4, ptr %17, align 8, !tbaa !41
  %18 = getelementptr inbounds i8, ptr %5, i64 208
  store i64 1, ptr %18, align 8, !tbaa !42
  call fastcc void @kerf_reduce_(ptr noundef nonnull %5, ptr noundef nonnull byval(%struct.kerf_reducer_) align 8 @__const.total_kerf_reducer.kerf_own) #19
  call void @llvm.lifetime.end.p0(i64 216, ptr nonnull %5) #18
  call void @llvm.lifetime.end.p0(i64 32, ptr nonnull %4) #18
  ret void
}

; Function Attrs: inlinehint minsize nounwind optsize uwtable
define internal fastcc void @kerf_reduce_(ptr nocapture noundef %0, ptr nocapture noundef readonly byval(%struct.kerf_reducer_) align 8 %1) unnamed_addr #6 {
  %3 = alloca [4096 x i8], align 16
  %4 = getelementptr inbounds i8, ptr %1, i64 40
  %5 = load ptr, ptr %4, align 8, !tbaa !48
  %6 = getelementptr inbounds i8, ptr %5, i64 8
  %7 = load i64, ptr %6, align 8, !tbaa !50
  %8 = icmp eq i64 %7, 0
  %9 = load i64, ptr %1, align 8
  %10 = select i1 %8, i64 %9, i64 %7
  %11 = getelementptr inbounds i8, ptr %1, i64 8
  %12 = load i64, ptr %11, align 8
  %13 = tail call i64 @llvm.umax.i64(i64 %12, i64 64)
  %14 = tail call fastcc i64 @kerf_prepare_(ptr noundef %0, i32 noundef 1) #19
  %15 = add i64 %13, -1
  %16 = add i64 %15, %10
  %17 = urem i64 %16, %13
  %18 = sub nuw i64 %16, %17
  %19 = icmp ugt i64 %18, 131072
  br i1 %19, label %24, label %20

20:                                               ; preds = %2
  %21 = trunc nuw i64 %18 to i32
  %22 = udiv i32 524288, %21
  %23 = zext nneg i32 %22 to i64
  br label %24

24:                                               ; preds = %2, %20
  %25 = phi i64 [ %23, %20 ], [ 4, %2 ]
  %26 = load i64, ptr %6, align 8, !tbaa !50
  %27 = icmp eq i64 %26, 0
  %28 = tail call i64 @llvm.umin.i64(i64 %25, i64 256)
  %29 = select i1 %27, i64 1, i64 %28
  %30 = icmp ult i64 %14, 65536
  %31 = lshr i64 %14, 16
  %32 = tail call i64 @llvm.umin.i64(i64 %31, i64 %29)
  %33 = select i1 %30, i64 1, i64 %32
  call void @llvm.lifetime.start.p0(i64 4096, ptr nonnull %3) #18
  %34 = mul i64 %33, %18
  %35 = add i64 %34, %13
  %36 = icmp ugt i64 %35, 4096
  br i1 %36, label %37, label %41

37:                                               ; preds = %24
  %38 = tail call noalias ptr @malloc(i64 noundef %35) #20
  %39 = icmp eq ptr %38, null
  br i1 %39, label %40, label %41

40:                                               ; preds = %37
  tail call fastcc void @kerf_fail_(ptr noundef %0, ptr noundef nonnull @.str.12) #19
  unreachable

41:                                               ; preds = %37, %24
  %42 = phi ptr [ %38, %37 ], [ null, %24 ]
  %43 = phi ptr [ %38, %37 ], [ %3, %24 ]
  %44 = getelementptr inbounds i8, ptr %43, i64 %15
  %45 = sub i64 0, %13
  %46 = call ptr @llvm.ptrmask.p0.i64(ptr nonnull %44, i64 %45)
  %47 = getelementptr inbounds i8, ptr %1, i64 16
  %48 = load ptr, ptr %47, align 8, !tbaa !52
  call void %48(ptr noundef %46) #17
  %49 = load i64, ptr %1, align 8, !tbaa !53
  %50 = getelementptr inbounds i8, ptr %46, i64 %49
  %51 = sub i64 %10, %49
  call void @llvm.memset.p0.i64(ptr align 1 %50, i8 0, i64 %51, i1 false)
  br label %52

52:                                               ; preds = %57, %41
  %53 = phi i64 [ 1, %41 ], [ %66, %57 ]
  %54 = icmp ult i64 %53, %33
  br i1 %54, label %57, label %55

55:                                               ; preds = %52
  call fastcc void @kerf_run_parts_(ptr noundef %0, i64 noundef %14, i64 noundef %33, ptr noundef %46, i64 noundef %18) #19
  %56 = getelementptr inbounds i8, ptr %1, i64 24
  br label %67

57:                                               ; preds = %52
  %58 = load ptr, ptr %4, align 8, !tbaa !48
  %59 = getelementptr inbounds i8, ptr %58, i64 16
  %60 = load ptr, ptr %59, align 8, !tbaa !54
  %61 = icmp eq ptr %60, null
  %62 = load ptr, ptr %47, align 8
  %63 = select i1 %61, ptr %62, ptr %60
  %64 = mul i64 %53, %18
  %65 = getelementptr inbounds i8, ptr %46, i64 %64
  call void %63(ptr noundef %65) #17
  %66 = add nuw nsw i64 %53, 1
  br label %52, !llvm.loop !55

67:                                               ; preds = %76, %55
  %68 = phi i64 [ 1, %55 ], [ %80, %76 ]
  %69 = icmp ult i64 %68, %33
  br i1 %69, label %76, label %70

70:                                               ; preds = %67
  %71 = getelementptr inbounds i8, ptr %1, i64 32
  %72 = load ptr, ptr %71, align 8, !tbaa !57
  %73 = getelementptr inbounds i8, ptr %0, i64 200
  %74 = load ptr, ptr %73, align 8, !tbaa !41
  %75 = load ptr, ptr %74, align 8, !tbaa !22
  call void %72(ptr noundef %75, ptr noundef %46) #17
  call void @free(ptr noundef %42) #17
  call void @llvm.lifetime.end.p0(i64 4096, ptr nonnull %3) #18
  ret void

76:                                               ; preds = %67
  %77 = load ptr, ptr %56, align 8, !tbaa !58
  %78 = mul i64 %68, %18
  %79 = getelementptr inbounds i8, ptr %46, i64 %78
  call void %77(ptr noundef %46, ptr noundef %79) #17
  %80 = add nuw nsw i64 %68, 1
  br label %67, !llvm.loop !59
}

; Function Attrs: minsize nounwind optsize uwtable
define dso_local void @run_spread(ptr noundef %0, ptr noundef %1, i32 noundef %2) local_unnamed_addr #4 {
  %4 = alloca [2 x %struct.kerf_array_], align 16
  %5 = alloca %struct.kerf_launch_, align 8
  call void @llvm.lifetime.start.p0(i64 32, ptr nonnull %4) #18
  store ptr %0, ptr %4, align 16, !tbaa !22
  %6 = getelementptr inbounds i8, ptr %4, i64 8
  store i64 8, ptr %6, align 8, !tbaa !25
  %7 = getelementptr inbounds i8, ptr %4, i64 16
  store ptr %1, ptr %7, align 16, !tbaa !22
  %8 = getelementptr inbounds i8, ptr %4, i64 24
  store i64 4, ptr %8, align 8, !tbaa !25
  call void @llvm.lifetime.start.p0(i64 216, ptr nonnull %5) #18
  store ptr @.str.5, ptr %5, align 8, !tbaa !26
  %9 = getelementptr inbounds i8, ptr %5, i64 8
  store ptr @spread_kerf_expand, ptr %9, align 8, !tbaa !30
  %10 = getelementptr inbounds i8, ptr %5, i64 16
  store i32 0, ptr %10, align 8, !tbaa !31
  %11 = getelementptr inbounds i8, ptr %5, i64 24
  store ptr null, ptr %11, align 8, !tbaa !32
  %12 = getelementptr inbounds i8, ptr %5, i64 32
  %13 = sext i32 %2 to i64
  %14 = getelementptr inbounds i8, ptr %5, i64 56
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(168) %14, i8 0, i64 144, i1 false), !alias.scope !60
  store i64 %13, ptr %12, align 8, !tbaa !38, !alias.scope !60
  %15 = getelementptr inbounds i8, ptr %5, i64 40
  store i64 1, ptr %15, align 8, !tbaa !39, !alias.scope !60
  %16 = getelementptr inbounds i8, ptr %5, i64 48
  store i64 1, ptr %16, align 8, !tbaa !40, !alias.scope !60
  %17 = getelementptr inbounds i8, ptr %5, i64 200
  store ptr %4, ptr %17, align 8, !tbaa !41
  %18 = getelementptr inbounds i8, ptr %5, i64 208
  store i64 1, ptr %18, align 8, !tbaa !42
  call fastcc void @kerf_reduce_(ptr noundef nonnull %5, ptr noundef nonnull byval(%struct.kerf_reducer_) align 8 @__const.spread_kerf_reducer.kerf_own) #19
  call void @llvm.lifetime.end.p0(i64 216, ptr nonnull %5) #18
  call void @llvm.lifetime.end.p0(i64 32, ptr nonnull %4) #18
  ret void
}

; Function Attrs: minsize nounwind optsize uwtable
define dso_local void @run_energy(ptr noundef %0, ptr noundef %1, i32 noundef %2) local_unnamed_addr #4 {
  %4 = alloca [2 x %struct.kerf_array_], align 16
  %5 = alloca %struct.kerf_launch_, align 8
  call void @llvm.lifetime.start.p0(i64 32, ptr nonnull %4) #18
  store ptr %0, ptr %4, align 16, !tbaa !22
  %6 = getelementptr inbounds i8, ptr %4, i64 8
  store i64 4, ptr %6, align 8, !tbaa !25
  %7 = getelementptr inbounds i8, ptr %4, i64 16
  store ptr %1, ptr %7, align 16, !tbaa !22
  %8 = getelementptr inbounds i8, ptr %4, i64 24
  store i64 4, ptr %8, align 8, !tbaa !25
  call void @llvm.lifetime.start.p0(i64 216, ptr nonnull %5) #18
  store ptr @.str.6, ptr %5, align 8, !tbaa !26
  %9 = getelementptr inbounds i8, ptr %5, i64 8
  store ptr @energy_kerf_expand, ptr %9, align 8, !tbaa !30
  %10 = getelementptr inbounds i8, ptr %5, i64 16
  store i32 0, ptr %10, align 8, !tbaa !31
  %11 = getelementptr inbounds i8, ptr %5, i64 24
  store ptr null, ptr %11, align 8, !tbaa !32
  %12 = getelementptr inbounds i8, ptr %5, i64 32
  %13 = sext i32 %2 to i64
  %14 = getelementptr inbounds i8, ptr %5, i64 56
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(168) %14, i8 0, i64 144, i1 false), !alias.scope !65
  store i64 %13, ptr %12, align 8, !tbaa !38, !alias.scope !65
  %15 = getelementptr inbounds i8, ptr %5, i64 40
  store i64 1, ptr %15, align 8, !tbaa !39, !alias.scope !65
  %16 = getelementptr inbounds i8, ptr %5, i64 48
  store i64 1, ptr %16, align 8, !tbaa !40, !alias.scope !65
  %17 = getelementptr inbounds i8, ptr %5, i64 200
  store ptr %4, ptr %17, align 8, !tbaa !41
  %18 = getelementptr inbounds i8, ptr %5, i64 208
  store i64 1, ptr %18, align 8, !tbaa !42
  call fastcc void @kerf_reduce_(ptr noundef nonnull %5, ptr noundef nonnull byval(%struct.kerf_reducer_) align 8 @__const.total_kerf_reducer.kerf_own) #19
  call void @llvm.lifetime.end.p0(i64 216, ptr nonnull %5) #18
  call void @llvm.lifetime.end.p0(i64 32, ptr nonnull %4) #18
  ret void
}

; Function Attrs: minsize optsize
declare void @kerf_needs_the_plugin(ptr noundef, i32 noundef, i32 noundef, ptr noundef) local_unnamed_addr #7

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #8

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smax.i32(i32, i32) #8

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr nocapture writeonly, i8, i64, i1 immarg) #9

; Function Attrs: inlinehint minsize nounwind optsize uwtable
define internal fastcc i64 @kerf_prepare_(ptr nocapture noundef %0, i32 noundef %1) unnamed_addr #6 {
  %3 = alloca [3 x i64], align 16
  %4 = getelementptr inbounds i8, ptr %0, i64 32
  call void @llvm.lifetime.start.p0(i64 24, ptr nonnull %3) #18
  %5 = load i64, ptr %4, align 8, !tbaa !38
  store i64 %5, ptr %3, align 16, !tbaa !19
  %6 = getelementptr inbounds i8, ptr %3, i64 8
  %7 = getelementptr inbounds i8, ptr %0, i64 40
  %8 = load i64, ptr %7, align 8, !tbaa !39
  store i64 %8, ptr %6, align 8, !tbaa !19
  %9 = getelementptr inbounds i8, ptr %3, i64 16
  %10 = getelementptr inbounds i8, ptr %0, i64 48
  %11 = load i64, ptr %10, align 8, !tbaa !40
  store i64 %11, ptr %9, align 16, !tbaa !19
  %12 = or i64 %8, %5
  %13 = or i64 %12, %11
  %14 = icmp slt i64 %13, 0
  br i1 %14, label %15, label %16

15:                                               ; preds = %2
  tail call fastcc void @kerf_fail_(ptr noundef nonnull %0, ptr noundef nonnull @.str.7) #19
  unreachable

16:                                               ; preds = %2
  %17 = tail call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %5, i64 %8)
  %18 = extractvalue { i64, i1 } %17, 1
  br i1 %18, label %27, label %19

19:                                               ; preds = %16
  %20 = extractvalue { i64, i1 } %17, 0
  %21 = tail call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %20, i64 %11)
  %22 = extractvalue { i64, i1 } %21, 1
  %23 = extractvalue { i64, i1 } %21, 0
  br i1 %22, label %27, label %24

24:                                               ; preds = %19
  %25 = getelementptr inbounds i8, ptr %0, i64 16
  %26 = load i32, ptr %25, align 8, !tbaa !31
  br label %28

27:                                               ; preds = %19, %16
  tail call fastcc void @kerf_fail_(ptr noundef nonnull %0, ptr noundef nonnull @.str.8) #19
  unreachable

28:                                               ; preds = %24, %43
  %29 = phi i64 [ 0, %24 ], [ %44, %43 ]
  %30 = icmp eq i64 %29, 3
  br i1 %30, label %31, label %33

31:                                               ; preds = %28
  %32 = icmp eq i32 %1, 0
  br i1 %32, label %45, label %65

33:                                               ; preds = %28
  %34 = trunc nuw nsw i64 %29 to i32
  %35 = shl nuw nsw i32 1, %34
  %36 = and i32 %26, %35
  %37 = icmp eq i32 %36, 0
  br i1 %37, label %43, label %38

38:                                               ; preds = %33
  %39 = getelementptr inbounds [3 x i64], ptr %3, i64 0, i64 %29
  %40 = load i64, ptr %39, align 8, !tbaa !19
  %41 = icmp ugt i64 %40, 4294967295
  br i1 %41, label %42, label %43

42:                                               ; preds = %38
  tail call fastcc void @kerf_fail_(ptr noundef nonnull %0, ptr noundef nonnull @.str.9) #19
  unreachable

43:                                               ; preds = %33, %38
  %44 = add nuw nsw i64 %29, 1
  br label %28, !llvm.loop !70

45:                                               ; preds = %31
  %46 = getelementptr inbounds i8, ptr %0, i64 56
  %47 = getelementptr inbounds i8, ptr %0, i64 200
  %48 = load ptr, ptr %47, align 8, !tbaa !41
  %49 = getelementptr inbounds i8, ptr %48, i64 8
  %50 = load i64, ptr %49, align 8, !tbaa !25
  %51 = tail call fastcc i32 @kerf_settle_pitch_(ptr noundef %0, ptr noundef nonnull %46, i64 noundef %50) #19
  %52 = icmp eq i64 %23, 0
  br i1 %52, label %65, label %53

53:                                               ; preds = %45
  %54 = load i64, ptr %7, align 8, !tbaa !39
  %55 = icmp ugt i64 %54, 1
  br i1 %55, label %56, label %65

56:                                               ; preds = %53
  %57 = load i64, ptr %46, align 8, !tbaa !71
  %58 = load i64, ptr %4, align 8, !tbaa !38
  %59 = load ptr, ptr %47, align 8, !tbaa !41
  %60 = getelementptr inbounds i8, ptr %59, i64 8
  %61 = load i64, ptr %60, align 8, !tbaa !25
  %62 = mul i64 %61, %58
  %63 = icmp ult i64 %57, %62
  br i1 %63, label %64, label %65

64:                                               ; preds = %56
  tail call fastcc void @kerf_fail_(ptr noundef nonnull %0, ptr noundef nonnull @.str.10) #19
  unreachable

65:                                               ; preds = %31, %56, %53, %45
  %66 = phi i32 [ %51, %56 ], [ %51, %53 ], [ %51, %45 ], [ 1, %31 ]
  %67 = getelementptr inbounds i8, ptr %0, i64 208
  %68 = getelementptr inbounds i8, ptr %0, i64 72
  %69 = getelementptr inbounds i8, ptr %0, i64 200
  br label %70

70:                                               ; preds = %77, %65
  %71 = phi i32 [ %66, %65 ], [ %84, %77 ]
  %72 = phi i64 [ 0, %65 ], [ %80, %77 ]
  %73 = load i64, ptr %67, align 8, !tbaa !42
  %74 = icmp ult i64 %72, %73
  br i1 %74, label %77, label %75

75:                                               ; preds = %70
  %76 = icmp eq i32 %71, 0
  br i1 %76, label %89, label %85

77:                                               ; preds = %70
  %78 = getelementptr inbounds [8 x %struct.kerf_pitch], ptr %68, i64 0, i64 %72
  %79 = load ptr, ptr %69, align 8, !tbaa !41
  %80 = add nuw i64 %72, 1
  %81 = getelementptr inbounds %struct.kerf_array_, ptr %79, i64 %80, i32 1
  %82 = load i64, ptr %81, align 8, !tbaa !25
  %83 = tail call fastcc i32 @kerf_settle_pitch_(ptr noundef nonnull %0, ptr noundef nonnull %78, i64 noundef %82) #19
  %84 = and i32 %83, %71
  br label %70, !llvm.loop !72

85:                                               ; preds = %75
  %86 = load i32, ptr %25, align 8, !tbaa !31
  %87 = icmp eq i32 %86, 0
  br i1 %87, label %88, label %89

88:                                               ; preds = %85
  store i64 %23, ptr %4, align 8, !tbaa !38
  store i64 1, ptr %10, align 8, !tbaa !40
  store i64 1, ptr %7, align 8, !tbaa !39
  br label %89

89:                                               ; preds = %88, %85, %75
  call void @llvm.lifetime.end.p0(i64 24, ptr nonnull %3) #18
  ret i64 %23
}

; Function Attrs: inlinehint minsize nounwind optsize uwtable
define internal fastcc void @kerf_run_parts_(ptr nocapture noundef readonly %0, i64 noundef %1, i64 noundef %2, ptr noundef %3, i64 noundef %4) unnamed_addr #6 {
  %6 = icmp eq i64 %2, 1
  br i1 %6, label %7, label %8

7:                                                ; preds = %5
  tail call fastcc void @kerf_run_(ptr noundef %0, i64 noundef 0, i64 noundef %1, ptr noundef %3) #19
  br label %26

8:                                                ; preds = %5
  %9 = add i64 %1, -1
  %10 = add i64 %9, %2
  %11 = udiv i64 %10, %2
  %12 = add nuw i64 %11, 1023
  %13 = and i64 %12, -1024
  %14 = icmp eq ptr %3, null
  br label %15

15:                                               ; preds = %18, %8
  %16 = phi i64 [ 0, %8 ], [ %25, %18 ]
  %17 = icmp eq i64 %16, %2
  br i1 %17, label %26, label %18

18:                                               ; preds = %15
  %19 = mul i64 %16, %13
  %20 = add i64 %19, %13
  %21 = tail call noundef i64 @llvm.umin.i64(i64 %20, i64 %1)
  %22 = mul i64 %16, %4
  %23 = getelementptr inbounds i8, ptr %3, i64 %22
  %24 = select i1 %14, ptr null, ptr %23
  tail call fastcc void @kerf_run_(ptr noundef %0, i64 noundef %19, i64 noundef %21, ptr noundef %24) #19
  %25 = add i64 %16, 1
  br label %15, !llvm.loop !73

26:                                               ; preds = %15, %7
  ret void
}

; Function Attrs: inlinehint minsize noreturn nounwind optsize uwtable
define internal fastcc void @kerf_fail_(ptr nocapture noundef readonly %0, ptr noundef %1) unnamed_addr #10 {
  %3 = load ptr, ptr @stderr, align 8, !tbaa !74
  %4 = load ptr, ptr %0, align 8, !tbaa !26
  %5 = tail call i32 (ptr, ptr, ...) @fprintf(ptr noundef %3, ptr noundef nonnull @.str.11, ptr noundef %4, ptr noundef %1) #21
  tail call void @abort() #22
  unreachable
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare { i64, i1 } @llvm.umul.with.overflow.i64(i64, i64) #8

; Function Attrs: inlinehint minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(argmem: readwrite) uwtable
define internal fastcc range(i32 0, 2) i32 @kerf_settle_pitch_(ptr nocapture noundef readonly %0, ptr nocapture noundef %1, i64 noundef %2) unnamed_addr #11 {
  %4 = getelementptr inbounds i8, ptr %0, i64 32
  %5 = load i64, ptr %4, align 8, !tbaa !75
  %6 = mul i64 %5, %2
  %7 = load i64, ptr %1, align 8, !tbaa !76
  %8 = icmp eq i64 %7, 0
  %9 = select i1 %8, i64 %6, i64 %7
  store i64 %9, ptr %1, align 8, !tbaa !76
  %10 = getelementptr inbounds i8, ptr %1, i64 8
  %11 = load i64, ptr %10, align 8, !tbaa !77
  %12 = icmp eq i64 %11, 0
  br i1 %12, label %13, label %17

13:                                               ; preds = %3
  %14 = getelementptr inbounds i8, ptr %0, i64 40
  %15 = load i64, ptr %14, align 8, !tbaa !78
  %16 = mul i64 %15, %9
  br label %17

17:                                               ; preds = %3, %13
  %18 = phi i64 [ %16, %13 ], [ %11, %3 ]
  store i64 %18, ptr %10, align 8, !tbaa !77
  %19 = icmp eq i64 %9, %6
  br i1 %19, label %20, label %26

20:                                               ; preds = %17
  %21 = getelementptr inbounds i8, ptr %0, i64 40
  %22 = load i64, ptr %21, align 8, !tbaa !78
  %23 = mul i64 %22, %6
  %24 = icmp eq i64 %18, %23
  %25 = zext i1 %24 to i32
  br label %26

26:                                               ; preds = %20, %17
  %27 = phi i32 [ 0, %17 ], [ %25, %20 ]
  ret i32 %27
}

; Function Attrs: minsize nofree nounwind optsize
declare noundef i32 @fprintf(ptr nocapture noundef, ptr nocapture noundef readonly, ...) local_unnamed_addr #12

; Function Attrs: minsize noreturn nounwind optsize
declare void @abort() local_unnamed_addr #13

; Function Attrs: inlinehint minsize nounwind optsize uwtable
define internal fastcc void @kerf_run_(ptr nocapture noundef readonly %0, i64 noundef %1, i64 noundef %2, ptr noundef %3) unnamed_addr #6 {
  %5 = alloca %struct.kerf_info_, align 8
  %6 = getelementptr inbounds i8, ptr %0, i64 32
  call void @llvm.lifetime.start.p0(i64 296, ptr nonnull %5) #18
  %7 = getelementptr inbounds i8, ptr %0, i64 24
  %8 = load ptr, ptr %7, align 8, !tbaa !32
  %9 = getelementptr inbounds i8, ptr %5, i64 280
  store ptr %8, ptr %9, align 8, !tbaa !79
  %10 = load i64, ptr %6, align 8, !tbaa !38
  %11 = tail call noundef i64 @llvm.umin.i64(i64 %10, i64 4294967295)
  %12 = trunc nuw i64 %11 to i32
  %13 = getelementptr inbounds i8, ptr %5, i64 204
  store i32 %12, ptr %13, align 4, !tbaa !6
  %14 = getelementptr inbounds i8, ptr %0, i64 40
  %15 = load i64, ptr %14, align 8, !tbaa !39
  %16 = tail call noundef i64 @llvm.umin.i64(i64 %15, i64 4294967295)
  %17 = trunc nuw i64 %16 to i32
  %18 = getelementptr inbounds i8, ptr %5, i64 208
  store i32 %17, ptr %18, align 8, !tbaa !6
  %19 = getelementptr inbounds i8, ptr %0, i64 48
  %20 = load i64, ptr %19, align 8, !tbaa !40
  %21 = tail call noundef i64 @llvm.umin.i64(i64 %20, i64 4294967295)
  %22 = trunc nuw i64 %21 to i32
  %23 = getelementptr inbounds i8, ptr %5, i64 212
  store i32 %22, ptr %23, align 4, !tbaa !6
  %24 = getelementptr inbounds i8, ptr %0, i64 208
  %25 = getelementptr inbounds i8, ptr %0, i64 200
  %26 = getelementptr inbounds i8, ptr %0, i64 72
  %27 = icmp eq ptr %3, null
  %28 = getelementptr inbounds i8, ptr %0, i64 56
  %29 = getelementptr inbounds i8, ptr %0, i64 64
  %30 = getelementptr inbounds i8, ptr %5, i64 104
  %31 = getelementptr inbounds i8, ptr %5, i64 244
  %32 = getelementptr inbounds i8, ptr %5, i64 248
  %33 = getelementptr inbounds i8, ptr %0, i64 16
  %34 = getelementptr inbounds i8, ptr %0, i64 8
  br label %35

35:                                               ; preds = %85, %4
  %36 = phi i64 [ %1, %4 ], [ %97, %85 ]
  %37 = icmp ult i64 %36, %2
  br i1 %37, label %38, label %98

38:                                               ; preds = %35
  %39 = load i64, ptr %6, align 8, !tbaa !38
  %40 = udiv i64 %36, %39
  %41 = urem i64 %36, %39
  %42 = load i64, ptr %14, align 8, !tbaa !39
  %43 = urem i64 %40, %42
  %44 = udiv i64 %40, %42
  %45 = sub i64 %2, %36
  %46 = sub i64 %39, %41
  %47 = call noundef i64 @llvm.umin.i64(i64 %45, i64 %46)
  %48 = load i64, ptr %24, align 8, !tbaa !42
  br label %49

49:                                               ; preds = %54, %38
  %50 = phi i64 [ 0, %38 ], [ %56, %54 ]
  %51 = icmp eq i64 %50, %48
  br i1 %51, label %52, label %54

52:                                               ; preds = %49
  %53 = call noundef i64 @llvm.umin.i64(i64 %47, i64 1073741824)
  br i1 %27, label %72, label %85

54:                                               ; preds = %49
  %55 = load ptr, ptr %25, align 8, !tbaa !41
  %56 = add i64 %50, 1
  %57 = getelementptr inbounds %struct.kerf_array_, ptr %55, i64 %56
  %58 = getelementptr inbounds [8 x %struct.kerf_pitch], ptr %26, i64 0, i64 %50
  %59 = load ptr, ptr %57, align 8
  %60 = getelementptr inbounds i8, ptr %57, i64 8
  %61 = load i64, ptr %60, align 8
  %62 = load i64, ptr %58, align 8
  %63 = getelementptr inbounds i8, ptr %58, i64 8
  %64 = load i64, ptr %63, align 8
  %65 = mul i64 %64, %44
  %66 = getelementptr inbounds i8, ptr %59, i64 %65
  %67 = mul i64 %62, %43
  %68 = getelementptr inbounds i8, ptr %66, i64 %67
  %69 = mul i64 %61, %41
  %70 = getelementptr inbounds i8, ptr %68, i64 %69
  %71 = getelementptr inbounds [8 x ptr], ptr %5, i64 0, i64 %50
  store ptr %70, ptr %71, align 8, !tbaa !74
  br label %49, !llvm.loop !81

72:                                               ; preds = %52
  %73 = load ptr, ptr %25, align 8, !tbaa !41
  %74 = load ptr, ptr %73, align 8
  %75 = getelementptr inbounds i8, ptr %73, i64 8
  %76 = load i64, ptr %75, align 8
  %77 = load i64, ptr %28, align 8
  %78 = load i64, ptr %29, align 8
  %79 = mul i64 %78, %44
  %80 = getelementptr inbounds i8, ptr %74, i64 %79
  %81 = mul i64 %77, %43
  %82 = getelementptr inbounds i8, ptr %80, i64 %81
  %83 = mul i64 %76, %41
  %84 = getelementptr inbounds i8, ptr %82, i64 %83
  br label %85

85:                                               ; preds = %52, %72
  %86 = phi ptr [ %84, %72 ], [ null, %52 ]
  store ptr %86, ptr %30, align 8, !tbaa !74
  %87 = trunc i64 %43 to i32
  store i32 %87, ptr %31, align 4, !tbaa !6
  %88 = trunc i64 %44 to i32
  store i32 %88, ptr %32, align 8, !tbaa !6
  %89 = load i32, ptr %33, align 8, !tbaa !31
  %90 = and i32 %89, 1
  %91 = icmp eq i32 %90, 0
  %92 = trunc i64 %41 to i32
  %93 = select i1 %91, i32 0, i32 %92
  %94 = load ptr, ptr %34, align 8, !tbaa !30
  %95 = trunc nuw nsw i64 %53 to i32
  %96 = add i32 %93, %95
  call void %94(ptr noundef nonnull %5, i32 noundef %93, i32 noundef %96, ptr noundef %3) #17
  %97 = add i64 %53, %36
  br label %35, !llvm.loop !82

98:                                               ; preds = %35
  call void @llvm.lifetime.end.p0(i64 296, ptr nonnull %5) #18
  ret void
}

; Function Attrs: minsize mustprogress nofree nounwind optsize willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @malloc(i64 noundef) local_unnamed_addr #14

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare ptr @llvm.ptrmask.p0.i64(ptr, i64) #8

; Function Attrs: minsize mustprogress nounwind optsize willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare void @free(ptr allocptr nocapture noundef) local_unnamed_addr #15

; Function Attrs: minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(argmem: write) uwtable
define internal void @total_kerf_initialize(ptr nocapture noundef writeonly %0) #2 {
  store i32 0, ptr %0, align 1
  ret void
}

; Function Attrs: minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(argmem: readwrite) uwtable
define internal void @total_kerf_finish(ptr nocapture noundef writeonly %0, ptr nocapture noundef readonly %1) #1 {
  %3 = load i32, ptr %1, align 1
  store i32 %3, ptr %0, align 1
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.umax.i64(i64, i64) #16

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.umin.i64(i64, i64) #16

attributes #0 = { minsize noinline nounwind optsize uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(argmem: write) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { minsize mustprogress nofree noinline norecurse nosync nounwind optsize willreturn memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { minsize nounwind optsize uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #6 = { inlinehint minsize nounwind optsize uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #7 = { minsize optsize "dontcall-error"="this file uses kerf.h, so compile it with -fpass-plugin=libkerf.so; under LTO, link with -Wl,--load-pass-plugin=libkerf.so too" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #8 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #9 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #10 = { inlinehint minsize noreturn nounwind optsize uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #11 = { inlinehint minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #12 = { minsize nofree nounwind optsize "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #13 = { minsize noreturn nounwind optsize "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #14 = { minsize mustprogress nofree nounwind optsize willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #15 = { minsize mustprogress nounwind optsize willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #16 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #17 = { minsize nounwind optsize }
attributes #18 = { nounwind }
attributes #19 = { minsize optsize }
attributes #20 = { minsize nounwind optsize allocsize(0) }
attributes #21 = { cold minsize nounwind optsize }
attributes #22 = { minsize noreturn nounwind optsize }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.ident = !{!4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{!"Debian clang version 19.1.7 (3~deb12u1)"}
!5 = !{i64 2147935407}
!6 = !{!7, !7, i64 0}
!7 = !{!"int", !8, i64 0}
!8 = !{!"omnipotent char", !9, i64 0}
!9 = !{!"Simple C/C++ TBAA"}
!10 = !{!11, !7, i64 0}
!11 = !{!"", !7, i64 0}
!12 = !{i64 2148000618}
!13 = !{i64 2148057648}
!14 = !{i64 2148078431}
!15 = !{i64 2148147814}
!16 = !{!17, !7, i64 0}
!17 = !{!"", !7, i64 0, !7, i64 4}
!18 = !{!17, !7, i64 4}
!19 = !{!20, !20, i64 0}
!20 = !{!"long", !8, i64 0}
!21 = !{i64 2148412870}
!22 = !{!23, !24, i64 0}
!23 = !{!"kerf_array_", !24, i64 0, !20, i64 8}
!24 = !{!"any pointer", !8, i64 0}
!25 = !{!23, !20, i64 8}
!26 = !{!27, !24, i64 0}
!27 = !{!"kerf_launch_", !24, i64 0, !24, i64 8, !7, i64 16, !24, i64 24, !28, i64 32, !24, i64 200, !20, i64 208}
!28 = !{!"kerf_range", !20, i64 0, !20, i64 8, !20, i64 16, !29, i64 24, !8, i64 40}
!29 = !{!"kerf_pitch", !20, i64 0, !20, i64 8}
!30 = !{!27, !24, i64 8}
!31 = !{!27, !7, i64 16}
!32 = !{!27, !24, i64 24}
!33 = !{!34, !36}
!34 = distinct !{!34, !35, !"kerf_3d: argument 0"}
!35 = distinct !{!35, !"kerf_3d"}
!36 = distinct !{!36, !37, !"kerf_1d: argument 0"}
!37 = distinct !{!37, !"kerf_1d"}
!38 = !{!28, !20, i64 0}
!39 = !{!28, !20, i64 8}
!40 = !{!28, !20, i64 16}
!41 = !{!27, !24, i64 200}
!42 = !{!27, !20, i64 208}
!43 = !{!44, !46}
!44 = distinct !{!44, !45, !"kerf_3d: argument 0"}
!45 = distinct !{!45, !"kerf_3d"}
!46 = distinct !{!46, !47, !"kerf_1d: argument 0"}
!47 = distinct !{!47, !"kerf_1d"}
!48 = !{!49, !24, i64 40}
!49 = !{!"kerf_reducer_", !20, i64 0, !20, i64 8, !24, i64 16, !24, i64 24, !24, i64 32, !24, i64 40}
!50 = !{!51, !20, i64 8}
!51 = !{!"kerf_parts_", !20, i64 0, !20, i64 8, !24, i64 16, !24, i64 24, !24, i64 32, !20, i64 40, !20, i64 48}
!52 = !{!49, !24, i64 16}
!53 = !{!49, !20, i64 0}
!54 = !{!51, !24, i64 16}
!55 = distinct !{!55, !56}
!56 = !{!"llvm.loop.mustprogress"}
!57 = !{!49, !24, i64 32}
!58 = !{!49, !24, i64 24}
!59 = distinct !{!59, !56}
!60 = !{!61, !63}
!61 = distinct !{!61, !62, !"kerf_3d: argument 0"}
!62 = distinct !{!62, !"kerf_3d"}
!63 = distinct !{!63, !64, !"kerf_1d: argument 0"}
!64 = distinct !{!64, !"kerf_1d"}
!65 = !{!66, !68}
!66 = distinct !{!66, !67, !"kerf_3d: argument 0"}
!67 = distinct !{!67, !"kerf_3d"}
!68 = distinct !{!68, !69, !"kerf_1d: argument 0"}
!69 = distinct !{!69, !"kerf_1d"}
!70 = distinct !{!70, !56}
!71 = !{!28, !20, i64 24}
!72 = distinct !{!72, !56}
!73 = distinct !{!73, !56}
!74 = !{!24, !24, i64 0}
!75 = !{!27, !20, i64 32}
!76 = !{!29, !20, i64 0}
!77 = !{!29, !20, i64 8}
!78 = !{!27, !20, i64 40}
!79 = !{!80, !24, i64 280}
!80 = !{!"kerf_info_", !8, i64 0, !8, i64 64, !7, i64 96, !8, i64 104, !8, i64 168, !7, i64 200, !8, i64 204, !8, i64 240, !24, i64 280, !7, i64 288}
!81 = distinct !{!81, !56}
!82 = distinct !{!82, !56}
