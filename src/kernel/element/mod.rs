//! Element kernels and reductions, from RenderScript's metadata or from `kerf.h`'s marks.

mod call;
mod kernel;
mod marks;
mod model;
mod passing;
mod placeholder;
pub mod script;
mod script_kernels;
mod split;
mod symbolic;

pub use call::{Memory, SpecialValues};
pub use kernel::{Combiner, Kernel, LARGE_ELEMENT_BYTES, MAX_INPUTS, Reduction, Specials};
pub use marks::{MATH_COPY, MarkedPlan, fused_body, has_marks, name_in_source};
pub use model::Model;
pub use passing::{Element, Passing, SECOND_HALF, SECOND_HALF_ATTRIBUTE, Size};
pub use placeholder::Launcher;
pub use script::{Script, Signature};
pub use script_kernels::{DERIVED_ATTRIBUTE, OldStyleKernel};
pub use split::{Parts, Split};
pub use symbolic::Symbolic;
