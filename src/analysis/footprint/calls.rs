//! What the calls that remain after inlining do. OpenCL's and CUDA's libraries are declared with few attributes, so their
//! functions are known by name.

use crate::analysis::origin::{AccessKind, Escape, Role};
use crate::llvm::{Attributed, Call, Function, Opcode};
use crate::target::{self, opencl};

#[derive(Default)]
pub struct Behavior {
    pub is_barrier: bool,
    pub is_collective: bool,
    pub is_opaque: bool,
    /// By the index of the pointer argument.
    pub accesses: Vec<(usize, AccessKind)>,
}

/// Prefixes of the names of functions that wait for the whole work-group, besides plain barriers.
const GROUP_WIDE: &[&str] = &["work_group_", "wait_group_events", "llvm.nvvm.barrier", "llvm.nvvm.bar.sync"];
/// Of those that order memory or exchange values, and touch no buffer.
const COLLECTIVES: &[&str] = &[
    "mem_fence",
    "read_mem_fence",
    "write_mem_fence",
    "atomic_work_item_fence",
    "sub_group_",
    "llvm.nvvm.membar.",
    "llvm.nvvm.bar.warp.sync",
    "llvm.amdgcn.wave.barrier",
    "llvm.amdgcn.s.waitcnt",
];
const ATOMICS: &[&str] = &["atomic_", "atom_"];
const READERS: &[&str] = &["vload", "read_image", "get_image_", "prefetch"];
const WRITERS: &[&str] =
    &["vstore", "sincos", "fract", "frexp", "modf", "lgamma_r", "remquo", "__nv_", "__ocml_", "__nvvm_reflect"];
const COPIES: &[&str] = &["async_work_group_"];
/// Of those that may tell a work-item its place, although they are declared as pure functions of their arguments.
const PLACES: &[&str] = &["get_", "__spirv_", "llvm.spv.", "llvm.amdgcn.mbcnt."];
const TRAPS: &[&str] = &["llvm.trap", "llvm.ubsantrap"];

/// `None` if it may do anything.
pub fn behavior(call: Call) -> Option<Behavior> {
    let name = call.callee().and_then(library_name);
    let is = |prefixes: &[&str]| name.as_ref().is_some_and(|name| prefixes.iter().any(|each| name.starts_with(each)));
    let accesses = |kind: fn(usize) -> AccessKind| passed_pointers(call).map(|index| (index, kind(index))).collect();
    let touching = |kind| Behavior { accesses: accesses(kind), ..Behavior::default() };
    // A work-item that exits would miss the later stages.
    let leaves = call.has("noreturn") || call.callee().is_some_and(|callee| callee.has("noreturn"));
    Some(match () {
        () if !call.is(Opcode::Call) || (leaves && !is(TRAPS)) => return None,
        () if target::is_barrier(call) || is(GROUP_WIDE) => {
            Behavior { is_barrier: true, is_collective: true, ..Behavior::default() }
        }
        () if is(COLLECTIVES) => Behavior { is_collective: true, ..Behavior::default() },
        () if is(COPIES) => {
            let kind = |index| if index == 0 { AccessKind::Write } else { AccessKind::Read };
            Behavior { is_barrier: true, is_collective: true, ..touching(kind) }
        }
        () if is(ATOMICS) => touching(|_| AccessKind::Update),
        () if is(READERS) => touching(|_| AccessKind::Read),
        () if is(WRITERS) => touching(|_| AccessKind::Write),
        () if is(TRAPS) => Behavior::default(),
        () => by_attributes(call, name.is_none() || is(PLACES))?,
    })
}

/// Whether what other work-items wrote may become visible during the call.
pub fn may_synchronise(call: Call) -> bool {
    let name = call.callee().and_then(library_name);
    name.is_some_and(|name| ATOMICS.iter().any(|prefix| name.starts_with(prefix)))
        || behavior(call).is_none_or(|behavior| behavior.is_collective)
}

fn by_attributes(call: Call, is_opaque: bool) -> Option<Behavior> {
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
    let reads_register = call.args().is_empty() && call.ty().scalar().is_int();
    Some(Behavior {
        is_barrier: false,
        is_collective: intrinsic.is_some_and(|callee| callee.has("convergent")),
        is_opaque: is_opaque || reads_register,
        accesses: passed_pointers(call).filter_map(|index| Some((index, kind?))).collect(),
    })
}

/// Those that pointer origin has not already described as accesses.
fn passed_pointers(call: Call) -> impl Iterator<Item = usize> {
    let passed = Role::of_operands(call.inst()).filter(|(_, role)| matches!(role, Role::Escape(Escape::Passed(_))));
    passed.map(|(edge, _)| edge.operand)
}

/// The name of an intrinsic, of a function of a vendor's math library, or of an OpenCL builtin. The last are the only
/// mangled names in an OpenCL C program that does not declare overloads of its own.
pub fn library_name(callee: Function) -> Option<String> {
    let (symbol, module) = (callee.name(), callee.module());
    if callee.is_intrinsic() || ["__nv_", "__nvvm_", "__ocml_"].iter().any(|prefix| symbol.starts_with(prefix)) {
        return Some(symbol);
    }
    (symbol.starts_with("_Z") && !callee.is_defined() && opencl::is_language_of(module)).then(|| callee.source_name())
}
