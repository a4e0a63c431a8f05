//! Element kernels and reductions, from RenderScript's metadata or from `kerf.h`'s marks.

mod call;
mod graph;
pub mod graph_text;
mod kernel;
mod lines;
mod marks;
mod model;
mod passing;
mod placeholder;
mod reach;
pub mod script;
mod script_kernels;
mod split;
mod streams;
mod symbolic;
mod wiring;

pub use call::{Memory, SpecialValues};
pub use graph::{Graph, Node, Step, too_long};
pub use kernel::{Combiner, Kernel, LARGE_ELEMENT_BYTES, MAX_INPUTS, Reduction, Specials};
pub use lines::Lines;
pub use marks::{MATH_COPY, MarkedPlan, fused_body, has_marks, name_in_source};
pub use model::Model;
pub use passing::{Element, Passing, SECOND_HALF, SECOND_HALF_ATTRIBUTE, Size};
pub use placeholder::{Launcher, Work};
pub use reach::{Border, Reach, Window};
pub use script::{Script, Signature};
pub use script_kernels::{DERIVED_ATTRIBUTE, OldStyleKernel};
pub use split::{Parts, Split};
pub use streams::{LAUNCH_PARAMETERS, StreamRequest};
pub use symbolic::Symbolic;
