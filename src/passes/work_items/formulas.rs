//! Every work-item function in terms of the others, written once for all targets.

use std::ops::RangeInclusive;

use super::expression::Expression::{self, Apply, Constant};
use super::expression::{ExpressionBuilder, Operator, Primitive};
use super::specializations::GroupSize;
use crate::llvm::{Builder, IntPredicate, Type, Value};
use crate::target::primitives::{Features, Primitives};
use crate::target::queries::Query::{self, *};
use crate::target::queries::{Dimension, Read};

/// The formulas for code that runs with a given `reqd_work_group_size`, or with any size.
#[derive(Clone, Copy)]
pub struct Formulas<'a> {
    pub target: &'a dyn Primitives,
    pub features: Features,
    pub required: Option<GroupSize>,
}

impl Formulas<'_> {
    /// The primitives that [`Formulas::emit`] would read, with repeats.
    pub fn needs(self, read: Read) -> Vec<Query> {
        let dimensions = match read.dimension {
            Dimension::None => 0..=0,
            Dimension::Constant(dimension) => dimension..=dimension,
            Dimension::Variable(_) => 0..=2,
        };
        dimensions.flat_map(|dimension| self.answer(read.query, dimension).queries()).collect()
    }

    /// Whether knowing the work-group size would give a better value or tighter bounds.
    pub fn depends_on_group_size(self, read: Read) -> bool {
        self.needs(read).iter().any(|query| matches!(query, LocalId | LocalSize | EnqueuedLocalSize | PartialGroupSize))
    }

    /// A variable dimension selects among the constant ones, since registers cannot be indexed.
    pub fn emit(self, builder: &Builder, read: Read, ty: Type) -> Value {
        let mut emitter = ExpressionBuilder::new(builder, self.target);
        let mut along = |dimension| emitter.emit(&self.answer(read.query, dimension), ty);
        match read.dimension {
            Dimension::None => along(0),
            Dimension::Constant(dimension) => along(dimension),
            Dimension::Variable(wanted) => (0..3).fold(along(3), |otherwise, dimension| {
                let value = along(dimension);
                builder.select(builder.icmp(IntPredicate::EQ, wanted, builder.i32(dimension)), value, otherwise)
            }),
        }
    }

    /// OpenCL defines the functions for dimensions beyond the third too: sizes are 1 there, and ids 0.
    fn answer(self, query: Query, dimension: u32) -> Expression {
        if dimension < 3 { self.of(query, dimension as usize) } else { Constant(query.is_positive().into()) }
    }

    fn of(self, query: Query, dimension: usize) -> Expression {
        match (query, self.required.map(|size| u64::from(size[dimension]))) {
            (EnqueuedLocalSize, Some(size)) => Constant(size),
            (LocalSize, Some(size)) if !self.features.non_uniform => Constant(size),
            (LocalId | PartialGroupSize, Some(1)) => Constant(0),
            (GroupId, _) => self.primitive(GroupId, dimension) + self.of(RegionGroupOffset, dimension),
            _ if self.target.supplies(query) => self.primitive(query, dimension),
            _ => self.derive(query, dimension),
        }
    }

    /// A value that the target does not supply.
    fn derive(self, query: Query, dimension: usize) -> Expression {
        let of = |query| self.of(query, dimension);
        let volume = |size| self.of(size, 0) * self.of(size, 1) * self.of(size, 2);
        match query {
            GlobalOffset | RegionGroupOffset | PartialGroupSize => Constant(0),
            WorkDim => Constant(3),
            RegionOffset => of(GlobalOffset),
            GlobalId => of(InvocationId) + of(RegionOffset),
            InvocationId => {
                // Within a region all groups are alike. Otherwise, those before this one are full.
                let stride = of(if self.target.supplies(RegionOffset) { LocalSize } else { EnqueuedLocalSize });
                Apply(Operator::Position, vec![self.primitive(GroupId, dimension), stride, of(LocalId)])
            }
            LocalSize if self.features.non_uniform => {
                Apply(Operator::IfBelow, [GroupId, FullGroups, EnqueuedLocalSize, PartialGroupSize].map(of).into())
            }
            LocalSize => of(EnqueuedLocalSize),
            EnqueuedLocalSize => of(LocalSize),
            NumGroups => of(FullGroups) + of(PartialGroupSize).min(Constant(1)),
            GlobalSize => of(LocalSize) * of(NumGroups),
            GlobalLinearId => self.linear(GlobalSize, |axis| self.of(GlobalId, axis) - self.of(GlobalOffset, axis)),
            LocalLinearId => self.linear(LocalSize, |axis| self.of(LocalId, axis)),
            MaxSubGroupSize => of(SubGroupWidth),
            SubGroupId => of(LocalLinearId) / of(SubGroupWidth),
            NumSubGroups => volume(LocalSize).div_ceil(of(SubGroupWidth)),
            EnqueuedNumSubGroups => volume(EnqueuedLocalSize).div_ceil(of(MaxSubGroupSize)),
            SubGroupSize => of(SubGroupWidth).min(volume(LocalSize) - of(SubGroupId) * of(SubGroupWidth)),
            LocalId | GroupId | FullGroups | SubGroupWidth | SubGroupLocalId => unreachable!("{query:?} is primitive"),
        }
    }

    /// Row-major order, with x fastest.
    fn linear(self, size: Query, id: impl Fn(usize) -> Expression) -> Expression {
        id(0) + self.of(size, 0) * (id(1) + self.of(size, 1) * id(2))
    }

    fn primitive(self, query: Query, dimension: usize) -> Expression {
        Expression::Primitive(Primitive { query, dimension, bounds: self.bounds(query, dimension) })
    }

    fn bounds(self, query: Query, dimension: usize) -> RangeInclusive<u64> {
        let group_size = self.required.map(|size| size[dimension]).or(self.target.max_group_size(dimension));
        let group_size = u64::from(group_size.unwrap_or(u32::MAX));
        let largest = match query {
            LocalId | PartialGroupSize => group_size - 1,
            LocalSize | EnqueuedLocalSize => group_size,
            GroupId => u64::from(u32::MAX) - 1,
            WorkDim => 3,
            _ => u64::MAX,
        };
        query.is_positive().into()..=largest
    }
}
