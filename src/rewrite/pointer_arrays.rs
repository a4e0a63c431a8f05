//! Takes small arrays of pointers out of memory, as in `global float *planes[] = {r, g, b}; planes[i][x]`.
//!
//! An access at a variable index becomes a choice among all the constant ones. SROA can then promote a private array,
//! and loads from a constant one fold. What is left is a `select` of pointers, whose origin is known.

use std::collections::HashSet;

use super::offsets::add_offset;
use crate::analysis::origin::{Access, ByteOffset, Origins};
use crate::llvm::{Builder, Function, Inst, IntPredicate, Opcode, Value};

/// Each access costs a `select` for each place that it may reach.
const MAX_PLACES: u64 = 64;
/// Each access also adds up its own chain of GEPs.
const MAX_LINKS: usize = 1024;

/// Returns whether it changed anything.
pub fn unroll_accesses(function: Function) -> bool {
    let is_pointer_load = |inst: Inst| inst.is(Opcode::Load) && inst.ty().is_pointer();
    if !function.instructions().any(is_pointer_load) {
        return false;
    }
    let origins = Origins::of(function);
    let pointer_loads = origins.accesses().iter().filter(|access| is_pointer_load(access.inst));
    let arrays: HashSet<_> = pointer_loads.filter_map(|access| origins.root(access.address)).collect();
    let accesses =
        origins.accesses().iter().filter(|it| origins.root(it.address).is_some_and(|it| arrays.contains(&it)));
    let choices: Vec<_> = accesses.filter_map(|access| Choice::of(access, &origins, MAX_PLACES)).collect();
    replace(&choices)
}

/// Returns whether there were any.
pub fn replace(choices: &[Choice]) -> bool {
    // One of them may load the index of another, so none is replaced until all are built.
    let loaded: Vec<_> = choices.iter().map(Choice::build).collect();
    for (choice, loaded) in choices.iter().zip(loaded) {
        if let Some(loaded) = loaded {
            choice.access.replace_uses_with(loaded);
        }
        choice.access.erase();
    }
    !choices.is_empty()
}

/// A load or store at a variable offset into an array.
pub struct Choice {
    access: Inst,
    array: Value,
    offset: ByteOffset,
    /// The offsets that keep it inside the array.
    places: Vec<u64>,
}

impl Choice {
    pub fn of(access: &Access, origins: &Origins, max_places: u64) -> Option<Choice> {
        let (inst, array) = (access.inst, origins.root(access.address)?.value());
        let layout = inst.function().module().data_layout();
        let size = match array.as_global() {
            Some(table) => table.is_read_only().then(|| layout.alloc_size(table.value_type()))?,
            None => layout
                .alloc_size(array.as_inst()?.allocated_type()?)
                .checked_mul(array.as_alloca()?.count().as_u64()?)?,
        };
        if inst.is_atomic() || !origins.is_near_root(access.address, MAX_LINKS) {
            return None;
        }
        let (_, offset) = origins.split(access.address);
        if offset.terms.is_empty() {
            return None;
        }
        let last = size.checked_sub(layout.store_size(inst.access()?.1))?;
        // `8 * i + 24 * j + 4` can only be 4, 12, 20 and so on. The alignment of the access may rule out more.
        let stride = offset.terms.iter().fold(0, |divisor, term| greatest_common_divisor(divisor, term.scale));
        let (first, stride) = match stride < inst.align() {
            true => (0, inst.align()),
            false => (offset.constant.rem_euclid(stride.try_into().ok()?) as u64, stride),
        };
        let places = (last / stride < max_places).then(|| (first..=last).step_by(stride as usize).collect())?;
        Some(Choice { access: inst, array, offset, places })
    }

    /// Returns what a load gives.
    fn build(&self) -> Option<Value> {
        let (builder, (_, ty)) = (Builder::before(self.access), self.access.access()?);
        let offset = add_offset(&builder, builder.i32(0), &self.offset);
        let places = self.places.iter().map(|&place| {
            let address = builder.offset(self.array, place);
            (builder.icmp(IntPredicate::EQ, offset, builder.i32(place as u32)), address, builder.load(ty, address, 1))
        });
        let Some(store) = self.access.as_store() else {
            return Some(places.fold(ty.poison(), |other, (is_here, _, value)| builder.select(is_here, value, other)));
        };
        for (is_here, address, old) in places {
            builder.store(builder.select(is_here, store.stored_value(), old), address, 1);
        }
        None
    }
}

fn greatest_common_divisor(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
