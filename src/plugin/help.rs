//! `print<kerf-help>`.

use std::io::{self, Write};

use super::{options, table};
use crate::llvm::host::Changed;
use crate::llvm::{self, Error};
use crate::passes::{Action, Definition, Phase};

pub const PRINTER: Definition = Definition {
    name: "print<kerf-help>",
    summary: "List kerf's passes and their options",
    options: &[],
    action: Action::Pass(Phase::Early, |_, _| {
        write_help(&mut io::stderr().lock()).map_err(|problem| Error::new(problem.to_string()))?;
        Ok(Changed::No)
    }),
};

fn write_help(out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "kerf {} for LLVM {}", env!("CARGO_PKG_VERSION"), llvm::VERSION)?;
    for definition in table::all() {
        writeln!(out, "\n{:22} {}", definition.name, definition.summary)?;
        for spec in definition.options {
            writeln!(out, "    {:32} {}", options::usage(spec), spec.help)?;
        }
    }
    Ok(())
}
