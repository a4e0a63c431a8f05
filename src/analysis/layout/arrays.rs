//! Local and region arrays. Each kernel has its own offsets, so an array that two kernels share can be at two.

use indexmap::IndexSet;

use super::packing::{Packing, Placement};
use crate::kernel::grid::{GridKernel, Space, amdil};
use crate::llvm::{Global, Shape, TypeKind, round_up};
use crate::target::limits::Scheme;

#[derive(Clone, Copy)]
pub struct Array {
    pub variable: Global,
    pub shape: Shape,
    /// Hardware and software memory each count from 0.
    pub offset: u64,
    pub placement: Placement,
}

/// One kernel's part of local memory, or of region memory.
#[derive(Default)]
pub struct Arena {
    pub arrays: Vec<Array>,
    pub hardware_bytes: u64,
    pub software_bytes: u64,
    /// `extern __shared__` arrays. They all start at one address, after the others, and the host chooses their size.
    pub dynamic: Vec<Global>,
}

impl Arena {
    /// The arrays that the kernel's annotation lists come first, then the others that it reaches.
    pub fn plan(kernel: &GridKernel, reached: &[Global], space: Space, scheme: Scheme, capacity: Option<u64>) -> Arena {
        // A variable of a target type, such as a named barrier, takes none of the memory.
        let is_array =
            |&variable: &Global| amdil::space_of(variable) == space && variable.value_type().kind() != TypeKind::Target;
        let owned: IndexSet<_> = kernel.amdil.arrays.iter().chain(reached).copied().filter(is_array).collect();
        let (dynamic, fixed): (Vec<_>, Vec<_>) = owned.into_iter().partition(|&array| Shape::of(array).size == 0);
        let arena = match scheme {
            Scheme::Packed => Arena::packed(fixed),
            Scheme::Banked(banks) => Arena::spilling(fixed, banks.granule, capacity.unwrap_or(u64::MAX)),
        };
        Arena { dynamic, ..arena }
    }

    fn packed(variables: Vec<Global>) -> Arena {
        let shapes: Vec<_> = variables.iter().map(|&variable| Shape::of(variable)).collect();
        let Packing { offsets, bytes } = Packing::of(&shapes);
        let place = |((variable, shape), offset)| Array { variable, shape, offset, placement: Placement::Hardware };
        let arrays = variables.into_iter().zip(shapes).zip(offsets).map(place).collect();
        Arena { arrays, hardware_bytes: bytes, ..Arena::default() }
    }

    fn spilling(variables: Vec<Global>, granule: u64, capacity: u64) -> Arena {
        let mut arena = Arena::default();
        for variable in variables {
            let shape = Shape::of(variable);
            let slot = shape.in_granules(granule);
            let (placement, end) = if slot.after(arena.hardware_bytes).1 <= capacity {
                (Placement::Hardware, &mut arena.hardware_bytes)
            } else {
                (Placement::Software, &mut arena.software_bytes)
            };
            arena.arrays.push(Array { variable, shape, offset: slot.append(end), placement });
        }
        arena
    }

    /// The offset and alignment of the dynamically sized arrays, if there are any.
    pub fn dynamic_start(&self) -> Option<(u64, u64)> {
        let align = self.dynamic.iter().map(|&array| Shape::of(array).align).max()?;
        Some((round_up(self.hardware_bytes, align), align))
    }
}
