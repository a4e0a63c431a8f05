//! What the calls that remain after inlining do. OpenCL's and CUDA's libraries are declared with few attributes, so their
//! functions are known by name.

use super::assembly::{self, Assembly};
use crate::analysis::origin::{AccessKind, Escape, Role};
use crate::llvm::{Attributed, Call, Function, Opcode, Value};
use crate::target::{self, opaque, opencl};

#[derive(Default)]
pub struct Behavior {
    pub is_barrier: bool,
    pub is_collective: bool,
    pub is_opaque: bool,
    /// By the index of the pointer argument.
    pub accesses: Vec<(usize, AccessKind)>,
    /// The arguments that are, or may be, a texture, surface or image that it reads.
    pub handles: Vec<Value>,
}

// These are prefixes, of names that `library_name` has found to be the library's.

/// Of functions that wait for the whole work-group, besides plain barriers.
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
/// Of those that read through the handle that is their first argument.
const HANDLE_READERS: &[&str] =
    &["read_image", "llvm.nvvm.tex.", "llvm.nvvm.tld4.", "llvm.nvvm.suld.", "llvm.amdgcn.s.buffer.load"];
const TRAPS: &[&str] = &["llvm.trap", "llvm.ubsantrap"];

/// `None` if it may do anything.
pub fn behavior(call: Call) -> Option<Behavior> {
    if opaque::original_of(call.value()).is_some() {
        return Some(Behavior::default());
    }
    let name = call.callee().and_then(library_name);
    let behavior = by_name(call, name.as_deref())?;
    let handles = match call.assembly().map(|text| assembly::classify(call.function().module(), &text)) {
        Some(Assembly::Unknown) => return None,
        Some(Assembly::ReadsHandle) => {
            // Coordinates have 32 bits. Assembly that names its texture is given no handle, and stands for it.
            let handles = call.args().into_iter().filter(|arg| arg.ty().int_bits() == Some(64));
            handles.chain([call.called_value()]).collect()
        }
        _ if starts_with_any(name.as_deref(), HANDLE_READERS) => vec![call.operand(0)],
        _ => Vec::new(),
    };
    Some(Behavior { handles, ..behavior })
}

fn starts_with_any(name: Option<&str>, prefixes: &[&str]) -> bool {
    name.is_some_and(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
}

fn by_name(call: Call, name: Option<&str>) -> Option<Behavior> {
    let is = |prefixes: &[&str]| starts_with_any(name, prefixes);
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
    starts_with_any(name.as_deref(), ATOMICS) || behavior(call).is_none_or(|behavior| behavior.is_collective)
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
        handles: Vec::new(),
    })
}

/// Those that pointer origin has not already described as accesses.
fn passed_pointers(call: Call) -> impl Iterator<Item = usize> {
    let passed = Role::of_operands(call.inst()).filter(|(_, role)| matches!(role, Role::Escape(Escape::Passed(_))));
    passed.map(|(edge, _)| edge.operand)
}

/// The name of an intrinsic, of a function of a vendor's math library, or of an OpenCL builtin.
pub fn library_name(callee: Function) -> Option<String> {
    let symbol = callee.name();
    if callee.is_intrinsic() || symbol.starts_with("__nvvm_reflect") {
        return Some(symbol);
    }
    if callee.is_defined() {
        return None;
    }
    if ["__nv_", "__ocml_"].iter().any(|prefix| symbol.starts_with(prefix)) {
        return is_like_math(callee).then_some(symbol);
    }
    let (name, parameters) = opencl::demangle(&symbol).filter(|_| opencl::is_language_of(callee.module()))?;
    (opencl::is_builtin(name) && has_builtin_pointers(callee, name, parameters)).then(|| name.to_owned())
}

/// The vendors' math functions that take a pointer. The others map numbers to a number.
const MATH_WITH_POINTERS: &[&str] = &["sincos", "fract", "frexp", "modf", "lgamma_r", "remquo", "nan", "norm"];

fn is_like_math(callee: Function) -> bool {
    let types = callee.param_types();
    if types.iter().any(|ty| ty.is_pointer()) {
        return MATH_WITH_POINTERS.iter().any(|name| callee.name().contains(name));
    }
    !types.is_empty() && !callee.return_type().is_void()
}

/// A program may overload a builtin's name for other types. This tells those overloads apart that could write through
/// a pointer where the builtin does not.
fn has_builtin_pointers(callee: Function, name: &str, parameters: &str) -> bool {
    let pointers = callee.param_types().iter().filter(|ty| ty.is_pointer()).count();
    let is = |prefixes: &[&str]| starts_with_any(Some(name), prefixes);
    if is(&["vload", "prefetch"]) {
        // `K` is `const`.
        pointers == 1 && callee.param_count() == 2 && parameters.contains('K')
    } else if is(&["read_image", "get_image_"]) {
        parameters.contains("ocl_image") && !parameters.contains('P')
    } else if name == "wait_group_events" {
        parameters.contains("ocl_event")
    } else {
        pointers == 0 || !(is(COLLECTIVES) || is(GROUP_WIDE))
    }
}
