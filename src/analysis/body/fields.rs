//! Recovers the fields of an accumulator, whose type opaque pointers hide, from the way that it is accessed.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::origin::{Extent, Origins, Root};
use crate::llvm::{Function, Type, TypeKind};

#[derive(Clone, Copy)]
pub struct Field {
    pub offset: u64,
    pub ty: Type,
}

/// Scalars that cover each of the target's `size` bytes once. Padding, and bytes that are accessed in overlapping
/// ways, become integers. `None` if the body picks a place in the target at run time, as a histogram does.
pub fn fields(body: Function, size: u64) -> Option<Vec<Field>> {
    let (context, layout) = (body.context(), body.module().data_layout());
    let target = body.param(0);
    let origins = Origins::of(body);
    let mut cuts = BTreeSet::from([0, size]);
    let mut types = BTreeMap::new();
    for access in origins.accesses() {
        if !origins.roots([access.address]).contains(&Root::Argument(target)) {
            continue;
        }
        let (base, offset) = access.address.strip_constant_offset(layout);
        let offset = u64::try_from(offset).ok().filter(|_| base == target.value())?;
        let Extent::Typed(ty) = access.extent else { continue };
        let (scalar, width) = (ty.scalar(), layout.store_size(ty.scalar()));
        let is_whole_bytes = match scalar.kind() {
            TypeKind::Int { bits } | TypeKind::Float { bits } => [8, 16, 32, 64].contains(&bits),
            kind => matches!(kind, TypeKind::Pointer { .. }),
        };
        for lane in (0..u64::from(ty.lanes().unwrap_or(1))).filter(|_| is_whole_bytes) {
            let (start, end) = (offset + lane * width, offset + (lane + 1) * width);
            cuts.extend([start, end]);
            let known: &mut Type = types.entry((start, end)).or_insert(scalar);
            // An integer access may be just a copy, so any other type says more.
            *known = if known.is_int() { scalar } else { *known };
        }
    }

    let mut fields = Vec::new();
    let mut offset = 0;
    for &end in cuts.range(1..=size) {
        while offset < end {
            let chunk = 1 << (end - offset).ilog2().min(3);
            let ty = types.get(&(offset, end)).copied().unwrap_or(context.int(8 * chunk));
            fields.push(Field { offset, ty });
            offset += layout.store_size(ty);
        }
    }
    Some(fields)
}
