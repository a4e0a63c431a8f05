; RUN: not %opt -passes='kerf-combiner<fast>' -disable-output %s 2>&1 | FileCheck --check-prefix=NONE %s
; NONE: error: {{.*}}kerf-combiner: unknown option 'fast'; it has none
