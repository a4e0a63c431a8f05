//! What the calls that remain after inlining do. OpenCL's and CUDA's libraries are declared with few attributes, so the
//! table of builtins is asked first.

use crate::analysis::origin::{AccessKind, Escape, Role};
use crate::builtins::assembly::{self, Assembly};
use crate::builtins::ptx::{HintedAccess, LaunchControl};
use crate::builtins::{Builtin, BuiltinKind, Effect, is_barrier};
use crate::llvm::{Attr, Attributed, Call, Opcode, Value};
use crate::target::opaque;

#[derive(Default)]
pub struct Behavior {
    pub is_barrier: bool,
    pub is_collective: bool,
    pub is_opaque: bool,
    /// By the index of the pointer argument.
    pub accesses: Vec<(usize, AccessKind)>,
    /// Of each access, if it is known.
    pub size: Option<u64>,
    /// The arguments that are, or may be, a texture, surface or image that it reads.
    pub handles: Vec<Value>,
}

/// `None` if it may do anything.
pub fn behavior(call: Call) -> Option<Behavior> {
    if opaque::original_of(call.value()).is_some() || is_failed_assertion(call) || LaunchControl::of(call).is_some() {
        return Some(Behavior::default());
    }
    if let Some(access) = HintedAccess::of(call) {
        let kind = if access.is_store { AccessKind::Write } else { AccessKind::Read };
        return Some(Behavior { accesses: vec![(0, kind)], size: Some(access.size()), ..Behavior::default() });
    }
    let assembly = call.assembly().map(|text| assembly::classify(call.function().module(), &text));
    if assembly == Some(Assembly::Arithmetic) && passed_pointers(call).next().is_none() {
        return Some(Behavior::default());
    }
    let builtin = Builtin::of(call);
    let kind = builtin.as_ref().map(|builtin| builtin.kind);
    // A work-item that exits would miss the later stages.
    let leaves = call.has(Attr::NoReturn) || call.callee().is_some_and(|callee| callee.has(Attr::NoReturn));
    if !call.is(Opcode::Call) || (leaves && kind != Some(BuiltinKind::Trap)) {
        return None;
    }
    let behavior = match builtin {
        _ if is_barrier(call) => Behavior { is_barrier: true, is_collective: true, ..Behavior::default() },
        Some(builtin) if builtin.has_known_effects() => by_table(call, &builtin),
        _ => by_attributes(call, kind)?,
    };
    let handles = match assembly {
        Some(Assembly::Unknown) => return None,
        Some(Assembly::ReadsHandle) => {
            // Coordinates have 32 bits. Assembly that names its texture is given no handle, and stands for it.
            let handles = call.args().into_iter().filter(|arg| arg.ty().int_bits() == Some(64));
            handles.chain([call.called_value()]).collect()
        }
        _ if kind == Some(BuiltinKind::ImageRead) => vec![call.arg(0)],
        _ => Vec::new(),
    };
    Some(Behavior { handles, ..behavior })
}

/// It ends the whole launch, so that no later stage would have run.
fn is_failed_assertion(call: Call) -> bool {
    let builtin = call.callee().and_then(Builtin::spelled_like);
    builtin.is_some_and(|builtin| builtin.kind == BuiltinKind::Report && builtin.name.starts_with("__assert"))
}

/// Whether what other work-items wrote may become visible during the call.
pub fn may_synchronise(call: Call) -> bool {
    // Assembly with side effects may be there just to keep accesses in order.
    let is_ordered = call.is_inline_assembly() && call.effects().elsewhere.writes;
    let is_atomic = Builtin::kind_of(call) == Some(BuiltinKind::Atomic);
    is_ordered || is_atomic || behavior(call).is_none_or(|behavior| behavior.is_collective)
}

fn by_table(call: Call, builtin: &Builtin) -> Behavior {
    let access = |index| match builtin.effect_on(index)? {
        Effect::Events => None,
        // An image or a sampler is a pointer on some targets. A prefetch needs its buffer to go on existing.
        Effect::Number | Effect::Handle | Effect::Caches | Effect::Reads => Some((index, AccessKind::Read)),
        Effect::Writes => Some((index, AccessKind::Write)),
        Effect::Updates | Effect::ReadsAtomically | Effect::WritesAtomically | Effect::UpdatesAtomically => {
            Some((index, AccessKind::Update))
        }
    };
    let returns_old_value = builtin.kind == BuiltinKind::Atomic
        && passed_pointers(call).count() == 1
        && (call.ty().is_float() || matches!(call.ty().int_bits(), Some(32 | 64)));
    Behavior {
        is_barrier: builtin.kind.waits_for_group(),
        is_collective: builtin.kind.is_collective(),
        accesses: passed_pointers(call).filter_map(access).collect(),
        size: returns_old_value.then(|| call.function().module().data_layout().store_size(call.ty())),
        ..Behavior::default()
    }
}

fn by_attributes(call: Call, builtin: Option<BuiltinKind>) -> Option<Behavior> {
    let effects = call.effects();
    let intrinsic = call.callee().filter(|callee| callee.is_intrinsic());
    let has_pointer_vectors = call.args().iter().any(|arg| arg.ty().is_vector() && arg.ty().scalar().is_pointer());
    let has_state = (effects.hidden.reads || effects.hidden.writes) && intrinsic.is_none();
    if effects.elsewhere.reads || effects.elsewhere.writes || has_state || has_pointer_vectors {
        return None;
    }
    let kind = match (effects.arguments.reads, effects.arguments.writes) {
        (_, true) => Some(AccessKind::Update),
        (reads, false) => reads.then_some(AccessKind::Read),
    };
    // A function that is declared pure may still tell a work-item its place, as `get_local_id` does.
    let may_tell_place = builtin.map_or(intrinsic.is_none(), BuiltinKind::depends_on_work_item);
    let reads_register = call.args().is_empty() && call.ty().scalar().is_int();
    Some(Behavior {
        is_collective: intrinsic.is_some_and(|callee| callee.has(Attr::Convergent)),
        is_opaque: may_tell_place || reads_register,
        accesses: passed_pointers(call).filter_map(|index| Some((index, kind?))).collect(),
        ..Behavior::default()
    })
}

/// Those that pointer origin has not already described as accesses.
fn passed_pointers(call: Call) -> impl Iterator<Item = usize> {
    let passed = Role::of_operands(call.inst()).filter(|(_, role)| matches!(role, Role::Escape(Escape::Passed(_))));
    passed.map(|(edge, _)| edge.operand)
}
