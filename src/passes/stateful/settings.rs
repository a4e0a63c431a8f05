//! The pass's options, checked against each other and against the module's target.

use super::by_name::{OptionSpec, Options, Takes};
use crate::kernel::promotion::Mode;
use crate::llvm::{Error, Module, Result};
use crate::target::{self, amdgpu};

pub const OPTIONS: &[OptionSpec] = &[
    OptionSpec {
        name: "mode",
        takes: Takes::OneOf(&["bindful", "bindless", "amdgpu", "offset32", "vulkan"]),
        help: "the form of a promoted access; the default is offset32 for AMDGPU and NVPTX, and otherwise bindful",
    },
    OptionSpec {
        name: "buffer-offset",
        takes: Takes::NothingOrOneOf(&["required", "optional"]),
        help: "add a hidden argument with each pointer's place in its allocation; if optional, only where needed",
    },
    OptionSpec {
        name: "positive-offsets",
        takes: Takes::Nothing,
        help: "promise that no access lies below the pointer argument that it goes through",
    },
    OptionSpec {
        name: "atomics",
        takes: Takes::NothingOrOneOf(&["all"]),
        help: "promote atomic read-modify-writes too; with 'all', also those on 64-bit integers",
    },
    OptionSpec { name: "max-buffers", takes: Takes::Number, help: "promote only each kernel's N busiest buffers" },
    OptionSpec {
        name: "stateless",
        takes: Takes::Text("ARG+KERNEL:ARG"),
        help: "never promote these arguments, given by name or index",
    },
];

/// The size of Intel's descriptor cache.
const DEFAULT_CAP: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BufferOffset {
    Absent,
    Required,
    Optional,
}

pub struct Settings {
    pub mode: Mode,
    pub buffer_offset: BufferOffset,
    pub positive_offsets: bool,
    pub atomics: bool,
    /// Intel's descriptors have no atomics on 64-bit integers.
    pub wide_atomics: bool,
    pub max_buffers: usize,
    pub stateless: Vec<String>,
    /// Whether the module is for AMDGPU, where uniform addresses are free.
    pub has_scalar_unit: bool,
}

impl Settings {
    pub fn read(options: &Options, module: Module) -> Result<Settings> {
        // Alone, `mode=vulkan` names `kerf-vulkan-addresses`, which lowers every access and has nothing to choose.
        if options.text("mode") == Some("vulkan") {
            let other = OPTIONS[1..].iter().find(|spec| options.has(spec.name)).map_or("mode", |spec| spec.name);
            return Err(Error::new(format!("option '{other}' does not apply to mode=vulkan")));
        }
        let is_amdgpu = amdgpu::TARGET.serves(module);
        let is_stock = target::of(module).is_some_and(|device| device.gpu.is_some());
        let mode = match options.text("mode") {
            Some("bindful") => Mode::Bindful,
            Some("bindless") => Mode::Bindless,
            Some("amdgpu") => Mode::Amdgpu,
            None if !is_stock => Mode::Bindful,
            _ => Mode::Offset32,
        };
        let buffer_offset = match options.text("buffer-offset") {
            Some("optional") => BufferOffset::Optional,
            _ if options.has("buffer-offset") => BufferOffset::Required,
            _ => BufferOffset::Absent,
        };
        let triple = module.triple();
        if mode == Mode::Amdgpu && !is_amdgpu {
            return Err(Error::new(format!("mode=amdgpu needs an amdgcn module, not '{triple}'; use mode=offset32")));
        }
        if is_stock && !mode.is_stock() {
            return Err(Error::new(format!("the back end for '{triple}' has no slots or handles; use mode=offset32")));
        }
        if mode.is_stock() && buffer_offset != BufferOffset::Absent {
            return Err(Error::new(
                "buffer-offset needs mode=bindful or mode=bindless, since a stock runtime passes no hidden arguments; \
                 use positive-offsets if no access lies below its argument",
            ));
        }
        let default_cap = if mode == Mode::Offset32 { usize::MAX } else { DEFAULT_CAP };
        Ok(Settings {
            mode,
            buffer_offset,
            positive_offsets: options.has("positive-offsets"),
            atomics: options.has("atomics"),
            wide_atomics: mode.is_stock() || options.text("atomics").is_some(),
            max_buffers: options.number("max-buffers").map_or(default_cap, |cap| cap.try_into().unwrap_or(usize::MAX)),
            stateless: options.list("stateless").unwrap_or_default().into_iter().map(str::to_owned).collect(),
            has_scalar_unit: is_amdgpu,
        })
    }
}
