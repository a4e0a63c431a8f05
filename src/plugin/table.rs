//! The table of passes and pipelines.

use super::row::Row::{self, Pass, Pipeline};
use super::{help, pipelines, reflect};
use crate::llvm::Error;
use crate::llvm::host::Changed;
use crate::passes::{self, Definition, NoOptions, Phase};

const TABLE: &[Row] = &[
    Pass(&passes::fuse::PASS),
    Pass(&passes::rename_invoke::PASS),
    Pass(&passes::combiner::PASS),
    Pass(&passes::expand::PASS),
    Pass(&passes::internalize::PASS),
    Pass(&passes::embed_info::PASS),
    Pass(&passes::entries::PASS),
    Pass(&passes::async_copies::PASS),
    Pass(&passes::restrict::PASS),
    Pass(&passes::work_items::PASS),
    Pass(&passes::work_items::LOCAL_ARGUMENTS),
    Pass(&passes::narrow_stores::PASS),
    Pass(&passes::layout::PASS),
    Pass(&passes::layout::PRINTER),
    Pass(&passes::stateful::PASS),
    Pipeline(&pipelines::CPU),
    Pipeline(&pipelines::NVPTX),
    Pipeline(&pipelines::AMDGPU),
    Pipeline(&pipelines::VULKAN),
    Pass(&reflect::PASS),
    Pass(&HELP),
];

const HELP: Definition = Definition {
    name: "print<kerf-help>",
    summary: "List kerf's passes and their options",
    phase: Phase::Early,
    run: &NoOptions(|_| {
        help::print(all()).map_err(|problem| Error::new(problem.to_string()))?;
        Ok(Changed::No)
    }),
};

pub fn all() -> impl Iterator<Item = Row> {
    TABLE.iter().copied().chain(passes::vulkan::STEPS.iter().copied().map(Pass))
}

/// Looks up `name` or `name<options>`, and returns the options' text too. A printer takes its options inside its own
/// brackets: `print<name;options>`.
pub fn find(text: &str) -> Option<(Row, &str)> {
    if is_stateful_for_vulkan(text) {
        return Some((Pass(&passes::vulkan::addresses::PASS), ""));
    }
    all().find_map(|row| {
        if text == row.name() {
            return Some((row, ""));
        }
        let options = match row.name().strip_suffix('>') {
            Some(printer) => text.strip_prefix(printer)?.strip_prefix(';')?,
            None => text.strip_prefix(row.name())?.strip_prefix('<')?,
        };
        Some((row, options.strip_suffix('>')?))
    })
}

/// `kerf-stateful<mode=vulkan>` is another name for a step of `kerf-vulkan`. Beside any other option, it goes to
/// `kerf-stateful`, which refuses it.
fn is_stateful_for_vulkan(text: &str) -> bool {
    let options = text.strip_prefix("kerf-stateful<").and_then(|rest| rest.strip_suffix('>'));
    options.is_some_and(|options| options.trim_matches([';', ' ']) == "mode=vulkan")
}
