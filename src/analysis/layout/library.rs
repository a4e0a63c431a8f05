//! What the layout needs to know of the functions that a module declares and the device's library defines.

use crate::analysis::origin::Usage;
use crate::builtins::{Builtin, BuiltinKind, Effect};
use crate::llvm::{Call, Function, Value};
use crate::target::opencl;

const READS: Usage = Usage { read: true, written: false, atomic: false, escapes: false };
const WRITES: Usage = Usage { read: false, written: true, ..READS };

/// Whether the body that will run may be the user's, and in another module.
pub fn is_foreign(function: Function) -> bool {
    if function.is_final() || function.is_intrinsic() {
        return false;
    }
    let name = function.name();
    // These have reserved names, but they are the user's kernels.
    let is_kernel = name.starts_with(opencl::KERNEL_BODY) || name.starts_with("__OpenCL");
    let is_supplied = name.starts_with("kerf.") || Builtin::declared_by(function).is_some();
    function.is_defined() || is_kernel || !is_supplied
}

/// What a builtin does through one of its pointer arguments. clang declares these with no attributes that say so.
pub fn usage(call: Call, argument: usize) -> Option<Usage> {
    let builtin = Builtin::of(call)?;
    // Unlike C's, OpenCL's `printf` has no `%n`.
    if builtin.kind == BuiltinKind::Print && opencl::is_language_of(call.function().module()) {
        return Some(READS);
    }
    Some(match builtin.effect_on(argument)? {
        Effect::Number | Effect::Handle | Effect::Events => return None,
        Effect::Caches => Usage::default(),
        Effect::Reads => READS,
        Effect::Writes => WRITES,
        Effect::Updates => READS | WRITES,
        Effect::ReadsAtomically => Usage { atomic: true, ..READS },
        Effect::WritesAtomically => Usage { atomic: true, ..WRITES },
        Effect::UpdatesAtomically => Usage { atomic: true, ..READS | WRITES },
    })
}

/// Where a builtin stores `char`s.
pub fn byte_store_address(call: Call) -> Option<Value> {
    let builtin = Builtin::of(call)?;
    // The copies of extensions have no element type, so they may move single bytes.
    if builtin.kind == BuiltinKind::AsyncCopy && !builtin.has_known_effects() {
        return call.args().first().copied().filter(|destination| destination.ty().is_pointer());
    }
    let written = (0..builtin.parameters.len()).find(|&index| builtin.effect_on(index) == Some(Effect::Writes))?;
    // A pointer to a vector is aligned to it, and `vstoreN` takes one to a scalar.
    let pointee = builtin.parameters[written].data_type(call.context())?;
    (pointee.int_bits() == Some(8)).then(|| call.arg(written))
}

pub fn reads_strings_at_compile_time(function: Function) -> bool {
    Builtin::spelled_like(function).is_some_and(|it| matches!(it.kind, BuiltinKind::Print | BuiltinKind::Reflect))
}
