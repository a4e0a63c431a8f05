//! Reads and writes any value at an offset into an object, through the elements that the object has.

use rspirv::spirv::Op;

use super::views::{ByteRange, Views, pieces};
use crate::analysis::origin::{ByteOffset, Term};
use crate::llvm::{Builder, Inst, IntPredicate, Type, Value};
use crate::passes::vulkan::bits::{self, Bits};
use crate::passes::vulkan::physical;
use crate::rewrite::offsets::add_offset;
use crate::target::vulkan::Operation;

/// One access, with the object and the offset that it reaches.
pub struct Accessor {
    /// It builds before the access.
    pub builder: Builder,
    pub access: Inst,
    pub object: Value,
    pub offset: ByteOffset,
    pub views: Views,
}

impl Accessor {
    pub fn load(&self) -> Value {
        let (builder, ty, mut bits) = (&self.builder, self.access.ty(), Bits::default());
        let load = Operation::Load { volatile: self.access.is_volatile() };
        for (piece, element, size) in self.parts(ty) {
            let mut value = load.emit(builder, element, &[self.object, self.index(piece, size)]);
            if piece.size < size {
                value = builder.lshr(value, self.shift(piece, element));
                value = builder.zext_or_trunc(value, ty.context().int(8 * piece.size as u32));
            }
            bits.push(builder, 8 * piece.start, value);
        }
        bits.read(builder, 0, ty)
    }

    pub fn store(&self, value: Value) {
        let (builder, bits) = (&self.builder, Bits::of(&self.builder, value));
        for (piece, element, size) in self.parts(value.ty()) {
            let index = self.index(piece, size);
            if piece.size < size {
                self.store_into_word(piece, index, bits.cut(builder, 8 * piece.start, 8 * piece.size, element));
            } else {
                let operands = [self.object, index, bits.read(builder, 8 * piece.start, element)];
                let store = Operation::Store { volatile: self.access.is_volatile() };
                store.emit(builder, builder.context().void(), &operands);
            }
        }
    }

    /// The rest of the word may belong to other work-items, hence the compare-and-swap. Clearing and then setting the bits
    /// would need no loop, but two stores to one byte could then leave a mixture of their values.
    fn store_into_word(&self, piece: ByteRange, index: Value, value: Value) {
        let (builder, word) = (&self.builder, value.ty());
        let shift = self.shift(piece, word);
        let value = builder.shl(bits::low_bits(builder, builder.freeze(value), 8 * piece.size), shift);
        let others = builder.not(builder.shl(bits::low_bits(builder, word.all_ones(), 8 * piece.size), shift));
        if self.object.as_alloca().is_some() {
            // A private word has no other owner.
            let volatile = self.access.is_volatile();
            let old = Operation::Load { volatile }.emit(builder, word, &[self.object, index]);
            let operands = [self.object, index, builder.or(builder.and(old, others), value)];
            Operation::Store { volatile }.emit(builder, word.context().void(), &operands);
            return;
        }
        let first = Operation::Atomic(Op::AtomicLoad).emit(builder, word, &[self.object, index]);
        self.access.insert_blocks(|builder| {
            let before = builder.block();
            let [done, attempt] = ["merge.done", "merge"].map(|name| builder.new_block(name));
            builder.br(attempt);
            builder.move_to_end(attempt);
            let old = builder.phi(word);
            let operands = [self.object, index, builder.or(builder.and(old.value(), others), value), old.value()];
            let seen = Operation::Atomic(Op::AtomicCompareExchange).emit(builder, word, &operands);
            old.add_incoming(first, before);
            old.add_incoming(seen, attempt);

            // A byte that another store has changed meanwhile counts as written, and then overwritten. Without that,
            // n work-items that race for one byte would need n^2 attempts.
            let is_pending = |byte: u64| {
                let mask = builder.shl(word.const_int(0xff << (8 * byte)), shift);
                let [now, then, wanted] = [seen, first, value].map(|it| builder.and(it, mask));
                builder.and(builder.icmp(IntPredicate::EQ, now, then), builder.icmp(IntPredicate::NE, now, wanted))
            };
            let any_pending = (0..piece.size).map(is_pending).reduce(|any, next| builder.or(any, next));
            let has_failed = builder.icmp(IntPredicate::NE, seen, old.value());
            builder.cond_br(builder.and(has_failed, any_pending.expect("a byte")), attempt, done);
            builder.move_to_end(done);
        });
        builder.move_before(self.access);
    }

    pub fn atomic(&self, op: Op, word: Type, operands: &[Value]) -> Value {
        let size = bits::width(word) / 8;
        let result = if op == Op::AtomicStore { word.context().void() } else { word };
        let element = [self.object, self.index(ByteRange { start: 0, size }, size)];
        Operation::Atomic(op).emit(&self.builder, result, &[&element, operands].concat())
    }

    /// Pieces that are each within one element, with that element and its size.
    fn parts(&self, ty: Type) -> impl Iterator<Item = (ByteRange, Type, u64)> {
        pieces(self.builder.module().data_layout().store_size(ty), self.access.align()).flat_map(move |piece| {
            let (element, size) = self.views.element(ty.context(), piece);
            let starts = (piece.start..piece.start + piece.size).step_by(size as usize);
            starts.map(move |start| (ByteRange { start, size: size.min(piece.size) }, element, size))
        })
    }

    /// Divides the scales where it can: a shift of the sum would hide from the driver that neighbouring accesses are a
    /// constant apart.
    fn index(&self, piece: ByteRange, size: u64) -> Value {
        let (builder, log) = (&self.builder, size.trailing_zeros());
        if physical::is_device_object(self.object) {
            let address = self.bytes(piece, builder.context().i64());
            return if piece.size < size { builder.and(address, builder.i64(size.wrapping_neg())) } else { address };
        }
        if self.offset.terms.iter().any(|term| term.scale % size != 0) {
            return builder.lshr(self.bytes(piece, builder.context().i32()), builder.i32(log));
        }
        let terms = self.offset.terms.iter().map(|term| Term { scale: term.scale / size, ..*term }).collect();
        let constant = self.offset.constant.wrapping_add_unsigned(piece.start) >> log;
        add_offset(builder, builder.i32(0), &ByteOffset { constant, terms })
    }

    fn bytes(&self, piece: ByteRange, ty: Type) -> Value {
        let constant = self.offset.constant.wrapping_add_unsigned(piece.start);
        add_offset(&self.builder, ty.zero(), &ByteOffset { constant, ..self.offset.clone() })
    }

    /// How many bits into its word a narrow piece starts.
    fn shift(&self, piece: ByteRange, word: Type) -> Value {
        let builder = &self.builder;
        let bytes = self.bytes(piece, builder.context().i32());
        let within = builder.and(bytes, builder.i32((bits::width(word) / 8 - piece.size) as u32));
        builder.zext_or_trunc(builder.shl(within, builder.i32(3)), word)
    }
}
