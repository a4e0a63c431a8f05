//! What a work-item can ask about its place, and recognition of the calls and loads that stand for them.

use crate::llvm::{Function, Type, Value};

/// Something that a work-item can ask about its place in the launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Query {
    LocalId,
    GroupId,
    GlobalId,
    LocalSize,
    EnqueuedLocalSize,
    NumGroups,
    GlobalSize,
    GlobalOffset,
    WorkDim,
    GlobalLinearId,
    LocalLinearId,
    MaxSubGroupSize,
    EnqueuedNumSubGroups,
    SubGroupSize,
    NumSubGroups,
    SubGroupId,
    SubGroupLocalId,

    // OpenCL has no function for the rest, but some targets have the value.
    /// The global id within one dispatch, with no offset.
    InvocationId,
    /// The global id of the dispatch's first work-item, global offset included, when a host cuts a range into regions.
    RegionOffset,
    /// The id of the dispatch's first work-group, when a host cuts a range into regions.
    RegionGroupOffset,
    /// How many work-groups have the enqueued size. In a uniform range that is all of them.
    FullGroups,
    /// The size of the one smaller work-group that follows those, or 0.
    PartialGroupSize,
    /// The lanes of a warp or wavefront, whether or not the work-group fills them.
    SubGroupWidth,
}

/// The C type of a builtin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// `size_t f(uint dimension)`
    PerDimension,
    /// `size_t f(void)`
    Size,
    /// `uint f(void)`
    Count,
}

/// One of OpenCL C's work-item functions.
pub struct WorkItemFunction {
    pub query: Query,
    pub name: &'static str,
    pub shape: Shape,
}

pub const WORK_ITEM_FUNCTIONS: &[WorkItemFunction] = {
    use {Query::*, Shape::*};
    const fn row(query: Query, name: &'static str, shape: Shape) -> WorkItemFunction {
        WorkItemFunction { query, name, shape }
    }
    &[
        row(LocalId, "get_local_id", PerDimension),
        row(GroupId, "get_group_id", PerDimension),
        row(GlobalId, "get_global_id", PerDimension),
        row(LocalSize, "get_local_size", PerDimension),
        row(EnqueuedLocalSize, "get_enqueued_local_size", PerDimension),
        row(NumGroups, "get_num_groups", PerDimension),
        row(GlobalSize, "get_global_size", PerDimension),
        row(GlobalOffset, "get_global_offset", PerDimension),
        row(WorkDim, "get_work_dim", Count),
        row(GlobalLinearId, "get_global_linear_id", Size),
        row(LocalLinearId, "get_local_linear_id", Size),
        row(MaxSubGroupSize, "get_max_sub_group_size", Count),
        row(EnqueuedNumSubGroups, "get_enqueued_num_sub_groups", Count),
        row(SubGroupSize, "get_sub_group_size", Count),
        row(NumSubGroups, "get_num_sub_groups", Count),
        row(SubGroupId, "get_sub_group_id", Count),
        row(SubGroupLocalId, "get_sub_group_local_id", Count),
    ]
};

impl Query {
    pub fn builtin(self) -> Option<&'static WorkItemFunction> {
        WORK_ITEM_FUNCTIONS.iter().find(|builtin| builtin.query == self)
    }

    /// Whether it is a size or a count that is never 0, and so is 1 in a dimension that does not exist.
    pub fn is_positive(self) -> bool {
        use Query::*;
        matches!(self, LocalSize | EnqueuedLocalSize | NumGroups | GlobalSize | WorkDim | MaxSubGroupSize)
            || matches!(self, EnqueuedNumSubGroups | SubGroupSize | NumSubGroups | SubGroupWidth)
    }
}

impl WorkItemFunction {
    /// The mangled name.
    pub fn symbol(&self) -> String {
        let parameters = if self.shape == Shape::PerDimension { 'j' } else { 'v' };
        format!("_Z{}{}{parameters}", self.name.len(), self.name)
    }

    /// The builtin whose symbol this function has, whatever its type and whether or not it has a body.
    pub fn named_by(function: Function) -> Option<&'static WorkItemFunction> {
        let symbol = function.name();
        WORK_ITEM_FUNCTIONS.iter().find(|builtin| symbol.contains(builtin.name) && symbol == builtin.symbol())
    }

    pub fn signature(&self, size_t: Type) -> Type {
        let uint = size_t.context().i32();
        match self.shape {
            Shape::PerDimension => size_t.function(&[uint]),
            Shape::Size => size_t.function(&[]),
            Shape::Count => uint.function(&[]),
        }
    }
}

/// Whether a function with an OpenCL builtin's symbol is that builtin, and not the user's replacement for it.
///
/// A `static` function is mangled differently, so an internal one can only have come from a library that clang linked.
pub fn is_standard(function: Function) -> bool {
    !function.is_defined() || function.is_local()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    /// The query takes none.
    None,
    /// 3 and above are allowed: the answer is then 1 if [`Query::is_positive`], and otherwise 0.
    Constant(u32),
    Variable(Value),
}

/// An instruction that gives "this query in this dimension", as an unsigned integer of 16, 32 or 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Read {
    pub query: Query,
    pub dimension: Dimension,
}

impl Read {
    pub(super) fn along(query: Query, dimension: usize) -> Read {
        Read { query, dimension: Dimension::Constant(dimension as u32) }
    }

    pub(super) fn scalar(query: Query) -> Read {
        Read { query, dimension: Dimension::None }
    }
}

/// A call of one of OpenCL's own functions.
pub(super) fn recognize_call(value: Value) -> Option<Read> {
    let call = value.as_call()?;
    let callee = call.callee().filter(|&callee| is_standard(callee))?;
    let builtin = WorkItemFunction::named_by(callee)?;
    let widths = [value.context().i32(), value.context().i64()];
    widths.into_iter().find(|&size_t| builtin.signature(size_t) == callee.value_type())?;
    let dimension = call.args().first().map_or(Dimension::None, |&argument| {
        argument.as_u64().map_or(Dimension::Variable(argument), |constant| Dimension::Constant(constant as u32))
    });
    Some(Read { query: builtin.query, dimension })
}

/// The suffixes of intrinsics that come one to a dimension.
pub const AXES: [&str; 3] = ["x", "y", "z"];

/// Looks up a call of `PREFIX NAME.x` and its kin in a table of names.
pub(super) fn axis_intrinsic(value: Value, prefix: &str, names: &[(Query, &str)]) -> Option<Read> {
    let callee = value.as_call()?.callee()?.name();
    let (name, axis) = callee.strip_prefix(prefix)?.rsplit_once('.')?;
    let &(query, _) = names.iter().find(|(_, known)| *known == name)?;
    Some(Read::along(query, AXES.iter().position(|known| *known == axis)?))
}

/// Of a load: the variable or call that it reads from, and the constant offset.
///
/// A launch value is never more than a few GEPs away. Following longer chains for every load would be quadratic.
pub(super) fn loaded_place(value: Value) -> Option<(Value, u64)> {
    const MOST_LINKS: usize = 16;
    let load = value.as_load()?;
    let links = std::iter::successors(load.address().as_gep(), |gep| gep.base().as_gep());
    if links.take(MOST_LINKS).count() == MOST_LINKS {
        return None;
    }
    let (base, offset) = load.address().strip_constant_offset(load.function().module().data_layout());
    Some((base, offset.try_into().ok()?))
}
