//! `print<kerf-help>`.

use std::io::{self, Write};

use super::row::Row;
use crate::llvm;

pub fn print(rows: impl Iterator<Item = Row>) -> io::Result<()> {
    let mut out = io::stderr().lock();
    writeln!(out, "kerf {} for LLVM {}", env!("CARGO_PKG_VERSION"), llvm::VERSION)?;
    for row in rows {
        writeln!(out, "\n{:22} {}", row.name(), row.summary())?;
        for spec in row.specs() {
            writeln!(out, "    {:32} {}", spec.usage, spec.help)?;
        }
    }
    Ok(())
}
