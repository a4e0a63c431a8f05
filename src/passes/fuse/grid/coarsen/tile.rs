//! Runs a body on several neighbouring elements, which travel to and from memory in wide accesses.
//!
//! The elements pass through the stack, so the body may use them with any type and under any control flow. Once it is
//! inlined, SROA leaves only the wide accesses.

use crate::llvm::{Builder, IntPredicate, Opcode, Type, Value};

/// What one instruction moves on every current GPU.
const WIDEST_ACCESS: u64 = 16;

/// Neighbouring elements of one buffer.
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
    let align = |tile: &Tile| if tests_alignment { tile.access_bytes(lanes) } else { tile.align };
    let is_aligned = |tile: &Tile| {
        let address = builder.cast(Opcode::PtrToInt, tile.address, builder.context().i64());
        builder.icmp(IntPredicate::EQ, builder.and(address, builder.i64(align(tile) - 1)), builder.i64(0))
    };
    let unsure = tiles.iter().filter(|tile| align(tile) > tile.align);
    let is_fast = unsure.fold(is_full, |all, tile| builder.and(all, is_aligned(tile)));
    let whole_tiles = || {
        let slot = |tile: &Tile| builder.alloca(builder.context().bytes(tile.element_bytes * u64::from(lanes)), 16);
        let slots: Vec<_> = tiles.iter().map(|tile| (tile, slot(tile))).collect();
        for &(tile, slot) in slots.iter().filter(|(tile, _)| tile.is_read) {
            tile.copy(builder, lanes, slot, tile.address, align(tile));
        }
        for lane in 0..lanes {
            let element = |&(tile, slot): &(&Tile, Value)| builder.offset(slot, tile.element_bytes * u64::from(lane));
            wide(lane, &slots.iter().map(element).collect::<Vec<_>>());
        }
        for &(tile, slot) in slots.iter().filter(|(tile, _)| tile.is_written) {
            tile.copy(builder, lanes, tile.address, slot, align(tile));
        }
    };
    builder.if_else("tile", is_fast, whole_tiles, || {
        builder.for_range("lane", builder.i32(0), builder.i32(lanes), narrow).keep_scalar();
    });
}
