//! What every form of entry point is built from.

use super::tiling::Tiling;
use crate::analysis::body::ElementBody;
use crate::kernel::element::Kernel;
use crate::llvm::Shape;
use crate::target::Target;
use crate::target::gpu::Gpu;

pub struct EntryPoint<'a> {
    pub kernel: &'a Kernel,
    pub target: &'static Target,
    pub gpu: &'static Gpu,
    /// The inputs' elements, then the output's.
    pub elements: Vec<Shape>,
    pub tiling: Tiling,
    pub body: ElementBody,
}
