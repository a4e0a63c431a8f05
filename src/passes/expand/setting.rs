//! What shapes one kernel's loop, besides the kernel.

use super::row::Row;
use crate::kernel::element::{Launcher, Model, Work};
use crate::llvm::Function;

pub struct Setting<'a> {
    pub model: &'a Model,
    pub launcher: Launcher,
    pub stream_bytes: u64,
    pub forces_lanes: bool,
}

impl Setting<'_> {
    /// Starts the body of the loop's function.
    pub fn enter(&self, function: Function, last_param: &str) -> Row {
        let row = Row::enter(function, last_param);
        if self.launcher.work.is_some() { row.with_rows() } else { row }
    }

    pub fn record_work(&self, work: impl FnOnce() -> Work) {
        if let Some(record) = self.launcher.work {
            record.write(&work());
        }
    }
}
