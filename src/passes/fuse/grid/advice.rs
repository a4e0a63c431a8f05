//! Looks for one clause that would complete a proof, by trying the likely ones.

use indexmap::IndexSet;

use super::stages::Stages;
use crate::analysis::footprint::algebra::{Condition, Id, Poly};

/// Each try repeats the proof, so there are few, and none for a large plan.
const MAX_TRIES: usize = 48;
const MAX_ACCESSES: usize = 256;

/// The most natural come first.
pub fn candidates(stages: &Stages) -> Vec<String> {
    let is_shared = |object| stages.written.contains(&object);
    let sites: Vec<_> = stages.sites().filter(|&site| is_shared(stages.touch(site).object)).collect();
    if sites.len() > MAX_ACCESSES {
        return Vec::new();
    }
    let offsets: IndexSet<_> = sites.iter().filter_map(|&site| Some(&stages.span(site)?.offset)).collect();
    let guards = sites.iter().flat_map(|&site| stages.footprints[site.stage].guards_of(stages.touch(site).inst));
    let in_offsets = names(stages, offsets.iter().copied());
    let in_guards = names(stages, guards.flat_map(Condition::polys));
    let dimensions = || (0..3).filter(|&dimension| stages.facts.dimensions[dimension]);

    let mut clauses: IndexSet<_> = offsets.iter().filter_map(|offset| block(stages, offset)).collect();
    let at_most = |lessers: &IndexSet<&str>, greaters: &IndexSet<&str>| {
        let pairs = greaters.iter().flat_map(|greater| lessers.iter().map(move |lesser| (lesser, greater)));
        Vec::from_iter(pairs.filter(|(a, b)| a != b).map(|(lesser, greater)| format!("assume {lesser} <= {greater}")))
    };
    clauses.extend(in_offsets.iter().flat_map(|name| [0, 1].map(|least| format!("assume {least} <= {name}"))));
    clauses.extend(at_most(&in_guards, &in_offsets));
    clauses.extend(at_most(&in_guards, &in_guards));
    for name in in_offsets.union(&in_guards) {
        clauses.extend(dimensions().map(|dimension| format!("assume global_size({dimension}) <= {name}")));
    }
    if stages.footprints.iter().any(|footprint| !footprint.main_loops.is_empty()) {
        clauses.extend(in_guards.iter().map(|name| format!("assume {name} <= global_size(0)")));
    }
    clauses.extend(dimensions().skip(1).map(|dimension| format!("assume local_size({dimension}) == 1")));
    clauses.into_iter().take(MAX_TRIES).collect()
}

fn names<'a>(stages: &'a Stages, polys: impl Iterator<Item = &'a Poly>) -> IndexSet<&'a str> {
    let names = polys.flat_map(|poly| stages.atoms.arguments_in(poly)).map(|index| &stages.binding.names[index]);
    names.filter(|name| name.slot.count_bits().is_some()).map(|name| name.text.as_str()).collect()
}

/// `256 * group_id(0) + local_id(0)` was written for groups of 256.
fn block(stages: &Stages, offset: &Poly) -> Option<String> {
    let size = |dimension| {
        let [group, local] = [Id::Group, Id::Local].map(|id| offset.divide(&stages.atoms.id(id, dimension)).0);
        if local.is_zero() {
            return Some(1);
        }
        let (size, rest) = group.divide(&local);
        size.as_constant().filter(|&size| size > 0 && rest.is_zero())
    };
    let used = stages.facts.dimensions.iter().rposition(|&is_used| is_used)?;
    let sizes = (0..=used).map(|dimension| Some(size(dimension)?.to_string())).collect::<Option<Vec<_>>>()?;
    sizes.iter().any(|size| size != "1").then(|| format!("block {}", sizes.join(", ")))
}
