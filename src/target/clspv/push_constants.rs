//! `@__push_constants`: a struct of just the members that are read, whose `!push_constants` lists the kind of each.

use crate::llvm::{Builder, Context, Error, Global, Linkage, Module, Result, Type, Value};
use crate::target::primitives::LaunchVariable;
use crate::target::queries::Query;

/// clspv's address space for the block.
const PUSH_CONSTANT: u32 = 9;
const NAME: &str = "__push_constants";
const KINDS: &str = "push_constants";

/// Kinds 1 to 6, which is also their order in the struct.
pub const MEMBERS: [Query; 6] = [
    Query::GlobalOffset,
    Query::EnqueuedLocalSize,
    Query::GlobalSize,
    Query::RegionOffset,
    Query::NumGroups,
    Query::RegionGroupOffset,
];

fn kind(query: Query) -> u32 {
    1 + MEMBERS.iter().position(|&member| member == query).expect("a push constant") as u32
}

fn member_type(context: Context) -> Type {
    context.i32().vector(3)
}

fn index_in(block: Global, query: Query) -> Option<usize> {
    let kinds = block.metadata(KINDS)?.as_tuple()?;
    let index = kinds.iter().position(|each| each.as_u64() == Some(kind(query).into()))?;
    (block.value_type().fields().get(index) == Some(&member_type(block.context()))).then_some(index)
}

fn variable(ty: Type) -> LaunchVariable {
    LaunchVariable { name: NAME.to_owned(), ty, address_space: PUSH_CONSTANT, linkage: Linkage::External }
}

/// A block that exists is reused but never extended: its offsets may already be folded into code, or known to a host.
pub fn check(module: Module, members: &[Query]) -> Result<()> {
    let Some(symbol) = module.symbol(NAME).filter(|_| !members.is_empty()) else { return Ok(()) };
    let is_missing = |query: &&Query| symbol.as_global().and_then(|block| index_in(block, **query)).is_none();
    if let Some(&missing) = members.iter().find(is_missing) {
        let message = format!(
            "'{NAME}' clashes with the push-constant block: it has no <3 x i32> member of kind {}; rename it, or link \
             all modules before this pass runs",
            kind(missing)
        );
        return Err(Error::new(message).at(symbol.value()));
    }
    variable(symbol.value_type()).check(module)
}

/// Returns whether the module changed.
pub fn declare(module: Module, members: &[Query]) -> bool {
    if members.is_empty() {
        return false;
    }
    if let Some(block) = module.global(NAME) {
        return variable(block.value_type()).declare(module, block.value_type().zero());
    }
    let context = module.context();
    let ty = context.named_struct("push_constants", &vec![member_type(context); members.len()], false);
    variable(ty).declare(module, ty.zero());
    let kinds: Vec<_> = members.iter().map(|&query| context.md_i32(kind(query))).collect();
    block(module).set_metadata(KINDS, context.md_tuple(&kinds));
    true
}

fn block(module: Module) -> Global {
    module.global(NAME).expect("a declared block")
}

/// The address and type of a declared member.
pub fn member(builder: &Builder, query: Query) -> (Value, Type) {
    let block = block(builder.module());
    let indices = [0, index_in(block, query).expect("a declared member")].map(|index| builder.i32(index as u32));
    (builder.gep_inbounds(block.value_type(), block.value(), &indices), member_type(builder.context()))
}

/// The member that holds a byte of `global`, if that is the block, and the byte's offset within the member.
pub(super) fn member_at(global: Global, offset: u64) -> Option<(Query, u64)> {
    let (layout, ty) = (global.module().data_layout(), global.value_type());
    let holds_it = |query| {
        let start = index_in(global, query).map(|index| layout.field_offset(ty, index))?;
        offset.checked_sub(start).filter(|&within| within < 12).map(|within| (query, within))
    };
    (global.name() == NAME && ty.is_sized()).then(|| MEMBERS.into_iter().find_map(holds_it))?
}
