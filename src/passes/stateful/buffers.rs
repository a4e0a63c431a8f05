//! Which of a kernel's arguments may be promoted.

use std::collections::BTreeSet;

use super::marks;
use crate::analysis::origin::{Origins, Root};
use crate::kernel::grid::{Argument, ArgumentKind, GridKernel, ImageAccess, Space};
use crate::llvm::{Error, Function, Result, Value};

/// One kernel's arguments, by index.
pub struct BufferArguments {
    pub kernel: Function,
    arguments: Vec<Argument>,
    pub eligible: BTreeSet<usize>,
    /// The buffers for which the runtime has only an address, such as the sync buffer.
    pub marked: BTreeSet<usize>,
}

impl BufferArguments {
    /// `stateless` holds the patterns of that option.
    pub fn of(kernel: &GridKernel, stateless: &[String], takes_generic_pointers: bool) -> Result<Self> {
        let (arguments, with_mark) = (kernel.arguments(), marks::marked_params(kernel.function)?);
        let is_buffer = |&index: &usize| match arguments[index].kind {
            ArgumentKind::Buffer(Space::Generic) => takes_generic_pointers,
            kind => matches!(kind, ArgumentKind::Buffer(Space::Global | Space::Constant)),
        };
        let is_marked = |it: &Argument| with_mark.contains(&it.param) || stateless.iter().any(|text| names(text, it));
        let (marked, eligible) = (0..arguments.len()).filter(is_buffer).partition(|&it| is_marked(&arguments[it]));
        Ok(BufferArguments { kernel: kernel.function, arguments, eligible, marked })
    }

    /// Whether an eligible buffer is among the roots of `pointer`, which is in a copy of the kernel.
    pub fn is_behind(&self, origins: &Origins, pointer: Value) -> bool {
        let mut params = origins.few_roots(pointer).into_iter().flatten().filter_map(Root::as_argument);
        params.any(|param| self.eligible.contains(&param.index()))
    }

    /// Of an argument that points to memory which the host allocates, eligible or not.
    pub fn space(&self, index: usize) -> Option<Space> {
        if let ArgumentKind::Buffer(space) = self.arguments[index].kind { Some(space) } else { None }
    }

    pub fn name(&self, index: usize) -> Option<&str> {
        self.arguments[index].name.as_deref()
    }

    /// For a remark.
    pub fn describe(&self, index: usize) -> String {
        self.name(index).map_or(format!("argument {index}"), |name| format!("argument {index} ('{name}')"))
    }

    /// They take the first slots of the binding table.
    pub fn writable_images(&self) -> u32 {
        let is_writable = |kind| matches!(kind, ArgumentKind::Image(ImageAccess::WriteOnly | ImageAccess::ReadWrite));
        self.arguments.iter().filter(|argument| is_writable(argument.kind)).count() as u32
    }
}

/// A misspelt name would silently leave its argument promoted.
pub fn check_stateless_names(kernels: &[GridKernel], stateless: &[String]) -> Result<()> {
    for pattern in stateless {
        if !kernels.iter().flat_map(GridKernel::arguments).any(|argument| names(pattern, &argument)) {
            let cure = "give KERNEL:INDEX, or keep the names with -cl-kernel-arg-info";
            return Err(Error::new(format!("stateless={pattern} names no kernel's argument; {cure}")));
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
