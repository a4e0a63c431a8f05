//! Where a part keeps the hidden fields that [`super::parts`] describes.

use crate::analysis::fold::{Column, Component, Fold, Offsets, Operation};
use crate::kernel::element::Reduction;

pub struct PartLayout {
    pub size: u64,
    pub is_contiguous: bool,
    /// On a GPU, the entry point writes each element's rank here. On a CPU it follows from `x`, since only the lanes
    /// of one row are interleaved.
    pub clock: Option<Column>,
    /// One for each component.
    pub hidden: Vec<Hidden>,
}

#[derive(Clone, Copy, Default)]
pub struct Hidden {
    pub rank: Option<Column>,
    pub restart: Option<Column>,
    /// A payload that is `x` does for a rank.
    pub x: Option<Column>,
}

fn is_ordered(component: &Component) -> bool {
    match component {
        Component::Operation(_, operation) => *operation == Operation::FloatMultiply,
        Component::Selection(selection) => selection.is_ordered(),
    }
}

impl PartLayout {
    pub fn plan(fold: &Fold, reduction: &Reduction, on_gpu: bool) -> PartLayout {
        let tables = || fold.components.iter().filter(|component| component.key().is_table());
        // A CPU has no lanes for data with a table.
        let is_contiguous = tables().any(is_ordered)
            || (!on_gpu && tables().next().is_some() && fold.components.iter().any(is_ordered));
        let context = fold.step.context();
        let (ty, bytes) = if on_gpu && !is_contiguous { (context.i64(), 8) } else { (context.i32(), 4) };
        let mut size = reduction.size;
        let mut add = |count: u64| {
            let first = size.next_multiple_of(bytes);
            size = first + count * bytes;
            Column { offsets: Offsets::between(first, size - bytes, bytes), ty, bytes }
        };

        let mut hidden = Vec::new();
        for component in &fold.components {
            let mut own = Hidden::default();
            if let Component::Selection(selection) = component
                && selection.is_ordered()
            {
                let count = selection.key.offsets.count;
                let is_bare_key = selection.payloads.is_empty() && selection.rule.is_some() && !selection.restarts;
                own.x = selection.payload_of_axis(0).filter(|_| selection.is_strict() && !on_gpu);
                // A part whose keys are strictly better than the weakest shows by itself that it is not empty.
                let needs_rank = match is_contiguous {
                    true => !is_bare_key && !selection.is_strict(),
                    false => on_gpu || (!is_bare_key && own.x.is_none()),
                };
                own.rank = needs_rank.then(|| add(count));
                own.restart =
                    (selection.can_restart() || (is_bare_key && !is_contiguous && !on_gpu)).then(|| add(count));
            }
            hidden.push(own);
        }
        let has_clock = on_gpu && !is_contiguous && hidden.iter().any(|own| own.rank.is_some());
        let clock = has_clock.then(|| add(1));
        PartLayout { size, is_contiguous, clock, hidden }
    }
}
