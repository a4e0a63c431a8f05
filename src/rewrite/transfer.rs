//! Turns pieces of a `memcpy`, `memmove` or `memset` into loads and stores. Each pass chooses its own pieces and loops.

use crate::llvm::{Builder, Call, Type, Value};

/// A call of one of the three intrinsics: `(to, from or byte, length, volatile)`.
#[derive(Clone, Copy)]
pub struct Transfer(pub Call);

/// So many bytes at the offset `index * stride`, which is a multiple of their number.
#[derive(Clone, Copy)]
pub struct Piece {
    pub index: Value,
    pub stride: u64,
    pub bytes: u64,
}

impl Piece {
    /// The widest, in bytes.
    pub const WIDEST: u64 = 16;

    pub fn at(offset: Value, bytes: u64) -> Piece {
        Piece { index: offset, stride: 1, bytes }
    }
}

impl Transfer {
    pub fn to(self) -> Value {
        self.0.arg(0)
    }

    /// `None` for a `memset`.
    pub fn from(self) -> Option<Value> {
        Some(self.0.arg(1)).filter(|source| source.ty().is_pointer())
    }

    pub fn length(self) -> Value {
        self.0.arg(2)
    }

    pub fn may_overlap(self) -> bool {
        self.0.is_intrinsic("llvm.memmove")
    }

    /// The widest piece that is aligned on both sides, and that divides a length with so many trailing zeros.
    pub fn unit(self, length_zeros: u32) -> u64 {
        let source = self.from().map_or(u64::MAX, |_| self.0.argument_align(1));
        self.0.argument_align(0).min(source).min(1 << length_zeros.min(Piece::WIDEST.ilog2()))
    }

    /// Moves a range of bytes without a loop. It reads all before it writes any, as `memmove` needs.
    pub fn straight(self, builder: &Builder, bytes: std::ops::Range<u64>, widest: u64) {
        let (mut at, mut pieces) = (bytes.start, Vec::new());
        while at < bytes.end {
            let piece = Piece::at(builder.i64(at), widest.min(1 << (bytes.end - at).ilog2()));
            pieces.push((piece, self.read(builder, piece)));
            at += piece.bytes;
        }
        for (piece, value) in pieces {
            self.write(builder, piece, value);
        }
    }

    pub fn copy(self, builder: &Builder, piece: Piece) {
        self.write(builder, piece, self.read(builder, piece));
    }

    fn read(self, builder: &Builder, piece: Piece) -> Value {
        let ty = builder.context().chunk(piece.bytes);
        if self.from().is_none() {
            return repeat_byte(builder, self.0.arg(1), ty);
        }
        let (address, align) = self.address(builder, 1, piece);
        let value = builder.load(ty, address, align);
        value.as_load().expect("a load").set_volatile(self.0.is_volatile());
        value
    }

    fn write(self, builder: &Builder, piece: Piece, value: Value) {
        let (address, align) = self.address(builder, 0, piece);
        builder.store(value, address, align).set_volatile(self.0.is_volatile());
    }

    fn address(self, builder: &Builder, argument: usize, piece: Piece) -> (Value, u64) {
        let (start, align) = (self.0.arg(argument), self.0.argument_align(argument));
        if piece.index.is_zero() {
            return (start, align);
        }
        let step = if piece.stride == 1 { builder.context().i8() } else { builder.context().bytes(piece.stride) };
        (builder.gep_inbounds(step, start, &[piece.index]), align.min(piece.bytes))
    }
}

fn repeat_byte(builder: &Builder, byte: Value, ty: Type) -> Value {
    let word = builder.mul(builder.zext_or_trunc(byte, ty.scalar()), ty.scalar().const_int(0x0101_0101));
    if ty.is_vector() { builder.vector(ty, |_| word) } else { word }
}
