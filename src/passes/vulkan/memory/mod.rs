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
//! Refuses: variables that outlive a launch, and atomics that Vulkan lacks.

mod place;
mod views;

use indexmap::IndexMap;
use rspirv::spirv::Op;

use super::{bits, each_kernel, refuse};
use crate::analysis::origin::{Origins, Root};
use crate::kernel::grid::{GridKernel, Space};
use crate::llvm::{AtomicRMWBinOp as Rmw, Builder, Inst, IntPredicate, Module, Opcode, Optimizer, Result, Value};
use crate::passes::options::options;
use crate::passes::{Definition, Phase, WithOptions};
use crate::target::vulkan::{Operation, Reach};
use place::Place;
use views::{Demands, Storage, Views};

options! {
    struct Options {
        /// The device has storageBuffer8BitAccess
        byte_storage: bool = "8bit-storage",
        /// The device has storageBuffer16BitAccess
        short_storage: bool = "16bit-storage",
    }
}

pub const PASS: Definition = Definition {
    name: "kerf-vulkan-memory",
    summary: "Turn accesses to buffers and to local, private and constant memory into operations on array elements",
    phase: Phase::Late,
    run: &WithOptions(|session, options| {
        each_kernel(session.module, |kernel, optimizer| lower(kernel, optimizer, options))
    }),
};

fn lower(kernel: &GridKernel, optimizer: &Optimizer, options: &Options) -> Result<()> {
    let (function, module) = (kernel.function, kernel.function.module());
    let storage = Storage { bytes: options.byte_storage, shorts: options.short_storage };
    let origins = Origins::of(function);
    let mut demands = IndexMap::<Root, Demands>::new();
    let mut accesses = Vec::new();
    for access in origins.accesses() {
        let (base, offset) = origins.split(access.address);
        let root = origins.root(base).filter(|root| root.value() == base && access.inst.access().is_some());
        let Some(root @ (Root::Argument(_) | Root::Global(_) | Root::Alloca(_))) = root else {
            return refuse(
                access.inst.value(),
                "the object of this access is unknown; run kerf-vulkan-addresses first",
            );
        };
        note(demands.entry(root).or_default(), access.inst, root, module)?;
        accesses.push((access.inst, root, offset));
    }

    let is_sequential = function.instructions().any(Inst::is_sequentially_consistent);
    // From the end, so that a store which splits its block has little to move.
    accesses.reverse();
    let mut results = Vec::new();
    for (access, root, offset) in &accesses {
        let views = match views::is_buffer(*root, module) {
            true => Views::Buffer(storage),
            false => Views::array(module.context(), &demands[root]),
        };
        let place = Place { builder: Builder::before(*access), access: *access, object: root.value(), offset, views };
        results.push(rewrite(&place, is_sequential));
    }
    // Only now, since what one access loads may be in the offset of another.
    for ((access, ..), result) in accesses.iter().zip(results) {
        result.inspect(|&result| access.replace_uses_with(result));
    }
    accesses.iter().for_each(|(access, ..)| access.erase());
    for fence in function.instructions().filter(|inst| inst.is(Opcode::Fence)) {
        Operation::Fence(Reach::All).emit(&Builder::before(fence), fence.ty(), &[]);
        fence.erase();
    }
    optimizer.run_on(function, "adce");
    Ok(())
}

/// Adds one access to what is asked of its object, unless it cannot be lowered.
fn note(demands: &mut Demands, access: Inst, root: Root, module: Module) -> Result<()> {
    let (_, ty) = access.access().expect("a load, store or atomic");
    let space = views::space(root, module);
    if let Root::Global(global) = root
        && space != Space::Local
        && !(global.is_read_only() && global.is_defined())
    {
        let name = global.name();
        let problem = if global.is_defined() { "outlives a launch" } else { "is defined in another module" };
        return refuse(access.value(), format!("the variable '{name}' {problem}; pass a buffer instead"));
    }
    if !bits::is_plain(ty) {
        return refuse(access.value(), format!("a value of type {ty} cannot be kept in memory"));
    }
    let size = module.data_layout().store_size(ty);
    if !access.is_atomic() {
        let narrowest =
            if access.is(Opcode::Load) { &mut demands.narrowest_load } else { &mut demands.narrowest_store };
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

fn rewrite(place: &Place, is_sequential: bool) -> Option<Value> {
    let access = place.access;
    let (align, volatile) = (access.align(), access.is_volatile());
    match access.op() {
        _ if access.is_atomic() => rewrite_atomic(place, is_sequential),
        Opcode::Load => Some(place.load(access.ty(), align, volatile)),
        _ => {
            place.store(access.operand(0), align, volatile);
            None
        }
    }
}

/// A relaxed atomic between two fences acquires and releases.
///
/// Vulkan has nothing stronger: two work-items that each store to one flag and then load the other's may both load 0. So
/// in a kernel with any sequentially consistent operation, every atomic access reads and writes. Each then reads from the
/// one before it at that address, and the fences synchronise the two. That orders them all in one way for everybody.
fn rewrite_atomic(place: &Place, is_sequential: bool) -> Option<Value> {
    let (builder, access, (_, ty)) = (&place.builder, place.access, place.access.access()?);
    let word = ty.context().int(bits::width(ty) as u32);
    let fence = || access.is_ordering().then(|| Operation::Fence(Reach::All).emit(builder, ty.context().void(), &[]));
    let operands: &[usize] = match access.op() {
        Opcode::Load => &[],
        Opcode::Store => &[0],
        Opcode::AtomicRMW => &[1],
        _ => &[2, 1],
    };
    let operands: Vec<_> = operands.iter().map(|&index| builder.bitcast(access.operand(index), word)).collect();
    fence();
    let read_and_write_back = || place.atomic(Op::AtomicOr, word, &[word.zero()]);
    let old = match atomic_op(access)? {
        Op::AtomicLoad if is_sequential => read_and_write_back(),
        Op::AtomicStore if is_sequential => place.atomic(Op::AtomicExchange, word, &operands),
        op @ Op::AtomicCompareExchange if is_sequential => {
            // One that fails only reads.
            read_and_write_back();
            place.atomic(op, word, &operands)
        }
        op => place.atomic(op, word, &operands),
    };
    fence();
    match access.op() {
        Opcode::Store => None,
        Opcode::AtomicCmpXchg => {
            let succeeded = builder.icmp(IntPredicate::EQ, old, access.operand(1));
            Some(builder.insert_value(builder.insert_value(access.ty().poison(), old, 0), succeeded, 1))
        }
        _ => Some(builder.bitcast(old, ty)),
    }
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
