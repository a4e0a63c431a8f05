//! The OpenCL builtins that take a pointer. In a SPIR module they are only declared, which would hide their accesses.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::buffers::BufferArguments;
use super::mode::AddressingMode;
use crate::analysis::origin::{Access, AccessKind, Extent, Origins, Root};
use crate::analysis::reachability::with_callees;
use crate::builtins::{self, Builtin, BuiltinKind, is_group_copy};
use crate::kernel::grid::Space;
use crate::llvm::{AttrIndex, Attributed, Builder, Call, Function, Inst, Module, Opcode, Result, Value};
use crate::rewrite::atomics;
use crate::target;

/// For each declared builtin that kerf can implement, a function that does.
pub struct Library {
    bodies: HashMap<Function, Function>,
    is_active: bool,
}

impl Library {
    /// Other targets link their own library before this pass, and a stock SPIR consumer has no use for kerf's.
    pub fn for_kernels(module: Module, kernels: &[BufferArguments], mode: &dyn AddressingMode) -> Result<Library> {
        let is_spir = target::of(module).is_none_or(|target| target == &target::spir::TARGET);
        let is_active = is_spir && mode.binds_descriptors();
        let takes_pointer = |function: &Function| function.param_types().iter().any(|ty| ty.is_pointer());
        let reached = with_callees(kernels.iter().filter(|_| is_active).map(|buffers| buffers.kernel));
        let declared = reached.into_iter().filter(|function| !function.is_defined() && !function.is_intrinsic());
        let declared: Vec<_> = declared.filter(takes_pointer).collect();
        Ok(Library { bodies: builtins::instantiate(module, &declared)?.into_iter().collect(), is_active })
    }

    /// Whether `kernel` starts copies that must be replaced together with every wait for them.
    pub fn has_group_copies(&self, kernel: Function) -> bool {
        self.bodies.keys().any(|&builtin| is_group_copy(builtin))
            && with_callees([kernel]).into_iter().any(is_group_copy)
    }

    /// Replaces the calls that are given a buffer's address. Returns whether any function was inlined.
    pub fn expose(&self, draft: Function, buffers: &BufferArguments) -> bool {
        if !self.is_active {
            return false;
        }
        fold_space_tests(draft, buffers);
        let origins = Origins::of(draft);
        let on_buffer = |arg: Value| arg.ty().is_pointer() && buffers.is_behind(&origins, arg);
        let calls = draft.calls().filter_map(|call| Some((call, call.callee().filter(|callee| !callee.is_defined())?)));
        let (copies, others): (Vec<_>, Vec<_>) = calls.partition(|&(_, callee)| is_group_copy(callee));
        let mut chosen: Vec<_> =
            others.into_iter().filter(|(call, _)| call.args().into_iter().any(on_buffer)).collect();
        let is_hidden = |callee: Function| callee.is_defined() && with_callees([callee]).into_iter().any(is_group_copy);
        if copies.iter().all(|(_, callee)| self.bodies.contains_key(callee))
            && (copies.is_empty() || !draft.callees().any(is_hidden))
        {
            chosen.extend(copies);
        }
        let mut bodies = IndexSet::new();
        for (call, callee) in chosen {
            if let Some(&body) = self.bodies.get(&callee) {
                call.set_callee(body);
                bodies.insert(body);
            } else {
                atomics::lower(call);
            }
        }
        draft.inline_calls(usize::MAX, |_, callee| bodies.contains(&callee));
        !bodies.is_empty()
    }
}

/// `to_global`, `to_local` and `to_private` of a pointer that is always in a global argument.
fn fold_space_tests(draft: Function, buffers: &BufferArguments) {
    let is_test = |call: &Call| {
        Builtin::kind_of(*call) == Some(BuiltinKind::SpaceTest)
            && call.ty().is_pointer()
            && matches!(call.args()[..], [pointer] if pointer.ty().is_pointer())
    };
    if !draft.calls().any(|call| is_test(&call)) {
        return;
    }
    let origins = Origins::of(draft);
    let is_global =
        |root: &Root| root.as_argument().is_some_and(|param| buffers.space(param.index()) == Some(Space::Global));
    let is_known = |call: &Call| origins.few_roots(call.arg(0)).is_some_and(|roots| roots.iter().all(is_global));
    for call in draft.calls().filter(is_test).filter(is_known).collect::<Vec<_>>() {
        let succeeds = call.ty().address_space() == Some(target::spir::TARGET.spaces.global);
        let cast = || Builder::before(call.inst()).cast(Opcode::AddrSpaceCast, call.arg(0), call.ty());
        call.inst().replace_with(if succeeds { cast() } else { call.ty().zero() });
    }
}

/// Of a call of `intel_sub_group_block_read` or `_write` on a global pointer. These have no equivalent in plain IR.
pub fn block_access(call: Call) -> Option<Access> {
    let builtin = Builtin::of(call).filter(|it| it.parameters.first().is_some_and(|pointer| pointer.is_global))?;
    let (kind, ty) = match (builtin.kind, &call.args()[..]) {
        (BuiltinKind::BlockRead, [_]) => (AccessKind::Read, call.ty()),
        (BuiltinKind::BlockWrite, [_, data]) if !data.ty().is_pointer() => (AccessKind::Write, data.ty()),
        _ => return None,
    };
    Some(Access { inst: call.inst(), operand: 0, address: call.arg(0), kind, extent: Extent::Typed(ty) })
}

/// How the Itanium ABI spells it.
const GLOBAL_POINTER: &str = "PU3AS1";

/// A call of the overload of that block access for the address space of `address`.
pub fn block_access_at(builder: &Builder, call: Call, address: Value) -> Inst {
    let (module, original) = (builder.module(), call.callee().expect("a direct call"));
    let space = format!("AS{}", address.ty().address_space().expect("a pointer"));
    let name = original.name().replacen(GLOBAL_POINTER, &format!("PU{}{space}", space.len()), 1);
    let args: Vec<_> = [address].into_iter().chain(call.args().into_iter().skip(1)).collect();
    let overload = module.declare(&name, call.ty().function_taking(&args), |overload| {
        overload.set_calling_convention(original.calling_convention());
        overload.copy_attributes(AttrIndex::Function, original, AttrIndex::Function);
    });
    builder.call(overload, &args).inst()
}
