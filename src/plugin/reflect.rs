//! `-kerf-reflect`: the layout report of the final module.
//!
//! A default pipeline writes it after the optimiser. Any pipeline writes it, perhaps again, just before the host
//! verifies or writes the module.

use std::sync::OnceLock;

use crate::llvm::host::{Changed, Session};
use crate::llvm::{Error, Flag, Result};
use crate::passes::{Definition, NoOptions, Phase, layout};

pub const PASS: Definition = Definition {
    name: "kerf-reflect",
    summary: "Write the layout JSON to the file that -kerf-reflect names",
    phase: Phase::Late,
    run: &NoOptions(write),
};

/// The source file of the first module that was reported on. A ThinLTO link has several.
static SUBJECT: OnceLock<String> = OnceLock::new();

pub fn write(session: &Session) -> Result<Changed> {
    let warn = |message: String| Error::new(message).context(PASS.name).warn(session.module);
    if !Flag::Reflect.is_given() {
        warn(format!("there is no file to write; add {}=FILE", Flag::Reflect));
    }
    let source = session.module.source_file();
    let subject = SUBJECT.get_or_init(|| source.clone());
    for path in Flag::Reflect.values() {
        if *subject != source {
            warn(format!("'{path}' can describe only one of '{subject}' and '{source}'; link with full LTO"));
        }
        // A later report replaces a file, but would follow the first on standard output.
        if Flag::Reflect.claim(&path) || path != "-" {
            layout::reflect(session, &path)?;
        }
    }
    Ok(Changed::No)
}
