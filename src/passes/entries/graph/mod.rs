//! The entry point of a staged graph. [`tiles`] writes its arrays, and then each reduction [`recompute`]s its operands.

mod division;
mod preload;
mod recompute;
mod tiles;

use super::frame::Frame;
use super::plan::{self, Form, Planned};
use super::tiling::BLOCK;
use crate::analysis::schedule::Schedule;
use crate::kernel::element::{Graph, Kernel, Model, Node};
use crate::kernel::launch::{Argument, Launch};
use crate::llvm::{Error, Result};
use crate::rewrite::stages::Stages;
use crate::target::Target;
use crate::target::gpu::Gpu;
use tiles::Tiles;

/// What a block may have on every GPU, less a little for the reductions' flags.
const SHARED_BYTES: u64 = 47 << 10;

const SCRATCH_ALIGN: u64 = 256;

pub struct GraphEntry<'a> {
    pub graph: &'a Graph,
    tiles: Option<Tiles>,
    /// In the order of the outputs.
    reductions: Vec<Planned<'a>>,
}

/// For each of the graph's reductions, one that has no inputs and finds its operands by itself.
pub fn reductions_of(graph: &Graph, model: &Model, target: &Target) -> Vec<Kernel> {
    recompute::reductions(graph, &model.optimizer, target)
}

impl<'a> GraphEntry<'a> {
    pub fn plan(
        graph: &'a Graph,
        reductions: &'a [Kernel],
        model: &Model,
        target: &'static Target,
        gpu: &'static Gpu,
    ) -> Result<GraphEntry<'a>> {
        let reductions =
            reductions.iter().map(|kernel| Planned::new(kernel, model, target, gpu)).collect::<Result<Vec<_>>>()?;
        let too_much = || {
            Error::new("it needs more shared memory than a block has; split it into two launches")
                .located(graph.location.clone())
        };
        let room = SHARED_BYTES.checked_sub(reductions.iter().map(Planned::shared_bytes).sum()).ok_or_else(too_much)?;
        let arrays = graph.arrays();
        let tiles = if arrays.is_empty() {
            None
        } else {
            Some(Tiles::plan(graph, Schedule::of(graph, &arrays), room).ok_or_else(too_much)?)
        };
        Ok(GraphEntry { graph, tiles, reductions })
    }

    pub fn launch(&self) -> Launch {
        let graph = self.graph;
        let output =
            |&node: &Node| match graph.step(node).and_then(|step| step.kernel.reduction().and(step.kernel.mark())) {
                Some(mark) => Argument::Result { bytes: Some(mark.result.size) },
                None => Argument::Output { element_bytes: graph.shape(node).size },
            };
        let inputs = (0..graph.inputs.len())
            .map(|input| Argument::Input { element_bytes: graph.shape(Node::Input(input)).size });
        let parts: Vec<_> = self.reductions.iter().map(Planned::launch).collect();
        Launch {
            entry: graph.name.clone(),
            arguments: Argument::complete(graph.outputs.iter().map(output).chain(inputs).collect(), graph.parameters()),
            block_size: BLOCK,
            elements_per_block: self.tiles.as_ref().map_or_else(|| parts[0].elements_per_block, Tiles::elements),
            max_blocks: parts.iter().map(|part| part.max_blocks).fold(plan::MAX_BLOCKS, u32::min),
            scratch_bytes: parts.iter().map(|part| part.scratch_bytes.next_multiple_of(SCRATCH_ALIGN)).sum(),
        }
    }

    /// Returns what it does, for a remark.
    pub fn emit(&self, frame: &Frame, model: &Model) -> String {
        let mut how = Vec::new();
        if let Some(tiles) = &self.tiles {
            tiles.emit(frame, self.graph, &Stages::new(self.graph, &model.optimizer));
            how.push(tiles.describe(self.graph));
        }
        let results = frame.arguments(|role| matches!(role, Argument::Result { .. })).map(|(_, pointer)| pointer);
        let mut offset = 0;
        for (planned, result) in self.reductions.iter().zip(results) {
            let scratch = frame.builder.offset(frame.argument(Argument::Scratch), offset);
            let part = frame.for_reduction(result, scratch, recompute::store_arrays(frame, self.graph));
            match &planned.form {
                Form::Tree(tree) => tree.emit(&part, &planned.entry),
                Form::Counters(table) => table.emit(&part, &planned.entry),
                Form::Map => unreachable!("a reduction has a reduction's form"),
            }
            offset += planned.launch().scratch_bytes.next_multiple_of(SCRATCH_ALIGN);
            how.push(format!("computes the operands of '{}' as it reduces them", planned.entry.kernel.name));
        }
        how.join(", and ")
    }

    pub fn reductions(&self) -> &[Planned<'a>] {
        &self.reductions
    }
}
