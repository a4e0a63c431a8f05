//! What kerf needs to know about the host processors.

use crate::llvm::{Attr, Attributed, Builder, Function, Module};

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

    /// The processor whose C ABI shaped a script's function. Scripts are compiled for Arm and only retargeted to x86,
    /// whereas clang names the x87 unit in every function that it compiles for x86.
    pub fn compiled_for(function: Function) -> Cpu {
        let is_native = function.setting(Attr::TargetFeatures).is_some_and(|features| features.contains("x87"));
        match Cpu::of(function.module()) {
            Cpu::X86 if !is_native => Cpu::Arm,
            Cpu::X86_64 if !is_native => Cpu::AArch64,
            cpu => cpu,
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

/// Whether the function may use vector registers, which `-mno-sse`, `-mgeneral-regs-only` and their kin forbid.
pub fn has_vector_registers(function: Function) -> bool {
    let features = function.setting(Attr::TargetFeatures).unwrap_or_default();
    let is_lost = |feature: &str| ["-sse", "-sse2", "-neon", "+soft-float"].contains(&feature);
    !features.split(',').any(is_lost) && !function.has(Attr::NoImplicitFloat)
}

/// Whether one core of the function's processor cannot fill the bus with non-temporal stores alone. On these, sending
/// half of the lines through the cache measures 15% faster.
pub fn prefers_mixed_stores(function: Function) -> bool {
    function
        .setting(Attr::TargetCpu)
        .is_some_and(|name| ["skylake-avx512", "cascadelake", "cooperlake"].contains(&&*name))
}

/// Lets the vectoriser use AVX-512's full width, unless the user chose one. LLVM avoids it since it may lower the clock.
pub fn allow_widest_vectors(function: Function) {
    if has_feature(function, "+avx512f") && function.setting(Attr::PreferVectorWidth).is_none() {
        function.set_setting(Attr::PreferVectorWidth, "512");
    }
}

/// Has the vectoriser load lane by lane on a processor whose gather instruction is slower than that.
pub fn avoid_slow_gathers(function: Function) {
    let is_slow = function.setting(Attr::TargetCpu).is_some_and(|name| name.starts_with("znver"));
    if let Some(features) = function.setting(Attr::TargetFeatures).filter(|_| is_slow) {
        function.set_setting(Attr::TargetFeatures, &format!("{features},+prefer-no-gather"));
    }
}

fn has_feature(function: Function, feature: &str) -> bool {
    function.setting(Attr::TargetFeatures).is_some_and(|all| all.split(',').any(|it| it == feature))
}

/// Whether `floor` and its kin would be calls into the C library.
pub fn lacks_rounding(function: Function) -> bool {
    Cpu::of(function.module()) == Cpu::X86_64 && !has_feature(function, "+sse4.1")
}

/// Whether `fma` would be one.
pub fn lacks_fma(function: Function) -> bool {
    matches!(Cpu::of(function.module()), Cpu::X86 | Cpu::X86_64) && !has_feature(function, "+fma")
}

pub fn may_have_libmvec(module: Module) -> bool {
    Cpu::of(module) == Cpu::X86_64 && module.triple().ends_with("linux-gnu")
}

/// One of the instruction sets that x86-64's vector function ABI names.
pub struct VectorAbi {
    pub letter: char,
    pub bits: u32,
    pub features: &'static str,
}

impl VectorAbi {
    /// The widest that a function may use.
    pub fn of(function: Function) -> VectorAbi {
        let preferred =
            function.setting(Attr::PreferVectorWidth).and_then(|bits| bits.parse().ok()).unwrap_or(u32::MAX);
        let wide = [
            VectorAbi { letter: 'e', bits: 512, features: "+avx512f" },
            VectorAbi { letter: 'd', bits: 256, features: "+avx2" },
        ];
        let is_usable = |abi: &VectorAbi| abi.bits <= preferred && has_feature(function, abi.features);
        wide.into_iter().find(is_usable).unwrap_or(VectorAbi { letter: 'b', bits: 128, features: "+sse2" })
    }
}

/// Keeps the back end from splitting an argument of so many bits in two, as it would to stay within narrower registers.
pub fn pass_vectors_whole(function: Function, bits: u64) {
    if function
        .setting(Attr::MinLegalVectorWidth)
        .and_then(|known| known.parse().ok())
        .is_some_and(|known: u64| known < bits)
    {
        function.set_setting(Attr::MinLegalVectorWidth, &bits.to_string());
    }
}
