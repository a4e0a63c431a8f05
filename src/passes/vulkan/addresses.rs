//! Leaves each access with one object and an offset into it, in every address space.
//!
//! ```text
//! before:  %p = select i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %b
//!          %v = load i32, ptr addrspace(1) %p
//! after:   %p.tag = select i1 %c, i32 1, i32 2
//!          ; branch on %p.tag, load from %a or from %b, and join the results in a phi
//! ```
//!
//! Comparisons of pointers, and their conversions to integers, are computed from tags and offsets too (see
//! [`super::comparisons`]). Whether a buffer argument is null, the host says in a specialization constant.
//!
//! Proves:  each address derives only from arguments, variables and stack slots.
//! Assumes: buffers are under 4080 MiB.
//! Refuses: pointers that come from, or go to, memory or a call; pointers made from integers.

use super::comparisons::{Comparisons, Tags};
use super::{aliases, bits, copies, each_kernel, packed, refuse};
use crate::analysis::origin::{Escape, Origins, Root};
use crate::kernel::grid::GridKernel;
use crate::llvm::{Builder, Function, Inst, IntPredicate, Opcode, Optimizer, Result, Value};
use crate::passes::{Definition, NoOptions, Phase};
use crate::rewrite::offsets::OffsetBuilder;
use crate::target::vulkan::Operation;

pub const PASS: Definition = Definition {
    name: "kerf-vulkan-addresses",
    summary: "Prove which object each access reaches, and at what offset",
    phase: Phase::Late,
    run: &NoOptions(|session| each_kernel(session.module, resolve)),
};

/// Intrinsics that only inform the optimiser. A trap is always followed by `unreachable`, which becomes a return.
#[rustfmt::skip]
const HINTS: &[&str] = &[
    "llvm.lifetime", "llvm.assume", "llvm.experimental.noalias.scope.decl", "llvm.invariant.start",
    "llvm.invariant.end", "llvm.prefetch", "llvm.donothing", "llvm.sideeffect", "llvm.fake.use", "llvm.var.annotation",
    "llvm.trap", "llvm.debugtrap",
];

fn resolve(kernel: &GridKernel, optimizer: &Optimizer) -> Result<()> {
    let function = kernel.function;
    let origins = Origins::of(function);
    check(&origins, function)?;
    let shared = aliases::sharing_an_address(function, &origins);
    for hint in function.calls().filter(|call| HINTS.iter().any(|name| call.is_intrinsic(name))).collect::<Vec<_>>() {
        if hint.is_used() {
            hint.replace_uses_with(hint.ty().poison());
        }
        hint.erase();
    }
    copies::expand(function);
    unfold_constants(function);

    let (origins, tags) = (Origins::of(function), Tags::default());
    let mut resolver = Resolver::new(function, &origins, &tags);
    let mut comparisons = Comparisons::new(function, &origins, &tags, &shared);
    let detours: Vec<_> = origins.accesses().iter().filter_map(|access| resolver.detour(access.inst)).collect();
    let integers: Vec<_> =
        function.instructions().filter_map(|inst| Some((inst, comparisons.result_of(inst)?))).collect();
    let replaced = detours.into_iter().rev().map(|detour| detour.apply());
    // Nothing is erased until all is built, as one result may be an operand of the next.
    let replaced: Vec<_> = replaced.chain(integers.into_iter().map(|(inst, value)| (inst, Some(value)))).collect();
    replaced.iter().for_each(|&(inst, value)| value.into_iter().for_each(|value| inst.replace_uses_with(value)));
    replaced.into_iter().for_each(|(inst, _)| inst.erase());
    optimizer.run_on(function, "adce");
    Ok(())
}

fn check(origins: &Origins, function: Function) -> Result<()> {
    const USE_INDEX: &str = "keep an index instead";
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
            Opcode::Alloca if inst.operand(0).as_u64().is_none() => {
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
            Escape::Passed(call) if Operation::of(call).is_some() => continue,
            Escape::Passed(call) if HINTS.iter().any(|name| call.is_intrinsic(name)) => continue,
            Escape::Passed(call) => {
                format!("a pointer is passed to {}, which only kerf-vulkan can inline", call.called_value())
            }
            Escape::Stored => format!("a pointer stored in memory is not supported; {USE_INDEX}"),
            _ => format!("a pointer inside a vector or a struct is not supported; {USE_INDEX}"),
        };
        return refuse(edge.user, reason);
    }
    Ok(())
}

const FROM_INTEGER: &str = "a pointer made from an integer is not supported; add an offset to the original pointer";

/// Makes instructions of the integer constants that depend on an address.
fn unfold_constants(function: Function) {
    let mut pending: Vec<_> = function.instructions().collect();
    while let Some(inst) = pending.pop() {
        for (index, operand) in inst.operands().enumerate() {
            if operand.is_constant() && operand.opcode().is_some() && !operand.ty().is_pointer() {
                // The entry block dominates every edge of a phi.
                let unfolded = Builder::at_start(function).unfold(operand).expect("a constant expression");
                inst.set_operand(index, unfolded.value());
                pending.push(unfolded);
            }
        }
    }
}

struct Resolver<'a> {
    origins: &'a Origins,
    offsets: OffsetBuilder<'a>,
    tags: OffsetBuilder<'a>,
}

impl<'a> Resolver<'a> {
    fn new(function: Function, origins: &'a Origins, tags: &'a Tags) -> Self {
        let i32 = function.context().i32();
        Resolver {
            origins,
            offsets: OffsetBuilder::new(function, origins, move |_| i32.zero()),
            tags: OffsetBuilder::tags(function, origins, move |root| i32.const_int(tags.of(root))),
        }
    }

    /// `None` for an address that is only a few GEPs on an object. Its scaled indices say more than a byte offset would.
    fn detour(&mut self, access: Inst) -> Option<Detour> {
        const FEW_LINKS: usize = 16;
        let (address, _) = access.access()?;
        let is_object = |root: &Root| !matches!(root, Root::Null(_));
        let roots = self.origins.roots([address]).into_iter().filter(is_object);
        // Writing a constant is undefined, so only the other objects can be meant.
        let is_constant = |root: &Root| matches!(root, Root::Global(global) if global.is_read_only());
        let objects: Vec<_> = roots.filter(|root| access.is(Opcode::Load) || !is_constant(root)).collect();
        if self.origins.is_near_root(address, FEW_LINKS) && !objects.is_empty() {
            return None;
        }
        let objects: Vec<_> = objects.into_iter().map(|root| (root.value(), self.tags.of(root.value()))).collect();
        let tag = (objects.len() > 1).then(|| self.tags.of(address));
        Some(Detour { access, offset: self.offsets.of(address), tag, objects })
    }
}

/// An access whose address passes through a phi, a select or a long chain.
struct Detour {
    access: Inst,
    offset: Value,
    /// Absent if there is no choice.
    tag: Option<Value>,
    /// With their tags. There are none if the address is null or undefined.
    objects: Vec<(Value, Value)>,
}

impl Detour {
    /// Returns the access, and the value that is to replace it.
    fn apply(self) -> (Inst, Option<Value>) {
        let Detour { access, .. } = self;
        let has_result = !access.ty().is_void();
        let result = match (&self.objects[..], self.tag) {
            ([], _) => access.ty().poison(),
            (&[(object, _), ..], None) => self.copy_for(&Builder::before(access), object),
            (_, Some(tag)) => access.insert_blocks(|builder| self.branch_on(builder, tag)),
        };
        (access, has_result.then_some(result))
    }

    fn copy_for(&self, builder: &Builder, object: Value) -> Value {
        let address = builder.gep(builder.context().i8(), object, &[self.offset]);
        let copy = builder.copy_of(self.access);
        copy.set_operand(copy.address_operand().expect("an access"), address);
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
