//! Warns of the flags that nothing acted on.
//!
//! Only when the host drops its pass builder is it certain that no further pass will run. The module may be gone by
//! then, so the warnings go straight to standard error.

use std::env;
use std::io::{self, Write};

use crate::llvm::Flag;
use crate::llvm::host::{self, Registry};

const NEEDS_FUSE: &str = "has no effect, since the pipeline has no kerf-fuse without 'name' and 'kernels'; add one";

const ADVICE: &[(Flag, &str)] = &[
    (Flag::Passes, "has no effect outside a default pipeline; name those passes in opt's -passes"),
    (Flag::Source, "has no effect, since the pipeline has no kerf-fuse; add one"),
    (Flag::Merge, NEEDS_FUSE),
    (Flag::Invoke, NEEDS_FUSE),
    (Flag::Plan, NEEDS_FUSE),
    (Flag::PlanFile, NEEDS_FUSE),
    // With both `-disable-verify` and `-disable-output`, nothing marks the end of opt's pipeline.
    (Flag::Reflect, "wrote nothing; end the pipeline with kerf-reflect"),
    (Flag::Path, "has no effect, since no option of a pass says @NAME for it"),
];

pub fn register(registry: &Registry) {
    // Under -save-temps, clang gives the flags both to a step that runs no passes and to the one that does.
    if env::args_os().any(|argument| argument == "-disable-llvm-passes") {
        return;
    }
    let reminder = Reminder;
    registry.on_parse(move |_, _| {
        let _lives_as_long_as_the_builder = &reminder;
        false
    });
}

/// Warns when it is dropped.
struct Reminder;

impl Drop for Reminder {
    fn drop(&mut self) {
        if host::has_failed() {
            return;
        }
        for (flag, advice) in ADVICE {
            for value in flag.values() {
                if flag.claim(&value) {
                    let _ = writeln!(io::stderr(), "warning: '{flag}={value}' {advice}");
                }
            }
        }
    }
}
