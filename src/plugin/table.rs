//! The table of passes and pipelines.

use super::{help, pipelines, reflect};
use crate::passes::{self, Action, Definition, Phase};

const TABLE: &[&Definition] = &[
    &passes::fuse::PASS,
    &passes::rename_invoke::PASS,
    &passes::combiner::PASS,
    &passes::expand::PASS,
    &passes::internalize::PASS,
    &passes::embed_info::PASS,
    &passes::entries::PASS,
    &passes::async_copies::PASS,
    &passes::restrict::PASS,
    &passes::work_items::PASS,
    &passes::work_items::LOCAL_ARGUMENTS,
    &passes::narrow_stores::PASS,
    &passes::layout::PASS,
    &passes::layout::PRINTER,
    &passes::stateful::PASS,
    &pipelines::CPU,
    &pipelines::NVPTX,
    &pipelines::AMDGPU,
    &pipelines::VULKAN,
    &REFLECT,
    &help::PRINTER,
];

pub const REFLECT: Definition = Definition {
    name: "kerf-reflect",
    summary: "Write the layout JSON to the file that -kerf-reflect names",
    options: &[],
    action: Action::Pass(Phase::Late, |session, _| reflect::write(session)),
};

pub fn all() -> impl Iterator<Item = &'static Definition> {
    TABLE.iter().chain(passes::vulkan::STEPS).copied()
}

/// Looks up `name` or `name<options>`, and returns the options' text too. A printer takes its options inside its own
/// brackets: `print<name;options>`.
pub fn find(text: &str) -> Option<(&'static Definition, &str)> {
    if is_stateful_for_vulkan(text) {
        return Some((&passes::vulkan::addresses::PASS, ""));
    }
    all().find_map(|definition| {
        if text == definition.name {
            return Some((definition, ""));
        }
        let options = match definition.name.strip_suffix('>') {
            Some(printer) => text.strip_prefix(printer)?.strip_prefix(';')?,
            None => text.strip_prefix(definition.name)?.strip_prefix('<')?,
        };
        Some((definition, options.strip_suffix('>')?))
    })
}

/// `kerf-stateful<mode=vulkan>` is another name for a step of `kerf-vulkan`. Beside any other option, it goes to
/// `kerf-stateful`, which refuses it.
fn is_stateful_for_vulkan(text: &str) -> bool {
    let options = text.strip_prefix("kerf-stateful<").and_then(|rest| rest.strip_suffix('>'));
    options.is_some_and(|options| options.trim_matches([';', ' ']) == "mode=vulkan")
}
