//! Leaves each access with one object and an offset into it, in every address space.
//!
//! ```text
//! before:  %p = select i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %b
//!          %v = load i32, ptr addrspace(1) %p
//! after:   %p.tag = select i1 %c, i32 1, i32 2
//!          ; branch on %p.tag, load from %a or from %b, and join the results in a phi
//! ```
//!
//! A *tag* is the number of the object that a pointer is in. Comparisons of pointers, and their conversions to integers, are
//! computed from tags and offsets too (see [`super::comparisons`]). Whether a buffer argument is null, the host says in a
//! specialization constant.
//!
//! Proves:  each address derives only from arguments, variables and stack slots.
//! Assumes: buffers are under 4080 MiB.
//! Refuses: pointers that come from, or go to, memory or a call; pointers made from integers.

use super::aliases::{self, BufferSet};
use super::comparisons::{Comparisons, ObjectNumbers};
use super::step::{each_kernel, refuse, replace_together, unfold_constants};
use super::{bits, copies, packed, physical};
use crate::analysis::origin::{Escape, Origins, Root};
use crate::kernel::grid::GridKernel;
use crate::llvm::{Builder, Call, Inst, IntPredicate, Opcode, Optimizer, Result, Value};
use crate::passes::{Definition, NoOptions, Phase};
use crate::rewrite::offsets::OffsetBuilder;
use crate::target::vulkan::Operation;

pub const PASS: Definition = Definition {
    name: "kerf-vulkan-addresses",
    summary: "Prove which object each access reaches, and at what offset",
    phase: Phase::Late,
    run: &NoOptions(|session| each_kernel(session.module, check, resolve)),
};

/// Intrinsics that only inform the optimiser. A trap is always followed by `unreachable`, which becomes a return.
#[rustfmt::skip]
const HINTS: &[&str] = &[
    "llvm.lifetime", "llvm.assume", "llvm.experimental.noalias.scope.decl", "llvm.invariant.start",
    "llvm.invariant.end", "llvm.prefetch", "llvm.donothing", "llvm.sideeffect", "llvm.fake.use", "llvm.var.annotation",
    "llvm.trap", "llvm.debugtrap",
];

fn is_hint(call: Call) -> bool {
    HINTS.iter().any(|name| call.is_intrinsic(name))
}

fn resolve(kernel: &GridKernel, shared: BufferSet, optimizer: &Optimizer) -> Result<()> {
    let (function, i32) = (kernel.function, kernel.function.context().i32());
    for hint in function.calls().filter(|&call| is_hint(call)) {
        if hint.is_used() {
            hint.replace_uses_with(hint.ty().poison());
        }
        hint.erase();
    }
    log::debug!("  the arguments that seem to start at one address are {shared:?}");
    copies::expand(function);
    unfold_constants(function);

    let (origins, numbers) = (Origins::of(function), ObjectNumbers::default());
    let offset_type = if physical::is_enabled(function) { function.context().i64() } else { i32 };
    let mut offsets = OffsetBuilder::new(function, &origins, |_| offset_type.zero()).typed(offset_type);
    let mut tags = OffsetBuilder::tags(function, &origins, |root| i32.const_int(numbers.of(root)));
    let mut comparisons = Comparisons::new(function, &origins, &numbers, &shared);
    let accesses = origins.accesses().iter();
    let indirect: Vec<_> =
        accesses.filter_map(|it| IndirectAccess::of(it.inst, &origins, &mut offsets, &mut tags)).collect();
    let compared: Vec<_> = function.instructions().filter_map(|it| Some((it, comparisons.result_of(it)?))).collect();
    // From the end, so that an access which splits its block has little to move.
    let accessed = indirect.iter().rev().map(|it| (it.access, it.build()));
    replace_together(&accessed.chain(compared).collect::<Vec<_>>());
    optimizer.run_on(function, "adce");
    Ok(())
}

/// Proves that each pointer derives from known objects, and stays in sight. Returns the buffers that share an address.
///
/// A pointer of unknown origin could only enter through a load, an `inttoptr`, a constant or a call, and one could only
/// leave through what [`Origins`] lists as an escape. kerf-vulkan-inline has refused the calls.
fn check(kernel: &GridKernel) -> Result<BufferSet> {
    let (function, origins) = (kernel.function, Origins::of(kernel.function));
    for inst in function.instructions() {
        match inst.op() {
            Opcode::Load if !bits::is_plain(inst.ty()) => {
                return refuse(inst.value(), format!("a pointer loaded from memory is not supported; {USE_INDEX}"));
            }
            Opcode::IntToPtr if !packed::loads_behind(inst).is_empty() => {
                let what = "a pointer loaded from memory, in a struct or as an integer,";
                return refuse(inst.value(), format!("{what} is not supported; {USE_INDEX}"));
            }
            Opcode::IntToPtr => return refuse(inst.value(), FROM_INTEGER),
            Opcode::Alloca if inst.as_alloca().is_some_and(|slot| slot.count().as_u64().is_none()) => {
                return refuse(inst.value(), "a private array must have a constant size");
            }
            _ => {}
        }
        let is_exempt = inst.as_call().is_some_and(|call| !call.is_memory_intrinsic());
        let pointers = inst.operands().filter(|operand| operand.ty().is_pointer() && operand.as_function().is_none());
        let opaque = |root: &Root| matches!(root, Root::Opaque(value) if value.as_inst().is_none());
        if !is_exempt && pointers.filter_map(|pointer| origins.root(pointer)).any(|root| opaque(&root)) {
            return refuse(inst.value(), FROM_INTEGER);
        }
    }
    for &(edge, escape) in origins.escapes() {
        let reason = match escape {
            Escape::Other if edge.user.is(Opcode::PtrToInt) => continue,
            Escape::Passed(call) if Operation::of(call).is_some() || is_hint(call) => continue,
            Escape::Passed(call) => {
                format!("a pointer is passed to {}, which only kerf-vulkan can inline", call.called_value())
            }
            Escape::Stored => format!("a pointer stored in memory is not supported; {USE_INDEX}"),
            _ => format!("a pointer inside a vector or a struct is not supported; {USE_INDEX}"),
        };
        return refuse(edge.user, reason);
    }
    Ok(aliases::sharing_an_address(function, &origins))
}

const USE_INDEX: &str = "keep an index instead, or for a pointer into a buffer use physical addresses";
const FROM_INTEGER: &str = "a pointer made from an integer is not supported; add an offset to the original pointer";

/// An access whose address passes through a phi, a select or a long chain.
struct IndirectAccess {
    access: Inst,
    offset: Value,
    /// Absent if there is no choice.
    tag: Option<Value>,
    /// With their tags. There are none if the address is null or undefined.
    objects: Vec<(Value, Value)>,
}

impl IndirectAccess {
    /// `None` for an address that is only a few GEPs on an object. Its scaled indices say more than a byte offset would.
    fn of(access: Inst, origins: &Origins, offsets: &mut OffsetBuilder, tags: &mut OffsetBuilder) -> Option<Self> {
        const FEW_LINKS: usize = 16;
        let (address, _) = access.access()?;
        let mut roots = origins.roots([address]);
        let reaches_device = roots.iter().any(|&root| physical::is_device_memory(root, access.function()));
        // Accessing null and writing a constant are undefined, so only the other objects can be meant.
        roots.retain(|root| match root {
            Root::Global(global) => access.is(Opcode::Load) || !global.is_read_only(),
            _ => !matches!(root, Root::Null(_)),
        });
        if origins.is_near_root(address, FEW_LINKS) && !roots.is_empty() {
            return None;
        }
        log::debug!("  {} reaches one of {roots:?}", access.value());
        let mut objects: Vec<_> = roots.into_iter().map(|root| (root.value(), tags.of(root.value()))).collect();
        if reaches_device {
            // It has the tag of null.
            objects.push((physical::device_memory(access.function().module()), access.context().i32().zero()));
        }
        let tag = (objects.len() > 1).then(|| tags.of(address));
        Some(IndirectAccess { access, offset: offsets.of(address), tag, objects })
    }

    /// Returns the value that is to replace the access.
    fn build(&self) -> Value {
        match (&self.objects[..], self.tag) {
            ([], _) => self.access.ty().poison(),
            (&[(object, _), ..], None) => self.copy_for(&Builder::before(self.access), object),
            (_, Some(tag)) => self.access.insert_blocks(|builder| self.branch_on(builder, tag)),
        }
    }

    fn copy_for(&self, builder: &Builder, object: Value) -> Value {
        let address = builder.gep(builder.context().i8(), object, &[self.offset]);
        let copy = builder.copy_of(self.access);
        copy.set_address(address);
        copy.value()
    }

    /// A chain of if-else, each with its own join, so that structured code stays structured.
    fn branch_on(&self, builder: &Builder, tag: Value) -> Value {
        let (&(last, _), others) = self.objects.split_last().expect("several objects");
        let mut arms = Vec::new();
        for &(object, its_tag) in others {
            let [otherwise, taken] = ["object.else", "object"].map(|name| builder.new_block(name));
            builder.cond_br(builder.icmp(IntPredicate::EQ, tag, its_tag), taken, otherwise);
            builder.move_to_end(taken);
            arms.push((self.copy_for(builder, object), taken));
            builder.move_to_end(otherwise);
        }
        let mut result = self.copy_for(builder, last);
        for (value, arm) in arms.into_iter().rev() {
            let (rest, join) = (builder.block(), builder.new_block("object.join"));
            builder.br(join);
            Builder::at_end(arm).br(join);
            builder.move_to_end(join);
            if !result.ty().is_void() {
                let phi = builder.phi(result.ty());
                phi.add_incoming(value, arm);
                phi.add_incoming(result, rest);
                result = phi.value();
            }
        }
        result
    }
}
