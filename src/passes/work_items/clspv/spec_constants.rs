//! The module's list of specialisation constants, as `{kind, id}` pairs.

use crate::kernel::grid::GridKernel;
use crate::llvm::{Error, Metadata, Module, Result};
use crate::target::queries::Query;
use crate::target::spir;

const LIST: &str = "clspv.spec_constant_list";
const NEXT_ID: &str = "clspv.next_spec_constant_id";

/// These have their kinds as their ids, and those ids are reserved even when unused.
const GROUP_SIZE_KINDS: [u32; 3] = [0, 1, 2];
const FIRST_FREE_ID: u32 = 3;
/// The length of the array behind a `local` pointer argument.
const LOCAL_ARRAY_KIND: u32 = 3;
/// In the order in which they get their ids, after the local arrays.
const OTHER_KINDS: [(Query, &[u32]); 3] =
    [(Query::GlobalOffset, &[5, 6, 7]), (Query::WorkDim, &[4]), (Query::MaxSubGroupSize, &[8])];

/// Ids stay below 2^31, so that counting on from one cannot overflow.
fn numbers<const COUNT: usize>(node: Metadata) -> Option<[u32; COUNT]> {
    let number = |item: Metadata| u32::try_from(item.as_u64()?).ok().filter(|number| *number < 1 << 31);
    node.as_tuple()?.into_iter().map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn entries<const COUNT: usize>(module: Module, name: &str) -> Result<Vec<[u32; COUNT]>> {
    let entries: Option<_> = module.named_metadata(name).into_iter().map(numbers).collect();
    entries.ok_or_else(|| Error::new(format!("!{name} is malformed: each entry must be a tuple of {COUNT} i32")))
}

pub fn check(module: Module) -> Result<()> {
    entries::<2>(module, LIST)?;
    entries::<1>(module, NEXT_ID)?;
    Ok(())
}

/// Adds the kinds that are not listed yet, and returns whether there were any.
pub fn list(module: Module, is_specialized: impl Fn(Query) -> bool) -> bool {
    let listed = entries::<2>(module, LIST).expect("a checked list");
    let is_new = |kind: &u32| !listed.iter().any(|[known, _]| known == kind);
    let promised = entries::<1>(module, NEXT_ID).expect("a checked id").into_iter().map(|[id]| id);
    let mut next_id = promised.chain(listed.iter().map(|[_, id]| id + 1)).fold(FIRST_FREE_ID, u32::max);

    let mut added = Vec::new();
    if is_specialized(Query::LocalSize) {
        added.extend(GROUP_SIZE_KINDS.into_iter().filter(is_new).map(|kind| (kind, kind)));
    }
    let types = GridKernel::all(module).flat_map(|kernel| kernel.function.param_types());
    let local_arguments = types.filter(|ty| ty.address_space() == Some(spir::TARGET.spaces.local));
    let arrays = vec![LOCAL_ARRAY_KIND; local_arguments.count()];
    let others = OTHER_KINDS.iter().filter(|(query, _)| is_specialized(*query)).flat_map(|(_, kinds)| *kinds);
    for kind in arrays.iter().chain(others).copied().filter(is_new) {
        added.push((kind, next_id));
        next_id += 1;
    }
    if added.is_empty() {
        return false;
    }

    let context = module.context();
    for (kind, id) in added {
        module.append_named_metadata(LIST, context.md_tuple(&[context.md_i32(kind), context.md_i32(id)]));
    }
    module.erase_named_metadata(NEXT_ID);
    module.append_named_metadata(NEXT_ID, context.md_tuple(&[context.md_i32(next_id)]));
    true
}
