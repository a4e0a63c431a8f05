//! Rewrites the spellings of libraries and optimisers that footprints cannot follow into plain ones.
//!
//! Each rule gives `None` if it does not apply, and has then changed nothing.

use crate::analysis::footprint::is_dispatch_data;
use crate::builtins::Builtin;
use crate::llvm::{Attr, Builder, Call, Cmp, Function, Inst, IntPredicate, Load, Opcode, Phi, Type, Value};
use crate::rewrite::transfer::Transfer;
use crate::target::amdgpu;

/// The most pieces that a `memcpy` or `memset` is cut into.
const MAX_PIECES: u64 = 64;

pub fn respell(function: Function) {
    for inst in function.instructions().collect::<Vec<_>>() {
        if let Some(call) = inst.as_call() {
            expand_vector_access(call).or_else(|| expand_block_access(call));
        } else if let Some(phi) = inst.as_phi() {
            narrow_counter(phi);
        } else if let Some(plain) = plain_form(inst) {
            inst.replace_with(plain);
        }
    }
}

/// Builds a plainer value that equals this instruction's, if a rule knows one.
fn plain_form(inst: Inst) -> Option<Value> {
    match inst.op() {
        Opcode::IntToPtr => restore_cast(inst),
        Opcode::Sub => restore_remainder(inst),
        Opcode::Load => split_dispatch_load(inst.as_load()?),
        _ => settle_null_test(inst.as_cmp()?),
    }
}

/// A HIP kernel takes global pointers and uses them as generic ones, which have the same bits. clang converts them
/// through memory, and SROA makes a round trip through an integer of that.
fn restore_cast(inst: Inst) -> Option<Value> {
    let bits = inst.source_of(Opcode::IntToPtr)?;
    let (source, spaces) = (bits.source_of(Opcode::PtrToInt)?, amdgpu::TARGET.spaces);
    let is_cast = [source.ty(), inst.ty()].map(Type::address_space) == [Some(spaces.global), Some(spaces.generic)]
        && bits.ty().int_bits() == Some(64)
        && amdgpu::TARGET.serves(inst.function().module());
    if is_cast { Some(Builder::before(inst).cast(Opcode::AddrSpaceCast, source, inst.ty())) } else { None }
}

/// Beside `a / b`, LLVM computes `a % b` as `a - a / b * b`.
fn restore_remainder(inst: Inst) -> Option<Value> {
    let (dividend, product) = inst.operands_of(Opcode::Sub)?;
    let (quotient, divisor) = product.operands_of(Opcode::Mul)?;
    let remainder = match quotient.opcode()? {
        Opcode::SDiv => Opcode::SRem,
        Opcode::UDiv => Opcode::URem,
        _ => return None,
    };
    let is_same = quotient.operands().eq([dividend, divisor]);
    if is_same { Some(Builder::before(inst).binary(remainder, dividend, divisor)) } else { None }
}

/// HIP's `blockDim.x` loads either the full or the partial group size, by choosing between two offsets.
fn split_dispatch_load(load: Load) -> Option<Value> {
    let address = load.address().as_inst()?;
    let [base, index] = address.operands().collect::<Vec<_>>()[..] else { return None };
    let choice = index.source_of(Opcode::SExt).unwrap_or(index).as_select()?;
    let is_fixed = choice.if_true().is_constant() && choice.if_false().is_constant();
    let stride = address.gep_source_type().filter(|_| is_fixed && is_dispatch_data(base))?;
    let builder = Builder::before(*load);
    let field = |offset| builder.load(load.ty(), builder.gep(stride, base, &[offset]), load.align());
    Some(builder.select(choice.condition(), field(choice.if_true()), field(choice.if_false())))
}

/// Kernels test whether an optional buffer was given. LLVM leaves that open where it sees a cast between address spaces,
/// which is how clang spells SPIR's null pointer.
fn settle_null_test(test: Cmp) -> Option<Value> {
    let predicate = test.int_predicate().filter(|each| matches!(each, IntPredicate::EQ | IntPredicate::NE))?;
    let left = Some(test.left()).filter(|left| left.ty().is_pointer())?.strip_casts();
    let right = test.right().strip_casts();
    let (pointer, null) = if right.is_zero() { (left, right) } else { (right, left) };
    if !null.is_zero() || ![pointer, null, test.left()].into_iter().all(has_null_at_zero) {
        return None;
    }
    let is_given = pointer.as_param().is_some_and(|param| param.has(Attr::NonNull));
    let answer = test.ty().const_int(u64::from(pointer.is_zero() == (predicate == IntPredicate::EQ)));
    if is_given || pointer.is_zero() { Some(answer) } else { None }
}

/// On AMDGPU, address 0 is a real one in the local and private spaces.
fn has_null_at_zero(pointer: Value) -> bool {
    let spaces = amdgpu::TARGET.spaces;
    pointer.ty().address_space().is_some_and(|space| space != spaces.local && space != spaces.private)
}

/// InstCombine widens the `int` of `i += get_global_size(0)` to 64 bits, and cuts it back at each use.
fn narrow_counter(phi: Phi) -> Option<()> {
    let i32 = phi.context().i32();
    let takes_low_half = |user: Value| match (user.opcode(), user.as_binary().and_then(|it| it.right().as_u64())) {
        (Some(Opcode::Trunc), _) => user.ty() == i32,
        (Some(Opcode::Shl), Some(32)) => !is_flagged(user),
        (Some(Opcode::And), Some(0xffff_ffff)) => true,
        _ => false,
    };
    let mut edges: Vec<_> = phi.incoming().collect();
    let is_simple = edges.len() == 2 && edges[0].1 != edges[1].1 && edges.iter().all(|edge| edge.0 != phi.value());
    if phi.ty().int_bits() != Some(64) || !is_simple || !phi.users().all(takes_low_half) {
        return None;
    }
    for (value, from) in &mut edges {
        *value = Builder::before(from.terminator()?).zext_or_trunc(*value, i32);
    }
    let narrow = Builder::before(*phi).phi(i32);
    for (value, from) in edges {
        narrow.add_incoming(value, from);
    }
    let builder = Builder::before(phi.block().first_non_phi()?);
    for user in phi.users().filter_map(Value::as_inst).collect::<Vec<_>>() {
        let whole = if user.is(Opcode::Trunc) && user.exactness().signed { Opcode::SExt } else { Opcode::ZExt };
        user.replace_operand(phi.value(), builder.cast(whole, narrow.value(), phi.ty()));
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
    let (name, args) = (Builtin::of(call)?.name, call.args());
    let (stored, ty, offset, base, lanes) = match args[..] {
        [offset, base] => (None, call.ty(), offset, base, name.strip_prefix("vload")?),
        [value, offset, base] => (Some(value), value.ty(), offset, base, name.strip_prefix("vstore")?),
        _ => return None,
    };
    let fits = |&lanes: &u32| ty.lanes() == Some(lanes) && offset.ty().is_int() && base.ty().is_pointer();
    let (lanes, builder) = (lanes.parse().ok().filter(fits)?, Builder::before(call.inst()));
    let address = builder.gep_inbounds(ty.scalar().array(lanes.into()), base, &[offset]);
    let align = builder.module().data_layout().align(ty.scalar());
    if let Some(value) = stored {
        builder.store(value, address, align);
    } else {
        call.replace_uses_with(builder.load(ty, address, align));
    }
    call.erase();
    Some(())
}

/// A small `memcpy`, `memmove` or `memset`, which is how clang assigns a struct, becomes loads and stores.
fn expand_block_access(call: Call) -> Option<()> {
    let (intrinsic, transfer) = (call.as_mem_intrinsic().filter(|it| !it.is_volatile())?, Transfer(call));
    let length = transfer.length().as_u64()?;
    let is_private = |pointer: Value| pointer.underlying_objects().iter().all(|object| object.is(Opcode::Alloca));
    let unit = transfer.unit(length.trailing_zeros());
    let is_plain = intrinsic.fill_byte().is_none_or(Value::is_zero);
    if length / unit > MAX_PIECES || is_private(transfer.to()) && transfer.from().is_none_or(is_private) || !is_plain {
        return None;
    }
    transfer.straight(&Builder::before(call.inst()), 0..length, unit);
    call.erase();
    Some(())
}
