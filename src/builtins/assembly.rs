//! What memory inline assembly touches, judged by its text.
//!
//! The compiler believes that assembly without a "memory" clobber touches none. But it may be given an address as an
//! integer, or name a variable itself, and CUDA's own headers read textures that way.

use crate::llvm::Module;
use crate::target::{amdgpu, nvptx};

/// In the order of how much they may touch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assembly {
    /// Its results depend on its operands alone.
    Arithmetic,
    /// It may also read the work-item's place, or other work-items' registers.
    RegistersOnly,
    /// It reads a texture or a surface.
    ReadsHandle,
    Unknown,
}

pub fn classify(module: Module, text: &str) -> Assembly {
    let lines = text.lines().map(|line| line.split("//").next().unwrap_or(line));
    let worst = if nvptx::TARGET.serves(module) {
        lines.collect::<Vec<_>>().join(" ").split(';').map(ptx_statement).max()
    } else if amdgpu::TARGET.serves(module) {
        lines.map(|line| amdgpu_statement(line.split(';').next().unwrap_or(line))).max()
    } else {
        lines.filter(|line| !line.trim().is_empty()).map(|_| Assembly::Unknown).max()
    };
    worst.unwrap_or(Assembly::RegistersOnly)
}

/// PTX puts every address and every handle in square brackets.
fn ptx_statement(statement: &str) -> Assembly {
    let words = statement.split(|each: char| each.is_whitespace() || "{}".contains(each));
    let controls = |word: &str| matches!(word.split('.').next(), Some("call" | "ret" | "exit" | "bar" | "barrier"));
    if words.clone().any(controls) {
        return Assembly::Unknown;
    }
    match mnemonic(words).split('.').next() {
        Some("tex" | "tld4" | "suld") => Assembly::ReadsHandle,
        Some("txq" | "suq") => Assembly::RegistersOnly,
        _ if statement.contains('[') => Assembly::Unknown,
        // A name with a percent sign may be a special register, such as `%laneid`.
        Some(name) if PTX_ARITHMETIC.contains(&name) && !statement.contains('%') => Assembly::Arithmetic,
        _ => Assembly::RegistersOnly,
    }
}

/// The empty name is that of a declaration, such as `.reg`, and of the text after the last statement.
#[rustfmt::skip]
const PTX_ARITHMETIC: &[&str] = &[
    "", "abs", "add", "addc", "and", "bfe", "bfi", "bfind", "bmsk", "brev", "clz", "cnot", "copysign", "cos", "cvt", "div",
    "dp2a", "dp4a", "ex2", "fma", "lg2", "lop3", "mad", "mad24", "madc", "max", "min", "mov", "mul", "mul24", "neg", "not",
    "or", "popc", "prmt", "rcp", "rem", "rsqrt", "sad", "selp", "set", "setp", "shf", "shl", "shr", "sin", "slct", "sqrt",
    "sub", "subc", "szext", "tanh", "testp", "xor",
];

/// Arithmetic starts with `v_` or `s_`. These words mark the scalar instructions that are no arithmetic.
const AMDGPU_SCALAR_EFFECTS: &[&str] = &["load", "store", "atomic", "call", "pc_", "endpgm", "barrier"];
/// These use the local memory's hardware only to exchange registers.
const AMDGPU_EXCHANGES: &[&str] = &["ds_swizzle", "ds_permute", "ds_bpermute"];

fn amdgpu_statement(statement: &str) -> Assembly {
    let name = mnemonic(statement.split_whitespace()).to_ascii_lowercase();
    let is_arithmetic = name.starts_with("v_")
        || (name.starts_with("s_") && !AMDGPU_SCALAR_EFFECTS.iter().any(|word| name.contains(word)));
    let is_exchange = AMDGPU_EXCHANGES.iter().any(|prefix| name.starts_with(prefix));
    if name.is_empty() || is_arithmetic || is_exchange { Assembly::RegistersOnly } else { Assembly::Unknown }
}

/// The first word that is no label and no predicate.
fn mnemonic<'a>(mut words: impl Iterator<Item = &'a str>) -> &'a str {
    words.find(|word| !word.is_empty() && !word.ends_with(':') && !word.starts_with('@')).unwrap_or("")
}
