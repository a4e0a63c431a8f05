//! Which of a kernel's arguments may be promoted.

use super::marks;
use crate::analysis::origin::{Origins, Root};
use crate::kernel::grid::{Argument, ArgumentKind, GridKernel, ImageAccess, Space};
use crate::llvm::{Error, Function, Result, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Eligibility {
    Eligible,
    /// A buffer for which the runtime has only an address, such as the sync buffer.
    Marked,
    NoBuffer,
}

/// One kernel's arguments, by index.
pub struct BufferArguments {
    pub kernel: Function,
    arguments: Vec<(Argument, Eligibility)>,
}

impl BufferArguments {
    /// `stateless` holds the patterns of that option.
    pub fn of(kernel: &GridKernel, stateless: &[String], takes_generic_pointers: bool) -> Result<Self> {
        let marked = marks::marked_params(kernel.function)?;
        let classify = |argument: Argument| {
            let is_marked = marked.contains(&argument.param) || stateless.iter().any(|it| names(it, &argument));
            let as_buffer = if is_marked { Eligibility::Marked } else { Eligibility::Eligible };
            match argument.kind {
                ArgumentKind::Buffer(Space::Global | Space::Constant) => (argument, as_buffer),
                ArgumentKind::Buffer(Space::Generic) if takes_generic_pointers => (argument, as_buffer),
                _ => (argument, Eligibility::NoBuffer),
            }
        };
        Ok(Self { kernel: kernel.function, arguments: kernel.arguments().into_iter().map(classify).collect() })
    }

    pub fn eligibility(&self, index: usize) -> Eligibility {
        self.arguments[index].1
    }

    pub fn eligible(&self) -> impl Iterator<Item = usize> {
        (0..self.arguments.len()).filter(|&index| self.eligibility(index) == Eligibility::Eligible)
    }

    /// Whether an eligible buffer is among the roots of `pointer`, which is in a copy of the kernel.
    pub fn is_behind(&self, origins: &Origins, pointer: Value) -> bool {
        let mut params = origins.few_roots(pointer).into_iter().flatten().filter_map(Root::as_argument);
        params.any(|param| self.eligibility(param.index()) == Eligibility::Eligible)
    }

    /// Of an argument that points to memory which the host allocates, eligible or not.
    pub fn space(&self, index: usize) -> Option<Space> {
        if let ArgumentKind::Buffer(space) = self.arguments[index].0.kind { Some(space) } else { None }
    }

    pub fn name(&self, index: usize) -> Option<&str> {
        self.arguments[index].0.name.as_deref()
    }

    /// For a remark.
    pub fn describe(&self, index: usize) -> String {
        self.name(index).map_or(format!("argument {index}"), |name| format!("argument {index} ('{name}')"))
    }

    /// They take the first slots of the binding table.
    pub fn writable_images(&self) -> u32 {
        let is_writable = |kind| matches!(kind, ArgumentKind::Image(ImageAccess::WriteOnly | ImageAccess::ReadWrite));
        self.arguments.iter().filter(|(argument, _)| is_writable(argument.kind)).count() as u32
    }
}

/// A misspelt name would silently leave its argument promoted.
pub fn check_stateless_names(kernels: &[GridKernel], stateless: &[String]) -> Result<()> {
    for pattern in stateless {
        if !kernels.iter().flat_map(GridKernel::arguments).any(|argument| names(pattern, &argument)) {
            return Err(Error::new(format!(
                "stateless={pattern} names no kernel's argument; give KERNEL:INDEX, or keep the names with \
                 -cl-kernel-arg-info"
            )));
        }
    }
    Ok(())
}

/// Whether `ARG` or `KERNEL:ARG` means this argument.
fn names(pattern: &str, argument: &Argument) -> bool {
    let (kernel, own) = pattern.rsplit_once(':').map_or((None, pattern), |(kernel, own)| (Some(kernel), own));
    kernel.is_none_or(|kernel| kernel == argument.param.function().name())
        && (argument.name.as_deref() == Some(own) || own.parse() == Ok(argument.param.index()))
}
