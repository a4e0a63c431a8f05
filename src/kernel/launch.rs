//! How a host launches the GPU entry point of an element kernel: the `launch` key of the layout report.

use serde::Serialize;

use super::grid::section::Section;
use crate::llvm::Shape;

#[derive(Serialize)]
pub struct Launch {
    pub entry: String,
    pub arguments: Vec<Argument>,
    pub block_size: u32,
    /// Any number of blocks from 1 up is correct. One for each so many elements is fast.
    pub elements_per_block: u64,
    pub max_blocks: u32,
    pub scratch_bytes: u64,
}

impl Section for Launch {
    const KEY: &str = "launch";
    const VERSION: u32 = 1;
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Argument {
    Output {
        element_bytes: u64,
    },
    /// RenderScript's metadata does not give the size of what an outconverter writes.
    Result {
        bytes: Option<u64>,
    },
    Input {
        element_bytes: u64,
    },
    /// Zero bytes before the first launch. Each launch leaves it ready for the next.
    Scratch,
    Parameters {
        bytes: u64,
        align: u64,
    },
    Size {
        axis: usize,
    },
    /// `array` is the index of an output or input argument.
    RowPitch {
        array: usize,
    },
    PlanePitch {
        array: usize,
    },
}

impl Argument {
    /// Adds what follows the outputs, results and inputs.
    pub fn complete(mut arguments: Vec<Argument>, parameters: Option<Shape>) -> Vec<Argument> {
        let is_result = |argument: &Argument| matches!(argument, Argument::Result { .. });
        let arrays: Vec<_> = (0..arguments.len()).filter(|&index| !is_result(&arguments[index])).collect();
        if arguments.iter().any(is_result) {
            arguments.push(Argument::Scratch);
        }
        arguments.extend(parameters.map(|it| Argument::Parameters { bytes: it.size, align: it.align }));
        arguments.extend((0..3).map(|axis| Argument::Size { axis }));
        arguments.extend(
            arrays.into_iter().flat_map(|array| [Argument::RowPitch { array }, Argument::PlanePitch { array }]),
        );
        arguments
    }
}
