//! The table of passes and pipelines, from which their parsing and the help both follow.

use std::io::{self, Write};

use super::{pipelines, reflect};
use crate::llvm::host::Changed;
use crate::llvm::{self, Error};
use crate::passes::options::OptionSpec;
use crate::passes::{self, Definition, NoOptions, Phase};
use TableRow::{Pass, Pipeline};

#[derive(Clone, Copy)]
pub enum TableRow {
    Pass(&'static Definition),
    Pipeline(&'static pipelines::Pipeline),
}

const TABLE: &[TableRow] = &[
    Pass(&passes::math::PASS),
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
        write_help(&mut io::stderr().lock()).map_err(|problem| Error::new(problem.to_string()))?;
        Ok(Changed::No)
    }),
};

impl TableRow {
    pub fn name(self) -> &'static str {
        let (Pass(Definition { name, .. }) | Pipeline(pipelines::Pipeline { name, .. })) = self;
        name
    }

    pub fn specs(self) -> Vec<OptionSpec> {
        match self {
            Pass(pass) => pass.run.specs(),
            Pipeline(pipeline) => (pipeline.options)(),
        }
    }
}

pub fn all() -> impl Iterator<Item = TableRow> {
    TABLE.iter().copied().chain(passes::vulkan::STEPS.iter().copied().map(Pass))
}

/// Looks up `name` or `name<options>`, and returns the options' text too. A printer takes its options inside its own
/// brackets: `print<name;options>`.
pub fn find(text: &str) -> Option<(TableRow, &str)> {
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

fn write_help(out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "kerf {} for LLVM {}", env!("CARGO_PKG_VERSION"), llvm::VERSION)?;
    for row in all() {
        let (Pass(Definition { summary, .. }) | Pipeline(pipelines::Pipeline { summary, .. })) = row;
        writeln!(out, "\n{:22} {summary}", row.name())?;
        for spec in row.specs() {
            writeln!(out, "    {:32} {}", spec.usage, spec.help)?;
        }
    }
    Ok(())
}
