//! Takes apart the small structs that the C ABI passes as one integer, as in `*sum = add(*sum, v)`.
//!
//! ```text
//! before:  %both = load i64, ptr %sum          after:  %low = load float, ptr %sum
//!          %bits = trunc i64 %both to i32              %high = load i32, ptr %sum_plus_4
//!          %low = bitcast i32 %bits to float
//! ```

use std::collections::{BTreeSet, HashMap};

use super::dataflow::Dataflow;
use super::promotions::BitRange;
use crate::kernel::element::Memory;
use crate::llvm::{Builder, Inst, Opcode, Store, Type, Value};

#[derive(Clone, Copy)]
struct Member {
    offset: u64,
    bytes: u64,
    ty: Type,
}

/// An integer that is stored in the data, and is really these members.
struct Packed {
    store: Store,
    /// The integers loaded from inside it, each with its offset.
    loads: Vec<(Inst, u64)>,
    /// They cover each of its bytes once, in order.
    members: Vec<Member>,
}

pub fn unpack(dataflow: &Dataflow) {
    if dataflow.step.module().data_layout().is_big_endian() {
        return;
    }
    let all: Vec<_> = dataflow.stores().filter_map(|store| Packed::find(dataflow, store)).collect();
    let mut done = HashMap::new();
    for Packed { store, loads, members } in all {
        let memory_of = |access: Inst| {
            let (address, _) = access.access().expect("a load or a store");
            Memory::at(address, dataflow.column(access).bytes, access.align())
        };
        for (load, start) in loads.into_iter().filter(|(load, _)| load.is_used()) {
            let (builder, end) = (Builder::before(load), start + dataflow.column(load).bytes);
            let placed = members.iter().filter(|member| (start..end).contains(&member.offset)).map(|member| {
                let value = memory_of(load).load(&builder, member.ty, member.offset - start);
                let bits = builder.bitcast(value, builder.context().int(8 * member.bytes as u32));
                builder.shl(builder.zext_or_trunc(bits, load.ty()), load.ty().const_int(8 * (member.offset - start)))
            });
            load.replace_uses_with(placed.reduce(|all, member| builder.or(all, member)).expect("a member"));
        }
        for Member { offset, ty, .. } in members {
            let value = BitRange { shift: 8 * offset, ty }.of(store.stored_value(), *store, &mut done);
            memory_of(*store).store(&Builder::before(*store), value, offset);
        }
        store.erase();
    }
}

impl Packed {
    fn find(dataflow: &Dataflow, store: Store) -> Option<Packed> {
        let bytes = dataflow.column(*store).bytes;
        let is_plain = |access: Inst| {
            let column = dataflow.column(access);
            column.ty.int_bits() == Some(8 * column.bytes as u32) && !access.is_volatile() && !access.is_atomic()
        };
        let inside = |load: Inst| {
            let offset = dataflow.distance(*store, load)?;
            if offset + dataflow.column(load).bytes <= bytes { Some((load, offset)) } else { None }
        };
        let mut loads: Vec<_> = dataflow.sources(store.stored_value()).into_iter().filter_map(inside).collect();
        let mut seen = Vec::new();
        for &(load, offset) in &loads {
            note_members(load.value(), offset, dataflow.column(load).bytes, &mut seen);
        }
        loads.retain(|&(load, _)| is_plain(load));

        let ends = seen.iter().flat_map(|member| [member.offset, member.offset + member.bytes]);
        let cuts = Vec::from_iter(ends.chain([0, bytes]).collect::<BTreeSet<_>>());
        let member = |cut: &[u64]| {
            let (offset, bytes) = (cut[0], cut[1] - cut[0]);
            let float = seen.iter().find(|it| (it.offset, it.bytes) == (offset, bytes) && it.ty.is_float());
            Member { offset, bytes, ty: float.map_or(store.context().int(8 * bytes as u32), |it| it.ty) }
        };
        let members: Vec<_> = cuts.windows(2).map(member).collect();
        let is_packed = members.len() > 1 || members.first()?.ty.is_float();
        if is_plain(*store) && is_packed { Some(Packed { store, loads, members }) } else { None }
    }
}

/// Notes `value`, which is these bytes of the struct, and what the step takes out of it.
fn note_members(value: Value, offset: u64, bytes: u64, seen: &mut Vec<Member>) {
    seen.push(Member { offset, bytes, ty: value.ty() });
    let mut note_truncations = |value: Value, shift: u64| {
        for user in value.users().filter(|user| user.is(Opcode::Trunc)) {
            let bits = user.ty().int_bits().map_or(1, u64::from);
            if shift.is_multiple_of(8) && bits.is_multiple_of(8) && shift.saturating_add(bits) <= 8 * bytes {
                note_members(user, offset + shift / 8, bits / 8, seen);
            }
        }
    };
    note_truncations(value, 0);
    for user in value.users() {
        if let Some(shift) = user.operands_of(Opcode::LShr).and_then(|(_, shift)| shift.as_u64()) {
            note_truncations(user, shift);
        }
    }
    let floats = value.users().filter(|user| user.is(Opcode::BitCast) && user.ty().is_float());
    seen.extend(floats.map(|user| Member { offset, bytes, ty: user.ty() }));
}
