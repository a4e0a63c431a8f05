//! Turns each load, store and atomic into operations on the elements of an array. No pointer is computed afterwards.
//!
//! ```text
//! before:  %p = getelementptr <4 x float>, ptr addrspace(1) %in, i64 %i
//!          %v = load <4 x float>, ptr addrspace(1) %p, align 16
//! after:   %index = trunc i64 %i to i32
//!          %words = call <4 x i32> @kerf.vulkan.load.v4i32.p1.i32(ptr addrspace(1) %in, i32 %index)
//! ```
//!
//! Buffers, local memory, private arrays and constant tables all go this way, which is what makes pointer casts work.
//!
//! Assumes: `kerf-vulkan-addresses` has run; accesses are as aligned as they say; buffers start on 16 bytes.
//! Refuses: variables of other modules, and atomics that Vulkan lacks.

mod accessor;
mod views;

use std::collections::HashMap;

use rspirv::spirv::Op;

use super::prepare::FOR_CLVK;
use super::step::{each_kernel, refuse, replace_together};
use super::{bits, physical, print};
use crate::analysis::origin::{Access, Origins, Root};
use crate::kernel::grid::{GridKernel, Space};
use crate::llvm::{AtomicRMWBinOp as Rmw, Builder, Inst, IntPredicate, Module, Opcode, Optimizer, Result, Value};
use crate::llvm::{Attr, Attributed};
use crate::passes::{Definition, Phase, WithOptions};
use crate::target::vulkan::{Operation, Reach};
use accessor::Accessor;
use views::{ByteRange, Demands, NarrowStorage, Views};

pub const PASS: Definition = Definition {
    name: "kerf-vulkan-memory",
    summary: "Turn accesses to buffers and to local, private and constant memory into operations on array elements",
    phase: Phase::Late,
    run: &WithOptions(|session, &storage| each_kernel(session.module, |kernel| plan(kernel, storage), lower)),
};

fn plan(kernel: &GridKernel, storage: NarrowStorage) -> Result<Vec<Accessor>> {
    let (module, origins) = (kernel.function.module(), Origins::of(kernel.function));
    let (mut demands, mut accesses) = (HashMap::<Root, Demands>::new(), Vec::new());
    for &Access { inst, address, .. } in origins.accesses() {
        let (base, offset) = origins.split(address);
        let root = origins.root(base).filter(|root| root.value() == base && inst.access().is_some());
        let Some(root @ (Root::Argument(_) | Root::Global(_) | Root::Alloca(_))) = root else {
            return refuse(inst.value(), "the object of this access is unknown; run kerf-vulkan-addresses first");
        };
        add_demand(demands.entry(root).or_default(), inst, root, module)?;
        if kernel.function.has(FOR_CLVK) {
            check_stays_inside(inst, root, storage)?;
        }
        accesses.push((inst, root, offset));
    }
    // The element of an array is known only once all its accesses are.
    let accessor = |(access, root, offset): (Inst, Root, _)| {
        // lavapipe does a narrow load from an address even in a branch that is not taken. The word around it is safe.
        let takes_words = access.is(Opcode::Load) && physical::is_device_object(root.value());
        let storage = if takes_words { NarrowStorage { bytes: false, shorts: false, ..storage } } else { storage };
        let array = || Views::array(module.context(), &demands[&root], storage);
        let views = if views::is_buffer(root, module) { Views::Buffer(storage) } else { array() };
        Accessor { builder: Builder::before(access), access, object: root.value(), offset, views }
    };
    Ok(accesses.into_iter().map(accessor).collect())
}

/// clvk does not pad buffers, so a word that holds the last bytes of one may reach beyond its end. It cannot if the
/// buffer's own type is aligned to words.
fn check_stays_inside(access: Inst, root: Root, storage: NarrowStorage) -> Result<()> {
    let (module, (_, ty)) = (access.function().module(), access.access().expect("a load, store or atomic"));
    let Some(buffer) = root.as_argument().filter(|_| views::is_buffer(root, module)) else { return Ok(()) };
    let granule = buffer.attribute(Attr::Align).and_then(|it| it.int_value()).unwrap_or(1);
    let may_cross =
        |piece: &ByteRange| Views::Buffer(storage).element(ty.context(), *piece).1 > piece.size.max(granule);
    let Some(piece) = views::pieces(module.data_layout().store_size(ty), access.align()).find(may_cross) else {
        return Ok(());
    };
    let problem =
        format!("the device has no {}-bit accesses to buffers, as to argument {}", 8 * piece.size, buffer.index());
    refuse(access.value(), format!("{problem}; declare it as a pointer to uint, and pad the buffer to whole words"))
}

fn lower(kernel: &GridKernel, accessors: Vec<Accessor>, optimizer: &Optimizer) -> Result<()> {
    let function = kernel.function;
    let is_sequential = function.instructions().any(Inst::is_sequentially_consistent);
    log::debug!("  {} accesses; sequentially consistent: {is_sequential}", accessors.len());
    // From the end, so that a store which splits its block has little to move.
    replace_together(&Vec::from_iter(accessors.iter().rev().map(|it| (it.access, rewrite(it, is_sequential)))));
    for fence in function.instructions().filter(|inst| inst.is(Opcode::Fence)) {
        Operation::Fence(Reach::All).emit(&Builder::before(fence), fence.ty(), &[]);
        fence.erase();
    }
    optimizer.run_on(function, "adce");
    Ok(())
}

/// Adds one access to what is asked of its object, unless it cannot be lowered.
fn add_demand(demands: &mut Demands, access: Inst, root: Root, module: Module) -> Result<()> {
    let (_, ty) = access.access().expect("a load, store or atomic");
    let space = views::space(root, module);
    if let Root::Global(global) = root
        && space != Space::Local
        && !print::is_buffer(global)
        && !physical::is_device_object(global.value())
        && !(global.is_defined() && (global.is_read_only() || space == Space::Global))
    {
        let name = global.name();
        let problem =
            if global.is_defined() { "is in no address space of OpenCL's" } else { "is defined in another module" };
        return refuse(access.value(), format!("the variable '{name}' {problem}; pass a buffer instead"));
    }
    if !bits::is_plain(ty) {
        return refuse(access.value(), format!("a value of type {ty} cannot be kept in memory"));
    }
    let size = module.data_layout().store_size(ty);
    if !access.is_atomic() {
        let narrowest = if access.is(Opcode::Load) { &mut demands.load } else { &mut demands.store };
        *narrowest = views::pieces(size, access.align()).map(|piece| piece.size).chain(*narrowest).min();
        return Ok(());
    }
    let is_buffer = views::is_buffer(root, module);
    let problem = if atomic_op(access).is_none() || !matches!(size, 4 | 8) || access.align() < size {
        "Vulkan has no such atomic operation; use a compare-and-swap of 32 or 64 aligned bits"
    } else if !is_buffer && space != Space::Local {
        "an atomic operation needs global or local memory"
    } else if !is_buffer && *demands.atomic.get_or_insert(size) != size {
        "one local array cannot have both 32-bit and 64-bit atomics; use two arrays"
    } else {
        return Ok(());
    };
    refuse(access.value(), problem)
}

/// Returns what is to replace the access.
fn rewrite(accessor: &Accessor, is_sequential: bool) -> Value {
    let access = accessor.access;
    // A store that came later may have split the block.
    accessor.builder.move_before(access);
    if access.is_atomic() {
        rewrite_atomic(accessor, is_sequential)
    } else if let Some(store) = access.as_store() {
        accessor.store(store.stored_value());
        store.value()
    } else {
        accessor.load()
    }
}

/// A relaxed atomic between two fences acquires and releases.
///
/// Vulkan has nothing stronger: two work-items that each store to one flag and then load the other's may both load 0. So
/// in a kernel with any sequentially consistent operation, every atomic access reads and writes. Each then reads from the
/// one before it at that address, and the fences synchronise the two. That orders them all in one way for everybody.
fn rewrite_atomic(accessor: &Accessor, is_sequential: bool) -> Value {
    let (builder, access) = (&accessor.builder, accessor.access);
    let (_, ty) = access.access().expect("an atomic access");
    let word = ty.context().int(bits::width(ty) as u32);
    let fence = || {
        if access.is_ordering() {
            Operation::Fence(Reach::All).emit(builder, ty.context().void(), &[]);
        }
    };
    // In SPIR-V's order. A load has none.
    let operands = match (access.as_cmpxchg(), access.as_atomic_rmw()) {
        (Some(exchange), _) => vec![exchange.replacement(), exchange.expected()],
        (_, Some(update)) => vec![update.argument()],
        _ => Vec::from_iter(access.as_store().map(|store| store.stored_value())),
    };
    let operands: Vec<_> = operands.into_iter().map(|operand| builder.bitcast(operand, word)).collect();
    fence();
    let read_and_write_back = || accessor.atomic(Op::AtomicOr, word, &[word.zero()]);
    let old = match atomic_op(access).expect("an operation that was checked") {
        Op::AtomicLoad if is_sequential => read_and_write_back(),
        Op::AtomicStore if is_sequential => accessor.atomic(Op::AtomicExchange, word, &operands),
        op @ Op::AtomicCompareExchange if is_sequential => {
            // One that fails only reads.
            read_and_write_back();
            accessor.atomic(op, word, &operands)
        }
        op => accessor.atomic(op, word, &operands),
    };
    fence();
    if let Some(exchange) = access.as_cmpxchg() {
        let succeeded = builder.icmp(IntPredicate::EQ, old, exchange.expected());
        return builder.insert_value(builder.insert_value(access.ty().poison(), old, 0), succeeded, 1);
    }
    if access.is(Opcode::Store) { old } else { builder.bitcast(old, ty) }
}

fn atomic_op(access: Inst) -> Option<Op> {
    Some(match (access.op(), access.atomic_operation()) {
        (Opcode::Load, _) => Op::AtomicLoad,
        (Opcode::Store, _) => Op::AtomicStore,
        (Opcode::AtomicCmpXchg, _) => Op::AtomicCompareExchange,
        (_, Some(Rmw::Xchg)) => Op::AtomicExchange,
        (_, Some(Rmw::Add)) => Op::AtomicIAdd,
        (_, Some(Rmw::Sub)) => Op::AtomicISub,
        (_, Some(Rmw::And)) => Op::AtomicAnd,
        (_, Some(Rmw::Or)) => Op::AtomicOr,
        (_, Some(Rmw::Xor)) => Op::AtomicXor,
        (_, Some(Rmw::Min)) => Op::AtomicSMin,
        (_, Some(Rmw::Max)) => Op::AtomicSMax,
        (_, Some(Rmw::UMin)) => Op::AtomicUMin,
        (_, Some(Rmw::UMax)) => Op::AtomicUMax,
        _ => return None,
    })
}
