//! Turns `memcpy`, `memmove` and `memset` on buffers into loads and stores, which descriptors can serve.
//!
//! LLVM's own expansion copies byte by byte unless a target says otherwise, and these modes have no target to ask.

use indexmap::IndexSet;

use super::buffers::Buffers;
use crate::analysis::origin::{Extent, Origins};
use crate::kernel::grid::Space;
use crate::kernel::promotion::Mode;
use crate::llvm::{Builder, Call, Context, Function, IntPredicate, Opcode, Type, Value};

/// The widest access, in bytes.
const WIDE: u64 = 16;
/// Up to this many bytes are moved without a loop.
const STRAIGHT_LINE: u64 = 256;

pub fn memory_intrinsics(draft: Function, buffers: &Buffers, mode: Mode) {
    let origins = Origins::of(draft);
    let on_buffers = origins.accesses().iter().filter(|access| buffers.is_behind(&origins, access.address));
    let wanted = on_buffers.filter(|access| match (access.extent, mode) {
        (Extent::Typed(_), _) | (_, Mode::Offset32) => false,
        // The back end makes good code of the global forms, which a loop of ours would not match.
        (Extent::Bytes(length), Mode::Amdgpu) => is_short(length),
        (Extent::Bytes(_), _) => true,
    });
    let calls: IndexSet<_> = wanted.filter_map(|access| access.inst.as_call()).collect();
    // Backwards, so that splitting a block never moves an instruction twice.
    calls.into_iter().rev().for_each(|call| Transfer(call).expand());
}

fn is_short(length: Value) -> bool {
    length.as_u64().is_some_and(|bytes| bytes <= STRAIGHT_LINE)
}

/// A call of one of the three intrinsics: `(to, from or byte, length, volatile)`.
#[derive(Clone, Copy)]
struct Transfer(Call);

/// `bytes` bytes at the offset `at`, which is a multiple of `bytes`.
#[derive(Clone, Copy)]
struct Piece {
    at: Value,
    bytes: u64,
}

impl Transfer {
    fn expand(self) {
        let length = self.0.operand(2);
        match length.as_u64().filter(|_| is_short(length)) {
            Some(bytes) => self.straight(&Builder::before(self.0.inst()), 0, bytes),
            None if self.0.is_intrinsic("llvm.memmove") => self.0.insert_blocks(|builder| self.overlapping(builder)),
            None => self.0.insert_blocks(|builder| self.forwards(builder)),
        }
        self.0.erase();
    }

    /// Reads everything before it writes, as `memmove` needs.
    fn straight(self, builder: &Builder, mut from: u64, to: u64) {
        let mut pieces = Vec::new();
        while from < to {
            let piece = Piece { at: builder.i64(from), bytes: WIDE.min(1 << (to - from).ilog2()) };
            pieces.push((piece, self.read(builder, piece)));
            from += piece.bytes;
        }
        pieces.into_iter().for_each(|(piece, value)| self.write(builder, piece, value));
    }

    fn forwards(self, builder: &Builder) {
        let length = self.length(builder);
        let whole = builder.and(length, builder.i64(!(WIDE - 1)));
        builder.for_step("wide", builder.i64(0), whole, builder.i64(WIDE), |at| self.copy(builder, at, WIDE));
        match (whole.as_u64(), length.as_u64()) {
            (Some(from), Some(to)) => self.straight(builder, from, to),
            _ => drop(builder.for_range("rest", whole, length, |at| self.copy(builder, at, 1))),
        }
    }

    fn overlapping(self, builder: &Builder) {
        let Some([to, from]) = comparable(builder, self.0.operand(0), self.0.operand(1)) else {
            return self.forwards(builder);
        };
        let backwards = || {
            let length = self.length(builder);
            let last = builder.sub(length, builder.i64(1));
            builder.for_range("back", builder.i64(0), length, |done| self.copy(builder, builder.sub(last, done), 1));
        };
        builder.if_else("move", builder.icmp(IntPredicate::ULE, to, from), || self.forwards(builder), backwards);
    }

    fn length(self, builder: &Builder) -> Value {
        builder.zext_or_trunc(self.0.operand(2), builder.context().i64())
    }

    fn copy(self, builder: &Builder, at: Value, bytes: u64) {
        let piece = Piece { at, bytes };
        self.write(builder, piece, self.read(builder, piece));
    }

    fn read(self, builder: &Builder, piece: Piece) -> Value {
        let ty = piece_type(builder.context(), piece.bytes);
        if !self.0.operand(1).ty().is_pointer() {
            return repeat_byte(builder, self.0.operand(1), ty);
        }
        let (address, align) = self.address(builder, 1, piece);
        let value = builder.load(ty, address, align);
        value.as_inst().inspect(|load| load.set_volatile(self.0.is_volatile()));
        value
    }

    fn write(self, builder: &Builder, piece: Piece, value: Value) {
        let (address, align) = self.address(builder, 0, piece);
        builder.store(value, address, align).set_volatile(self.0.is_volatile());
    }

    fn address(self, builder: &Builder, operand: usize, piece: Piece) -> (Value, u64) {
        let (start, align) = (self.0.operand(operand), self.0.argument_align(operand));
        if piece.at.is_zero() {
            return (start, align);
        }
        (builder.gep_inbounds(builder.context().i8(), start, &[piece.at]), align.min(piece.bytes))
    }
}

fn piece_type(context: Context, bytes: u64) -> Type {
    if bytes > 4 { context.i32().vector(bytes as u32 / 4) } else { context.int(bytes as u32 * 8) }
}

fn repeat_byte(builder: &Builder, byte: Value, ty: Type) -> Value {
    let word = builder.mul(builder.zext_or_trunc(byte, ty.scalar()), ty.scalar().const_int(0x0101_0101));
    let insert = |vector, lane| builder.insert_element(vector, word, builder.i32(lane));
    ty.lanes().map_or(word, |lanes| (0..lanes).fold(ty.poison(), insert))
}

/// Both pointers in one address space; `None` if their spaces are disjoint.
fn comparable(builder: &Builder, first: Value, second: Value) -> Option<[Value; 2]> {
    let is_generic = |ty: &Type| ty.address_space().is_some_and(|n| Space::of(builder.module(), n) == Space::Generic);
    if first.ty() == second.ty() {
        return Some([first, second]);
    }
    let generic = [first.ty(), second.ty()].into_iter().find(is_generic)?;
    Some([first, second].map(|pointer| builder.cast(Opcode::AddrSpaceCast, pointer, generic)))
}
