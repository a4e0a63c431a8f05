; One entry of each of RenderScript's lists.
@gain = global float 2.0
@handle = global ptr null

define float @scale(float %v, i32 %x) {
  %gain = load float, ptr @gain
  %r = fmul float %v, %gain
  ret float %r
}

define i32 @round(float %v) {
  %r = fptosi float %v to i32
  ret i32 %r
}

define void @old(ptr %in, ptr %out) {
  %v = load i32, ptr %in
  store i32 %v, ptr %out
  ret void
}

define void @add(ptr %sum, i32 %v) {
  %old = load i32, ptr %sum
  %new = add i32 %old, %v
  store i32 %new, ptr %sum
  ret void
}

define void @start(ptr %sum) {
  store i32 0, ptr %sum
  ret void
}

define void @merge(ptr %sum, ptr %other) {
  %v = load i32, ptr %other
  call void @add(ptr %sum, i32 %v)
  ret void
}

define void @reset() {
  store float 1.0, ptr @gain
  ret void
}

!\23pragma = !{!0}
!\23rs_export_var = !{!1, !2}
!\23rs_object_slots = !{!3}
!\23rs_export_func = !{!4}
!\23rs_export_foreach_name = !{!5, !6, !7, !8}
!\23rs_export_foreach = !{!9, !10, !11, !12}
!\23rs_export_reduce = !{!13, !14}
!\23rs_is_threadable = !{!16}
!0 = !{!"version", !"1"}
!1 = !{!"gain", !"1"}
!2 = !{!"handle", !"20"}
!3 = !{!"1"}
!4 = !{!"reset"}
!5 = !{!"root"}
!6 = !{!"scale"}
!7 = !{!"round"}
!8 = !{!"old"}
!9 = !{!"0"}
!10 = !{!"43"}
!11 = !{!"35"}
!12 = !{!"3"}
!13 = !{!"total", !"4", !15}
!14 = !{!"whole", !"4", !15, !"start", !"merge", !"merge"}
!15 = !{!"add", !"1"}
!16 = !{!"yes"}
