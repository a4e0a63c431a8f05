//! The work-item builtins as polynomials, for a launch with no global offset and with work-groups of one size.

use crate::analysis::footprint::algebra::{Atoms, Id, Poly};
use crate::target::queries::{Dimension, Query, Read};

pub fn value(atoms: &Atoms, read: Read) -> Option<Poly> {
    let linear = |id: &dyn Fn(usize) -> Poly, size: &dyn Fn(usize) -> Poly| (id(2) * size(1) + id(1)) * size(0) + id(0);
    match (read.query, read.dimension) {
        (query, Dimension::Constant(dimension @ 0..3)) => along(atoms, query, dimension as usize),
        (query, Dimension::Constant(_)) => Some(i128::from(query.is_positive()).into()),
        (Query::GlobalLinearId, _) => Some(linear(&|d| atoms.global_id(d), &|d| atoms.global_size(d))),
        (Query::LocalLinearId, _) => Some(linear(&|d| atoms.id(Id::Local, d), &|d| atoms.id(Id::GroupSize, d))),
        _ => None,
    }
}

fn along(atoms: &Atoms, query: Query, dimension: usize) -> Option<Poly> {
    use Query::*;
    Some(match query {
        LocalId => atoms.id(Id::Local, dimension),
        GroupId => atoms.id(Id::Group, dimension),
        LocalSize | EnqueuedLocalSize => atoms.id(Id::GroupSize, dimension),
        NumGroups | FullGroups => atoms.id(Id::GroupCount, dimension),
        GlobalId | InvocationId => atoms.global_id(dimension),
        GlobalSize => atoms.global_size(dimension),
        GlobalOffset | RegionOffset | RegionGroupOffset | PartialGroupSize => 0.into(),
        _ => return None,
    })
}
