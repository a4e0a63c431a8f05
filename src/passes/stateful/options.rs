//! The pass's options, checked against each other and against the module's target.

use super::mode::AddressingMode;
use super::modes::{amdgpu::Amdgpu, bindful::Bindful, bindless::Bindless, offset32::Offset32};
use crate::kernel::promotion::Mode;
use crate::llvm::{Error, Module, Result};
use crate::passes::options::{OptionValue, options};
use crate::target::{self, amdgpu};

options! {
    pub struct Options {
        /// the form of a promoted access; the default is offset32 for AMDGPU and NVPTX, and otherwise bindful
        mode: ModeOption = "mode=bindful|bindless|amdgpu|offset32|vulkan",
        /// add a hidden argument with each pointer's place in its allocation; if optional, only where needed
        buffer_offset: Option<BufferOffset> = "buffer-offset[=required|optional]",
        /// promise that no access lies below the pointer argument that it goes through
        positive_offsets: bool = "positive-offsets",
        /// promote atomic read-modify-writes too; with 'all', also those on 64-bit integers
        atomics: Option<Atomics> = "atomics[=all]",
        /// promote only each kernel's N busiest buffers
        max_buffers: Option<u64> = "max-buffers=N",
        /// never promote these arguments, given by name or index
        stateless: Option<Vec<String>> = "stateless=ARG+KERNEL:ARG",
    }
}

#[derive(Default)]
pub enum ModeOption {
    #[default]
    ByTarget,
    Named(Mode),
    Vulkan,
}

impl OptionValue for ModeOption {
    fn parse(text: Option<&str>) -> Option<Self> {
        match text? {
            "vulkan" => Some(ModeOption::Vulkan),
            name => serde_json::from_value(name.into()).ok().map(ModeOption::Named),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BufferOffset {
    Required,
    Optional,
}

impl OptionValue for Option<BufferOffset> {
    fn parse(text: Option<&str>) -> Option<Self> {
        match text {
            None | Some("required") => Some(Some(BufferOffset::Required)),
            Some("optional") => Some(Some(BufferOffset::Optional)),
            Some(_) => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Atomics {
    /// Also those on 64-bit integers, which Intel's descriptors lack.
    pub all: bool,
}

impl OptionValue for Option<Atomics> {
    fn parse(text: Option<&str>) -> Option<Self> {
        matches!(text, None | Some("all")).then_some(Some(Atomics { all: text.is_some() }))
    }
}

pub fn choose_mode(options: &Options, module: Module) -> Result<&'static dyn AddressingMode> {
    let (triple, is_stock) = (module.triple(), target::of(module).is_some_and(|device| device.gpu.is_some()));
    let mode: &dyn AddressingMode = match options.mode {
        ModeOption::ByTarget if is_stock => &Offset32,
        ModeOption::ByTarget | ModeOption::Named(Mode::Bindful) => &Bindful,
        ModeOption::Named(Mode::Bindless) => &Bindless,
        ModeOption::Named(Mode::Amdgpu) => &Amdgpu,
        ModeOption::Named(Mode::Offset32) => &Offset32,
        ModeOption::Vulkan => return Err(not_for_vulkan(options)),
    };
    if mode.name() == Mode::Amdgpu && !amdgpu::TARGET.serves(module) {
        Err(Error::new(format!("mode=amdgpu needs an amdgcn module, not '{triple}'; use mode=offset32")))
    } else if is_stock && mode.binds_descriptors() {
        Err(Error::new(format!("the back end for '{triple}' has no slots or handles; use mode=offset32")))
    } else if options.buffer_offset.is_some() && !mode.binds_descriptors() {
        Err(Error::new(
            "buffer-offset needs mode=bindful or mode=bindless, since a stock runtime passes no hidden arguments; \
             use positive-offsets if no access lies below its argument",
        ))
    } else {
        Ok(mode)
    }
}

/// Alone, `mode=vulkan` names `kerf-vulkan-addresses` and never gets here. That pass has nothing to choose.
fn not_for_vulkan(options: &Options) -> Error {
    let name = match options {
        Options { buffer_offset: Some(_), .. } => "buffer-offset",
        Options { positive_offsets: true, .. } => "positive-offsets",
        Options { atomics: Some(_), .. } => "atomics",
        Options { max_buffers: Some(_), .. } => "max-buffers",
        _ => "stateless",
    };
    Error::new(format!("option '{name}' does not apply to mode=vulkan"))
}
