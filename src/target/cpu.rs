//! What kerf needs to know about the host processors.

use crate::llvm::{Builder, Module};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cpu {
    X86,
    X86_64,
    Arm,
    AArch64,
    Other,
}

impl Cpu {
    pub fn of(module: Module) -> Cpu {
        match module.triple().split('-').next().unwrap_or_default() {
            "x86_64" | "amd64" => Cpu::X86_64,
            "i386" | "i486" | "i586" | "i686" => Cpu::X86,
            "aarch64" | "arm64" | "renderscript64" => Cpu::AArch64,
            name if ["arm", "thumb", "renderscript32"].iter().any(|prefix| name.starts_with(prefix)) => Cpu::Arm,
            _ => Cpu::Other,
        }
    }

    /// Whether the ABI pads a struct to a whole number of integers of this width, and passes it as an array of them.
    pub fn rounds_up_to(self, bits: u32) -> bool {
        matches!((self, bits), (Cpu::Arm, 32) | (Cpu::AArch64, 64))
    }

    pub fn has_free_unaligned_access(self) -> bool {
        matches!(self, Cpu::X86 | Cpu::X86_64 | Cpu::AArch64)
    }

    /// Whether non-temporal stores pay. Arm cores notice a streaming loop by themselves.
    pub fn gains_from_streaming_stores(self) -> bool {
        self == Cpu::X86_64
    }

    /// Orders non-temporal stores before whatever tells another thread that they are done.
    pub fn fence_streaming_stores(self, builder: &Builder) {
        if self == Cpu::X86_64 {
            builder.intrinsic("llvm.x86.sse.sfence", &[], &[]);
        }
    }
}
