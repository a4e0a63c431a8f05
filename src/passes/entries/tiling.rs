//! How many elements a thread takes at once. [`super::walk`] explains tiles, batches and chunks.

use crate::analysis::body::ElementBody;
use crate::llvm::Shape;
use crate::rewrite::tile::WIDEST_ACCESS;

/// Threads in a block.
pub const BLOCK: u32 = 256;

/// Of one array. A tile lives in registers.
const MAX_TILE_BYTES: u64 = 64;

/// What a thread of a reduction loads at once, to keep the memory system busy. A map has a thread for every tile, and
/// measures 2% slower with two.
const BATCH_BYTES: u64 = 64;

/// In all the copies of the body. One that needs more is limited by arithmetic, not by memory.
const MAX_INSTRUCTIONS: u64 = 2048;

#[derive(Clone, Copy)]
pub struct Tiling {
    pub lanes: u32,
    pub batch: u32,
    /// Larger elements stay in memory.
    pub fits_registers: bool,
}

impl Tiling {
    pub fn choose(elements: &[Shape], body: ElementBody, reduces: bool) -> Tiling {
        let widest = elements.iter().map(|element| element.size).max().unwrap_or(4);
        let lanes_for = |size: u64, access: u64| access >> size.trailing_zeros().min(access.trailing_zeros());
        let wanted = elements.iter().map(|it| lanes_for(it.size, 4)).fold(lanes_for(widest, WIDEST_ACCESS), u64::max);
        let affordable = MAX_INSTRUCTIONS / body.function.instructions().count() as u64;
        let at_most = |limit: u64| 1 << limit.max(1).ilog2();
        let lanes: u64 = at_most(wanted.min(MAX_TILE_BYTES / widest).min(affordable));
        let batch = if reduces { at_most((BATCH_BYTES / (lanes * widest)).min(affordable / lanes)) } else { 1 };
        Tiling { lanes: lanes as u32, batch: batch as u32, fits_registers: widest <= MAX_TILE_BYTES }
    }

    /// Of one thread in one chunk.
    pub fn elements(self) -> u64 {
        (self.lanes * self.batch).into()
    }

    /// Elements in a chunk.
    pub fn in_chunk(self) -> u64 {
        self.elements() * u64::from(BLOCK)
    }

    pub fn tiles_in_chunk(self) -> u64 {
        (self.batch * BLOCK).into()
    }
}
