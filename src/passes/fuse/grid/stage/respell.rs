//! Rewrites the spellings of libraries and optimisers that footprints cannot follow into plain ones.

use crate::analysis::footprint::{is_dispatch_data, library_name};
use crate::llvm::{Builder, Call, Function, Inst, IntPredicate, Opcode, Phi, Type, Value};
use crate::rewrite::transfer::Transfer;
use crate::target::amdgpu;

/// The most pieces that a `memcpy` or `memset` is cut into.
const MAX_PIECES: u64 = 64;

pub fn respell(function: Function) {
    for inst in function.instructions().collect::<Vec<_>>() {
        let _ = match (inst.as_call(), inst.as_phi()) {
            (Some(call), _) => expand_vector_access(call).or_else(|| expand_block_access(call)),
            (_, Some(phi)) => narrow_counter(phi),
            _ => [restore_cast, restore_remainder, split_dispatch_load, settle_null_test]
                .iter()
                .find_map(|rule| rule(inst)),
        };
    }
}

/// A HIP kernel takes global pointers and uses them as generic ones, which have the same bits. clang converts them
/// through memory, and SROA makes a round trip through an integer of that.
fn restore_cast(inst: Inst) -> Option<()> {
    let bits = inst.is(Opcode::IntToPtr).then(|| inst.operand(0)).filter(|bits| bits.is(Opcode::PtrToInt))?;
    let (source, spaces) = (bits.operand(0), amdgpu::TARGET.spaces);
    let is_cast = [source.ty(), inst.ty()].map(Type::address_space) == [Some(spaces.global), Some(spaces.generic)]
        && bits.ty().int_bits() == Some(64)
        && amdgpu::TARGET.serves(inst.function().module());
    is_cast.then(|| inst.replace_with(Builder::before(inst).cast(Opcode::AddrSpaceCast, source, inst.ty())))
}

/// Beside `a / b`, LLVM computes `a % b` as `a - a / b * b`.
fn restore_remainder(inst: Inst) -> Option<()> {
    let product = inst.is(Opcode::Sub).then(|| inst.operand(1)).filter(|product| product.is(Opcode::Mul))?;
    let (dividend, quotient, divisor) = (inst.operand(0), product.operand(0), product.operand(1));
    let remainder = match quotient.opcode()? {
        Opcode::SDiv => Opcode::SRem,
        Opcode::UDiv => Opcode::URem,
        _ => return None,
    };
    let is_same = quotient.operands().eq([dividend, divisor]);
    is_same.then(|| inst.replace_with(Builder::before(inst).binary(remainder, dividend, divisor)))
}

/// HIP's `blockDim.x` loads either the full or the partial group size, by choosing between two offsets.
fn split_dispatch_load(load: Inst) -> Option<()> {
    let address = load.is(Opcode::Load).then(|| load.operand(0).as_inst())??;
    let [base, index] = address.operands().collect::<Vec<_>>()[..] else { return None };
    let choice = if index.is(Opcode::SExt) { index.operand(0) } else { index };
    let is_fixed = choice.is(Opcode::Select) && choice.operands().skip(1).all(Value::is_constant);
    let stride = address.gep_source_type().filter(|_| is_fixed && is_dispatch_data(base))?;
    let builder = Builder::before(load);
    let field = |side| builder.load(load.ty(), builder.gep(stride, base, &[choice.operand(side)]), load.align());
    load.replace_with(builder.select(choice.operand(0), field(1), field(2)));
    Some(())
}

/// Kernels test whether an optional buffer was given. LLVM leaves that open where it sees a cast between address spaces,
/// which is how clang spells SPIR's null pointer.
fn settle_null_test(test: Inst) -> Option<()> {
    let predicate = test.int_predicate().filter(|each| matches!(each, IntPredicate::EQ | IntPredicate::NE))?;
    let mut sides =
        [0, 1].map(|side| test.operand(side)).map(|side| side.ty().is_pointer().then(|| side.strip_casts()));
    sides.sort_by_key(|side| side.is_some_and(Value::is_zero));
    let (pointer, null) = (sides[0]?, sides[1].filter(|null| null.is_zero())?);
    [pointer, null, test.operand(0)].into_iter().all(has_null_at_zero).then_some(())?;
    let is_given = pointer.as_param().is_some_and(|param| param.attribute("nonnull").is_some());
    let is_absent = pointer.is_zero();
    let answer = test.ty().const_int(u64::from(is_absent == (predicate == IntPredicate::EQ)));
    (is_given || is_absent).then(|| test.replace_with(answer))
}

/// On AMDGPU, address 0 is a real one in the local and private spaces.
fn has_null_at_zero(pointer: Value) -> bool {
    let spaces = amdgpu::TARGET.spaces;
    pointer.ty().address_space().is_some_and(|space| space != spaces.local && space != spaces.private)
}

/// InstCombine widens the `int` of `i += get_global_size(0)` to 64 bits, and cuts it back at each use.
fn narrow_counter(phi: Phi) -> Option<()> {
    let i32 = phi.context().i32();
    let takes_low_half = |user: Value| match user.opcode() {
        Some(Opcode::Trunc) => user.ty() == i32,
        Some(Opcode::Shl) => user.operand(1).as_u64() == Some(32) && !is_flagged(user),
        Some(Opcode::And) => user.operand(1).as_u64() == Some(u32::MAX.into()),
        _ => false,
    };
    let mut edges: Vec<_> = phi.incoming().collect();
    let is_simple = edges.len() == 2 && edges[0].1 != edges[1].1 && edges.iter().all(|edge| edge.0 != phi.value());
    (phi.ty().int_bits() == Some(64) && is_simple && phi.users().all(takes_low_half)).then_some(())?;
    for (value, from) in &mut edges {
        *value = Builder::before(from.terminator()?).zext_or_trunc(*value, i32);
    }
    let narrow = Builder::before(*phi).phi(i32);
    edges.into_iter().for_each(|(value, from)| narrow.add_incoming(value, from));
    let builder = Builder::before(phi.block().first_non_phi()?);
    for user in phi.users().filter_map(Value::as_inst).collect::<Vec<_>>() {
        let whole = if user.is(Opcode::Trunc) && user.exactness().signed { Opcode::SExt } else { Opcode::ZExt };
        user.set_operand(0, builder.cast(whole, narrow.value(), phi.ty()));
    }
    phi.erase();
    Some(())
}

/// `nsw` and `nuw` depend on the high half.
fn is_flagged(shift: Value) -> bool {
    shift.as_inst().map(Inst::exactness).is_some_and(|flags| flags.signed || flags.unsigned)
}

/// OpenCL's `vloadN(offset, p)` and `vstoreN(value, offset, p)` become a load or a store.
fn expand_vector_access(call: Call) -> Option<()> {
    let (name, args) = (library_name(call.callee()?)?, call.args());
    let (stored, ty, offset, base, lanes) = match args[..] {
        [offset, base] => (None, call.ty(), offset, base, name.strip_prefix("vload")?),
        [value, offset, base] => (Some(value), value.ty(), offset, base, name.strip_prefix("vstore")?),
        _ => return None,
    };
    let fits = |&lanes: &u32| ty.lanes() == Some(lanes) && offset.ty().is_int() && base.ty().is_pointer();
    let (lanes, builder) = (lanes.parse().ok().filter(fits)?, Builder::before(call.inst()));
    let address = builder.gep_inbounds(ty.scalar().array(lanes.into()), base, &[offset]);
    let align = builder.module().data_layout().align(ty.scalar());
    match stored {
        Some(value) => drop(builder.store(value, address, align)),
        None => call.replace_uses_with(builder.load(ty, address, align)),
    }
    call.erase();
    Some(())
}

/// A small `memcpy`, `memmove` or `memset`, which is how clang assigns a struct, becomes loads and stores.
fn expand_block_access(call: Call) -> Option<()> {
    let transfer = (call.is_memory_intrinsic() && !call.is_volatile()).then_some(Transfer(call))?;
    let length = transfer.length().as_u64()?;
    let is_private = |pointer: Value| pointer.underlying_objects().iter().all(|object| object.is(Opcode::Alloca));
    let unit = transfer.unit(length.trailing_zeros());
    let is_plain = transfer.from().is_some() || call.operand(1).is_zero();
    if length / unit > MAX_PIECES || is_private(transfer.to()) && transfer.from().is_none_or(is_private) || !is_plain {
        return None;
    }
    transfer.straight(&Builder::before(call.inst()), 0..length, unit);
    call.erase();
    Some(())
}
