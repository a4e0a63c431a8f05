//! The size and alignment of an object, and its place after others.

use super::{DataLayout, Global, Type, TypeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub size: u64,
    pub align: u64,
}

impl Shape {
    /// A type with no fixed size, such as an opaque struct, takes no room.
    pub fn of_type(layout: DataLayout, ty: Type) -> Shape {
        if ty.is_sized() && ty.kind() != TypeKind::Other {
            Shape { size: layout.alloc_size(ty), align: layout.align(ty) }
        } else {
            Shape { size: 0, align: 1 }
        }
    }

    pub fn of(variable: Global) -> Shape {
        let natural = Shape::of_type(variable.module().data_layout(), variable.value_type());
        let preferred = || (variable.is_defined() && natural.size > 0).then(|| variable.preferred_align());
        Shape { align: variable.align().or_else(preferred).unwrap_or(natural.align), ..natural }
    }

    /// With size and alignment rounded up to a whole granule.
    pub fn in_granules(self, granule: u64) -> Shape {
        Shape { size: round_up(self.size, granule), align: self.align.max(granule) }
    }

    /// Its offset in a block that is full up to `end`, and the new end.
    pub fn after(self, end: u64) -> (u64, u64) {
        let offset = round_up(end, self.align);
        (offset, offset.saturating_add(self.size))
    }

    /// Puts it at the end of a block, and returns its offset.
    pub fn append(self, end: &mut u64) -> u64 {
        let offset;
        (offset, *end) = self.after(*end);
        offset
    }
}

/// Saturates, so that an absurd size is reported as over its limit.
pub fn round_up(bytes: u64, align: u64) -> u64 {
    bytes.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}
