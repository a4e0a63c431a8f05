//! Requests for a reduction of each row, or of each column.
//!
//! `kerf.h` leaves a placeholder for each that a launch uses, or that `KERF_BY_ROWS` names:
//!
//! ```text
//! call void @kerf_needs_lines(ptr %info, i32 %x1, i32 %x2, ptr %unused, ptr @total_kerf_expand, i32 BY_COLUMNS)
//! ```

use super::kernel::Kernel;
use crate::llvm::{Call, Function, Module};

pub(super) const NEEDS_LINES: &str = "kerf_needs_lines";

#[derive(Clone, Copy)]
pub struct Lines<'a> {
    pub placeholder: Function,
    pub kernel: &'a Kernel,
    pub by_columns: bool,
}

impl<'a> Lines<'a> {
    pub fn all(module: Module, kernels: &'a [Kernel]) -> Vec<Lines<'a>> {
        let request = |call: Call| {
            let [.., expansion, by_columns] = call.args()[..] else { return None };
            let is_meant = |kernel: &&Kernel| {
                kernel.mark().and_then(|mark| mark.expansion).is_some_and(|it| it.value() == expansion)
            };
            let kernel = kernels.iter().find(is_meant).filter(|it| it.reduction().is_some())?;
            let is_own = call.function().value_type() == kernel.mark()?.expansion?.value_type();
            is_own.then(|| Lines { placeholder: call.function(), kernel, by_columns: !by_columns.is_zero() })
        };
        let Some(marker) = module.function(NEEDS_LINES) else { return Vec::new() };
        module
            .functions()
            .filter_map(|function| function.calls().find(|call| call.callee() == Some(marker)))
            .filter_map(request)
            .collect()
    }

    pub fn noun(self) -> &'static str {
        if self.by_columns { "columns" } else { "rows" }
    }

    /// The name that `KERF_BY_ROWS` or `KERF_BY_COLUMNS` gives the entry point.
    pub fn entry_name(self) -> Option<String> {
        Some(self.placeholder.name().trim_start_matches('\u{1}').strip_suffix("_kerf_entry")?.to_owned())
    }
}
