//! Chooses the element types through which each object is seen.
//!
//! A buffer can be bound as several arrays at once, so each access gets the widest that its alignment allows. Any other
//! object is one SPIR-V array, whose element must serve all of its accesses.

use crate::analysis::origin::Root;
use crate::kernel::grid::Space;
use crate::llvm::{Context, Module, Type};
use crate::passes::options::options;

/// The widest access that Vulkan has: a vector of four words.
const WIDEST: u64 = 16;

/// Bytes of an access that are aligned to their own size.
#[derive(Clone, Copy)]
pub struct ByteRange {
    pub start: u64,
    pub size: u64,
}

/// Cuts an access into as few pieces as its alignment allows: 14 bytes that are aligned to 8 give 8, 4 and 2.
pub fn pieces(size: u64, align: u64) -> impl Iterator<Item = ByteRange> {
    let at = move |start: u64| {
        (start < size).then(|| ByteRange { start, size: align.min(WIDEST).min(1 << (size - start).ilog2()) })
    };
    std::iter::successors(at(0), move |piece| at(piece.start + piece.size))
}

options! {
    /// The narrow elements that the device can address.
    #[derive(Clone, Copy)]
    pub struct NarrowStorage {
        /// The device has storageBuffer8BitAccess
        bytes: bool = "8bit-storage",
        /// The device has storageBuffer16BitAccess
        shorts: bool = "16bit-storage",
        /// The device lacks shaderInt8, so even local and private arrays hold words
        lacks_int8: bool = "no-int8",
    }
}

/// What the accesses to one object ask of it: the size in bytes of the narrowest of each kind.
#[derive(Default)]
pub struct Demands {
    pub load: Option<u64>,
    pub store: Option<u64>,
    pub atomic: Option<u64>,
}

#[derive(Clone, Copy)]
pub enum Views {
    Buffer(NarrowStorage),
    Array { element: Type, size: u64 },
}

pub fn space(root: Root, module: Module) -> Space {
    Space::of(module, root.value().ty().address_space().expect("a pointer"))
}

pub fn is_buffer(root: Root, module: Module) -> bool {
    match root {
        Root::Global(global) => space(root, module) == Space::Global && !global.is_read_only(),
        _ => root.as_argument().is_some() && space(root, module) != Space::Local,
    }
}

impl Views {
    /// Narrow loads can shift a word. Narrow stores would need atomics, so they get a narrow array instead.
    pub fn array(context: Context, demands: &Demands, storage: NarrowStorage) -> Views {
        if let Some(size) = demands.atomic {
            return Views::Array { element: context.int(8 * size as u32), size };
        }
        let wanted = demands.load.map(|size| size.max(4)).into_iter().chain(demands.store);
        let size = wanted.min().filter(|&size| size > 1 || !storage.lacks_int8).unwrap_or(4);
        Views::Array { element: context.chunk(size), size }
    }

    /// The element through which a piece is reached, and its size. It may be narrower or wider than the piece.
    pub fn element(self, context: Context, piece: ByteRange) -> (Type, u64) {
        let size = match (self, piece.size) {
            (Views::Array { element, size }, _) => return (element, size),
            (Views::Buffer(NarrowStorage { shorts: true, .. }), 2) => 2,
            (Views::Buffer(NarrowStorage { bytes: true, lacks_int8: false, .. }), 1 | 2) => 1,
            (Views::Buffer(_), size) => size.max(4),
        };
        (context.chunk(size), size)
    }
}
