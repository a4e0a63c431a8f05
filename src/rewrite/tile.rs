//! Runs a body on several neighbouring elements, which travel to and from memory in wide accesses.
//!
//! The elements pass through the stack, so the body may use them with any type and under any control flow. Once it is
//! inlined, SROA leaves only the wide accesses.

use crate::llvm::{Builder, IntPredicate, Opcode, Type, Value};

/// What one instruction moves on every current GPU.
pub const WIDEST_ACCESS: u64 = 16;

/// Neighbouring elements of one buffer.
#[derive(Clone, Copy)]
pub struct Tile {
    /// Of the first element.
    pub address: Value,
    /// The wide accesses are vectors of this. Its size is a power of two that divides an element's.
    pub scalar: Type,
    pub element_bytes: u64,
    /// What `address` is known to have.
    pub align: u64,
    pub is_read: bool,
    /// The body must then write every byte of its element.
    pub is_written: bool,
}

impl Tile {
    fn access_bytes(&self, lanes: u32) -> u64 {
        WIDEST_ACCESS.min(1 << (self.element_bytes * u64::from(lanes)).trailing_zeros())
    }

    fn copy(&self, builder: &Builder, lanes: u32, to: Value, from: Value, align: u64) {
        let bytes = self.access_bytes(lanes);
        let ty = match bytes / builder.module().data_layout().store_size(self.scalar) {
            1 => self.scalar,
            count => self.scalar.vector(count as u32),
        };
        for offset in (0..self.element_bytes * u64::from(lanes)).step_by(bytes as usize) {
            builder.store(builder.load(ty, builder.offset(from, offset), align), builder.offset(to, offset), align);
        }
    }
}

/// Whether each tile may be moved in its widest accesses.
pub fn are_aligned(builder: &Builder, tiles: &[Tile], lanes: u32) -> Value {
    builder.all(tiles.iter().filter(|tile| tile.access_bytes(lanes) > tile.align).map(|tile| {
        let address = builder.cast(Opcode::PtrToInt, tile.address, builder.context().i64());
        builder.icmp(IntPredicate::EQ, builder.and(address, builder.i64(tile.access_bytes(lanes) - 1)), builder.i64(0))
    }))
}

/// Tiles on the stack, each with the alignment of its accesses.
pub struct Copies {
    slots: Vec<(Tile, Value, u64)>,
    lanes: u32,
}

impl Copies {
    pub fn load(builder: &Builder, tiles: &[Tile], lanes: u32, are_aligned: bool) -> Copies {
        let load = |&tile: &Tile| {
            let slot = builder.alloca(builder.context().bytes(tile.element_bytes * u64::from(lanes)), WIDEST_ACCESS);
            let align = if are_aligned { tile.access_bytes(lanes) } else { tile.align };
            if tile.is_read {
                tile.copy(builder, lanes, slot, tile.address, align);
            }
            (tile, slot, align)
        };
        Copies { slots: tiles.iter().map(load).collect(), lanes }
    }

    /// Calls `body` for each lane with the addresses of its elements, then stores the tiles that are written.
    pub fn run(self, builder: &Builder, body: impl Fn(u32, &[Value])) {
        for lane in 0..self.lanes {
            let element =
                |&(tile, slot, _): &(Tile, Value, u64)| builder.offset(slot, tile.element_bytes * u64::from(lane));
            body(lane, &self.slots.iter().map(element).collect::<Vec<_>>());
        }
        for &(tile, slot, align) in self.slots.iter().filter(|(tile, ..)| tile.is_written) {
            tile.copy(builder, self.lanes, tile.address, slot, align);
        }
    }
}

/// If `is_full`, and with `tests_alignment` if all tiles are aligned, calls `wide` for each lane with the addresses of
/// its copies of the elements. Otherwise it loops over `narrow`, which gets the lane as an `i32` and must guard itself.
pub fn run(
    builder: &Builder,
    tiles: &[Tile],
    lanes: u32,
    is_full: Value,
    tests_alignment: bool,
    wide: impl Fn(u32, &[Value]),
    narrow: impl FnOnce(Value),
) {
    let is_fast = if tests_alignment { builder.and(is_full, are_aligned(builder, tiles, lanes)) } else { is_full };
    let whole_tiles = || Copies::load(builder, tiles, lanes, tests_alignment).run(builder, wide);
    builder.if_else("tile", is_fast, whole_tiles, || {
        builder.for_range("lane", builder.i32(0), builder.i32(lanes), narrow).keep_scalar();
    });
}
