//! Which of a kernel's arguments may be promoted.

use super::marks;
use super::settings::Settings;
use crate::analysis::origin::{Origins, Root};
use crate::kernel::grid::{Argument, ArgumentKind, GridKernel, ImageAccess, Space};
use crate::kernel::promotion::Mode;
use crate::llvm::{Error, Function, Result, Value};
use crate::target::amdgpu_buffers::DescriptorFlags;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Eligible,
    /// A buffer for which the runtime has only an address, such as the sync buffer.
    Marked,
    NoBuffer,
}

/// One kernel's arguments, by index.
pub struct Buffers {
    pub kernel: Function,
    arguments: Vec<(Argument, Standing)>,
    /// In `mode=amdgpu`.
    pub descriptor: Option<DescriptorFlags>,
}

impl Buffers {
    pub fn of(kernel: &GridKernel, settings: &Settings) -> Result<Buffers> {
        let function = kernel.function;
        let marked = marks::marked_params(function)?;
        let classify = |argument: Argument| {
            let is_buffer = match argument.kind {
                ArgumentKind::Buffer(Space::Global | Space::Constant) => true,
                // CUDA's pointers. A base plus an offset is right in whichever space they point to.
                ArgumentKind::Buffer(Space::Generic) => settings.mode == Mode::Offset32,
                _ => false,
            };
            let is_marked =
                marked.contains(&argument.param) || settings.stateless.iter().any(|pattern| names(pattern, &argument));
            let standing = if is_marked { Standing::Marked } else { Standing::Eligible };
            (argument, if is_buffer { standing } else { Standing::NoBuffer })
        };
        let descriptor = (settings.mode == Mode::Amdgpu).then(|| DescriptorFlags::of(function)).transpose()?;
        Ok(Buffers { kernel: function, arguments: kernel.arguments().into_iter().map(classify).collect(), descriptor })
    }

    pub fn standing(&self, index: usize) -> Standing {
        self.arguments[index].1
    }

    pub fn eligible(&self) -> impl Iterator<Item = usize> {
        (0..self.arguments.len()).filter(|&index| self.standing(index) == Standing::Eligible)
    }

    /// Whether an eligible buffer is among the roots of `pointer`, which is in a copy of the kernel.
    pub fn is_behind(&self, origins: &Origins, pointer: Value) -> bool {
        let mut params = origins.few_roots(pointer).into_iter().flatten().filter_map(Root::as_argument);
        params.any(|param| self.standing(param.index()) == Standing::Eligible)
    }

    /// Whether the host allocates what it points to, eligible or not.
    pub fn points_to_buffer(&self, index: usize) -> bool {
        matches!(self.arguments[index].0.kind, ArgumentKind::Buffer(_))
    }

    pub fn is_global(&self, index: usize) -> bool {
        self.arguments[index].0.kind == ArgumentKind::Buffer(Space::Global)
    }

    pub fn is_constant(&self, index: usize) -> bool {
        self.arguments[index].0.kind == ArgumentKind::Buffer(Space::Constant)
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
pub fn check_stateless_names(kernels: &[GridKernel], settings: &Settings) -> Result<()> {
    let mut arguments = None;
    for pattern in &settings.stateless {
        let all: &Vec<_> = arguments.get_or_insert_with(|| kernels.iter().flat_map(GridKernel::arguments).collect());
        if !all.iter().any(|argument| names(pattern, argument)) {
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
