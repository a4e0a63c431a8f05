; What Android's loader would cut short or reject gets one warning.
; DEFINE: %{embed} = %opt -passes=kerf-cpu,kerf-cpu -disable-output 2>&1
; DEFINE: %{warns} = %{embed} | FileCheck %s --implicit-check-not=warning --check-prefix
; RUN: grep -v '^;' %s > %t.ll && %{embed} < %t.ll | count 0

; RUN: sed 's/!"word"/!"first light"/' %t.ll | %{warns} PRAGMA
; PRAGMA: warning: kerf-embed-info: the loader reads only 'first' of the pragma title(first light); remove the spaces
; RUN: sed 's/!"c0ffee"/!"nightly"/' %t.ll | %{warns} CHECKSUM
; CHECKSUM: warning: kerf-embed-info: the loader cannot read the checksum 'nightly'
; RUN: sed 's/!"1"}}/!"1"}, null, null, null, !"halt"}/' %t.ll | %{warns} HALTER
; HALTER: warning: kerf-embed-info: nothing calls the halter of 'sum', and the loader rejects it
; RUN: sed 's/!"35"/!"0"/' %t.ll | %{warns} LOOP
; RUN: sed 's/@same/@other/' %t.ll | %{warns} LOOP
; LOOP: warning: kerf-embed-info: the loader needs a loop for 'same'
; RUN: sed -E 's/!\{(!1, !2|!3, !4)\}/!{\1, \1}/' %t.ll | %{warns} ROOTS
; ROOTS: warning: kerf-embed-info: 'root' has two slots, as llvm-link leaves two scripts

define i32 @same(i32 %v) {
  ret i32 %v
}

!\23pragma = !{!0}
!\23rs_export_foreach_name = !{!1, !2}
!\23rs_export_foreach = !{!3, !4}
!\23rs_build_checksum = !{!5}
!\23rs_export_reduce = !{!6}
!0 = !{!"title", !"word"}
!1 = !{!"root"}
!2 = !{!"same"}
!3 = !{!"0"}
!4 = !{!"35"}
!5 = !{!"c0ffee"}
!6 = !{!"sum", !"4", !{!"add", !"1"}}
