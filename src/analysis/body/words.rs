//! Takes pixels apart with shifts and masks on whole words, which vectorise much better than shuffles of their bytes.
//!
//! ```text
//! before:  %pixel = bitcast i32 %word to <4 x i8>      after:  %high = lshr i32 %word, 8
//!          %green = extractelement %pixel, 1                   %green = trunc i32 %high to i8
//! ```

use std::collections::BTreeMap;

use indexmap::IndexMap;

use crate::llvm::{Builder, Function, Gep, Inst, Opcode, Type, Value};

/// Makes one load of four loads of neighbouring bytes.
pub fn merge_byte_loads(function: Function) {
    if function.module().data_layout().is_big_endian() {
        return;
    }
    let is_barrier = |inst: &Inst| inst.may_write_memory() || !inst.always_continues();
    for block in function.blocks() {
        for stretch in block.instructions().collect::<Vec<_>>().split(is_barrier) {
            merge_in(stretch);
        }
    }
}

fn merge_in(stretch: &[Inst]) {
    let mut by_base = IndexMap::<Value, BTreeMap<i64, usize>>::new();
    for (position, inst) in stretch.iter().enumerate() {
        if let Some(load) = inst.as_load().filter(|it| it.ty().int_bits() == Some(8) && !it.is_atomic()) {
            let (base, offset) = load.address().strip_constant_offset(inst.function().module().data_layout());
            by_base.entry(base).or_default().insert(offset, position);
        }
    }
    for (base, mut bytes) in by_base {
        // Bytes that are read one after another, as a stencil's are, are better off in vectors of bytes.
        let stride_of =
            |gep: Gep| base.as_inst().map(|it| it.function().module().data_layout().alloc_size(gep.source_type()));
        if base.as_gep().and_then(stride_of).is_none_or(|stride| stride % 4 != 0) {
            continue;
        }
        while let Some((offset, first)) = bytes.pop_first() {
            let Some(others) = (1..4).map(|next| bytes.get(&(offset + next)).copied()).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let positions = [vec![first], others].concat();
            let builder = Builder::before(stretch[*positions.iter().min().expect("four loads")]);
            let context = builder.context();
            let word = builder.load(context.i32(), builder.gep(context.i8(), base, &[builder.i64(offset as u64)]), 1);
            for (byte, position) in (0..).zip(positions) {
                bytes.remove(&(offset + i64::from(byte)));
                stretch[position]
                    .replace_uses_with(builder.zext_or_trunc(builder.lshr(word, builder.i32(8 * byte)), context.i8()));
            }
        }
    }
}

/// Removes the vectors that LLVM's scalarizer leaves around a cast between a short vector and a scalar.
pub fn replace_vector_casts(function: Function) {
    let layout = function.module().data_layout();
    let casts: Vec<_> = function.instructions().filter(|inst| inst.is(Opcode::BitCast)).collect();
    for cast in casts.into_iter().filter(|_| !layout.is_big_endian()) {
        let (builder, source) = (Builder::before(cast), cast.operand(0));
        let bits_of = |ty: Type| ty.int_bits().unwrap_or(8 * layout.store_size(ty) as u32);
        let integer = |ty: Type| function.context().int(bits_of(ty));
        let (vector, scalar) = if cast.ty().is_vector() { (cast.ty(), source.ty()) } else { (source.ty(), cast.ty()) };
        let Some(lanes) = vector.lanes().filter(|_| !scalar.is_vector() && bits_of(scalar) <= 64) else { continue };
        let (word, part) = (integer(scalar), vector.scalar());
        let shift = |lane: u64| word.const_int(lane * u64::from(bits_of(part)));
        let replacement = if cast.ty().is_vector() {
            builder.vector(vector, |lane| {
                let shifted = builder.lshr(builder.bitcast(source, word), shift(lane.as_u64().expect("a constant")));
                builder.bitcast(builder.zext_or_trunc(shifted, integer(part)), part)
            })
        } else {
            let placed = (0..lanes).map(|lane| {
                // The fourth byte of a `uchar3` is poison, which must not spread to the other three.
                let member = builder.freeze(builder.extract_element(source, builder.i32(lane)));
                builder.shl(builder.zext_or_trunc(builder.bitcast(member, integer(part)), word), shift(lane.into()))
            });
            builder.bitcast(placed.reduce(|low, high| builder.or(low, high)).expect("a lane"), scalar)
        };
        cast.replace_with(replacement);
    }
}
