//! Reads and writes any value at an offset into an object, through the elements that the object has.

use rspirv::spirv::Op;

use super::views::{Piece, Views, pieces};
use crate::analysis::origin::{ByteOffset, Term};
use crate::llvm::{Builder, Type, Value};
use crate::passes::common::twins::add_offset;
use crate::passes::vulkan::bits::{self, Bits};
use crate::target::vulkan::Operation;

pub struct Place<'a> {
    pub builder: Builder,
    pub object: Value,
    pub offset: &'a ByteOffset,
    pub views: Views,
}

impl Place<'_> {
    pub fn load(&self, ty: Type, align: u64, volatile: bool) -> Value {
        let (builder, mut bits) = (&self.builder, Bits::default());
        for (piece, element, size) in self.parts(ty, align) {
            let mut value =
                Operation::Load { volatile }.emit(builder, element, &[self.object, self.index(piece, size)]);
            if piece.size < size {
                value = builder.lshr(value, self.shift(piece, element));
                value = builder.zext_or_trunc(value, ty.context().int(8 * piece.size as u32));
            }
            bits.push(builder, 8 * piece.start, value);
        }
        bits.read(builder, 0, ty)
    }

    pub fn store(&self, value: Value, align: u64, volatile: bool) {
        let (builder, bits) = (&self.builder, Bits::of(&self.builder, value));
        for (piece, element, size) in self.parts(value.ty(), align) {
            let index = self.index(piece, size);
            if piece.size < size {
                self.store_into_word(piece, index, bits.cut(builder, 8 * piece.start, 8 * piece.size, element));
            } else {
                let operands = [self.object, index, bits.read(builder, 8 * piece.start, element)];
                Operation::Store { volatile }.emit(builder, builder.context().void(), &operands);
            }
        }
    }

    /// The rest of the word may belong to other work-items, hence the atomics. The first clears only the bits that are
    /// to be zero, so that several work-items can set one flag without it flickering.
    fn store_into_word(&self, piece: Piece, index: Value, value: Value) {
        let (builder, word) = (&self.builder, value.ty());
        let shift = self.shift(piece, word);
        let value = builder.shl(bits::low_bits(builder, builder.freeze(value), 8 * piece.size), shift);
        let others = builder.not(builder.shl(bits::low_bits(builder, word.all_ones(), 8 * piece.size), shift));
        Operation::Atomic(Op::AtomicAnd).emit(builder, word, &[self.object, index, builder.or(others, value)]);
        Operation::Atomic(Op::AtomicOr).emit(builder, word, &[self.object, index, value]);
    }

    pub fn atomic(&self, op: Op, word: Type, operands: &[Value]) -> Value {
        let size = bits::width(word) / 8;
        let result = if op == Op::AtomicStore { word.context().void() } else { word };
        let place = [self.object, self.index(Piece { start: 0, size }, size)];
        Operation::Atomic(op).emit(&self.builder, result, &[&place, operands].concat())
    }

    /// Pieces that are each within one element, with that element and its size.
    fn parts(&self, ty: Type, align: u64) -> impl Iterator<Item = (Piece, Type, u64)> {
        pieces(self.builder.module().data_layout().store_size(ty), align).flat_map(move |piece| {
            let (element, size) = self.views.element(ty.context(), piece);
            let starts = (piece.start..piece.start + piece.size).step_by(size as usize);
            starts.map(move |start| (Piece { start, size: size.min(piece.size) }, element, size))
        })
    }

    /// Divides the scales where it can: a shift of the sum would hide from the driver that neighbouring accesses are a
    /// constant apart.
    fn index(&self, piece: Piece, size: u64) -> Value {
        let (builder, log) = (&self.builder, size.trailing_zeros());
        if self.offset.terms.iter().any(|term| term.scale % size != 0) {
            return builder.lshr(self.bytes(piece), builder.i32(log));
        }
        let terms = self.offset.terms.iter().map(|term| Term { scale: term.scale / size, ..*term }).collect();
        let constant = self.offset.constant.wrapping_add_unsigned(piece.start) >> log;
        add_offset(builder, builder.i32(0), &ByteOffset { constant, terms })
    }

    fn bytes(&self, piece: Piece) -> Value {
        let constant = self.offset.constant.wrapping_add_unsigned(piece.start);
        add_offset(&self.builder, self.builder.i32(0), &ByteOffset { constant, ..self.offset.clone() })
    }

    /// How many bits into its word a narrow piece starts.
    fn shift(&self, piece: Piece, word: Type) -> Value {
        let builder = &self.builder;
        let within = builder.and(self.bytes(piece), builder.i32((bits::width(word) / 8 - piece.size) as u32));
        builder.zext_or_trunc(builder.shl(within, builder.i32(3)), word)
    }
}
