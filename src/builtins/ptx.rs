//! The statements of PTX that CUDA's headers wrap in inline assembly, and whose whole meaning kerf knows.

use crate::llvm::{Call, Type};
use crate::target::nvptx;

/// The hints that say only how long to keep a line in which cache.
const HINTS: &[&str] = &["global", "ca", "cs", "lu", "wb", "wt"];

/// One load or store with a hint for the cache, such as `__ldcs` makes. The call's first argument is the address.
pub struct HintedAccess {
    pub is_store: bool,
    /// The type in memory of each lane, and the type of its register, which for an integer may be wider.
    pub lanes: Vec<(Type, Type)>,
    pub lane_size: u64,
    pub is_signed: bool,
    /// It passes the work-group's own cache by, and so sees what other groups have written.
    pub is_coherent: bool,
    /// It promises that nothing writes there during the launch.
    pub is_read_only: bool,
}

impl HintedAccess {
    pub fn of(call: Call) -> Option<HintedAccess> {
        let (text, args) = (ptx_of(call)?, call.args());
        let (instruction, operands) = text.split_once(char::is_whitespace)?;
        let [operation @ ("ld" | "st"), ref modifiers @ .., element] = instruction.split('.').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let is_store = operation == "st";
        let (address, values) = args.split_first()?;
        let registers = match call.ty() {
            _ if is_store => values.iter().map(|value| value.ty()).collect(),
            ty if ty.is_aggregate() => ty.fields(),
            ty => vec![ty],
        };
        let count = registers.len();
        let is_vector = |word: &str| word == format!("v{count}");
        let is_hint = |word: &str| HINTS.contains(&word) || word.starts_with("L1::") || word.starts_with("L2::");
        let is_known = |word: &&str| is_vector(word) || is_hint(word) || ["cg", "cv", "nc"].contains(word);
        let list = Vec::from_iter((0..count).map(|lane| format!("${}", lane + usize::from(is_store)))).join(",");
        let list = if modifiers.iter().any(|word| is_vector(word)) { format!("{{{list}}}") } else { list };
        let expected = if is_store { format!("[$0],{list}") } else { format!("{list},[${count}]") };
        let has_only_those = if is_store { call.ty().is_void() } else { values.is_empty() };
        let is_plain = operands.split_whitespace().collect::<String>() == expected && modifiers.iter().all(is_known);
        if !is_plain || !has_only_those || !address.ty().is_pointer() || count == 0 {
            return None;
        }
        let bits: u32 =
            element.strip_prefix(['b', 's', 'u', 'f'])?.parse().ok().filter(|it| [8, 16, 32, 64].contains(it))?;
        let layout = call.function().module().data_layout();
        let lane = |register: Type| match register.int_bits() {
            Some(width) if width >= bits => Some((register.context().int(bits), register)),
            _ => (register.is_float() && 8 * layout.store_size(register) == u64::from(bits))
                .then_some((register, register)),
        };
        Some(HintedAccess {
            is_store,
            lanes: registers.into_iter().map(lane).collect::<Option<_>>()?,
            lane_size: u64::from(bits / 8),
            is_signed: element.starts_with('s'),
            is_coherent: !is_store && modifiers.iter().any(|word| ["cg", "cv"].contains(word)),
            is_read_only: modifiers.contains(&"nc"),
        })
    }

    pub fn size(&self) -> u64 {
        self.lanes.len() as u64 * self.lane_size
    }
}

/// `griddepcontrol`, with which a launch may start before the one ahead of it has ended.
#[derive(Clone, Copy, PartialEq)]
pub enum LaunchControl {
    /// Waits until the launch ahead has ended.
    Wait,
    /// Lets the next launch start.
    Release,
}

impl LaunchControl {
    pub fn of(call: Call) -> Option<LaunchControl> {
        let intrinsic = || call.callee()?.intrinsic_name()?.strip_prefix("llvm.nvvm.").map(str::to_owned);
        match ptx_of(call).or_else(intrinsic).filter(|_| call.ty().is_void())?.strip_prefix("griddepcontrol.")? {
            "wait" => Some(LaunchControl::Wait),
            "launch_dependents" | "launch.dependents" => Some(LaunchControl::Release),
            _ => None,
        }
    }
}

/// Without its last semicolon.
fn ptx_of(call: Call) -> Option<String> {
    let text = call.assembly().filter(|_| nvptx::TARGET.serves(call.function().module()))?;
    Some(text.trim().trim_end_matches(';').trim_end().to_owned())
}
