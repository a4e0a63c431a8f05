//! `-kerf-reflect`: the layout report of the final module.
//!
//! A default pipeline writes it after the optimiser. Any pipeline writes it, perhaps again, just before the host
//! verifies or writes the module.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use super::table::REFLECT;
use crate::llvm::host::{self, Changed, Registry, Session};
use crate::llvm::{Flag, Result};
use crate::passes::layout;

static HAS_RUN: AtomicBool = AtomicBool::new(false);

pub fn register(registry: &Registry) {
    if Flag::Reflect.value().is_some() {
        let reminder = Reminder;
        registry.before_output(REFLECT.name, move |session| {
            let _lives_as_long_as_the_pipeline = &reminder;
            write(session)
        });
    }
}

pub fn write(session: &Session) -> Result<Changed> {
    // A later report replaces a file, but would follow the first on standard output.
    if let Some(path) = Flag::Reflect.value().filter(|path| !HAS_RUN.swap(true, Ordering::Relaxed) || path != "-") {
        layout::reflect(session, &path)?;
    }
    Ok(Changed::No)
}

/// With both `-disable-verify` and `-disable-output`, nothing marks the end of opt's pipeline.
struct Reminder;

impl Drop for Reminder {
    fn drop(&mut self) {
        if !HAS_RUN.load(Ordering::Relaxed) && !host::has_failed() {
            let _ =
                writeln!(io::stderr(), "warning: -kerf-reflect wrote nothing; end the pipeline with {}", REFLECT.name);
        }
    }
}
