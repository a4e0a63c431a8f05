//! Compiles a launch condition or a formula, for one work-item of the running launch.
//!
//! A condition's integers have no bounds. So each expression is computed in a type that its largest value fits.

use std::collections::HashMap;

use crate::kernel::launch_condition::{Expression, LaunchCondition};
use crate::llvm::{Builder, IntPredicate, Opcode, Type, Value};
use crate::target::Target;
use crate::target::queries::Query;

/// The work-item whose ids are all 0, or all as large as they get. A grid-stride loop is in its first iteration.
#[derive(Clone, Copy)]
pub enum Corner {
    First,
    Last,
}

pub struct Launch<'a> {
    pub builder: &'a Builder,
    pub target: &'static Target,
    /// By the plan's names.
    pub arguments: HashMap<&'a str, Value>,
    /// Conditions are about the stages' range, which has this many times the work-groups in dimension 0.
    pub coarsening: u32,
}

impl Launch<'_> {
    /// `None` for a condition that cannot be computed.
    pub fn holds(&self, condition: &LaunchCondition, corner: Corner) -> Option<Value> {
        let builder = self.builder;
        let bounds = condition.least.unwrap_or(0).unsigned_abs().max(condition.most.unsigned_abs());
        let largest = self.magnitude(&condition.expression)?.max(bounds);
        let bits = [64, 128].into_iter().find(|bits| largest < 1 << (bits - 1))?;
        let ty = builder.context().int(bits);
        let value = self.value(&condition.expression, corner, ty);
        let above = condition.least.map(|least| builder.icmp(IntPredicate::SGE, value, self.constant(least, ty)));
        Some(builder.all(above.into_iter().chain([builder.icmp(
            IntPredicate::SLE,
            value,
            self.constant(condition.most, ty),
        )])))
    }

    /// A bound on the absolute value of the expression, and of each step towards it.
    fn magnitude(&self, expression: &Expression) -> Option<u128> {
        match expression {
            Expression::Argument(name) => 1u128.checked_shl(self.arguments.get(name.as_str())?.ty().int_bits()? - 1),
            // No CUDA or HIP device has over 1,024 work-items in a group.
            Expression::Launch(Query::LocalId | Query::LocalSize, _) => Some(1 << 10),
            Expression::Launch(Query::GroupId | Query::NumGroups, _) => Some(u128::from(self.coarsening) << 32),
            Expression::Launch(Query::GlobalId | Query::GlobalSize, 0) => Some(u128::from(self.coarsening) << 42),
            // NVIDIA has under 2^16 groups in these dimensions, and AMD under 2^32 work-items.
            Expression::Launch(Query::GlobalId | Query::GlobalSize, _) => Some(1 << 32),
            Expression::Iteration => Some(1),
            Expression::Sum(terms) => terms.iter().try_fold(1u128, |sum, (coefficient, factors)| {
                let times = |product: u128, factor| product.checked_mul(self.magnitude(factor)?);
                sum.checked_add(factors.iter().try_fold(coefficient.unsigned_abs().max(1), times)?)
            }),
            Expression::Wrap { bits, value, .. } => Some(self.magnitude(value)?.max(1u128.checked_shl(*bits)?)),
            Expression::Quotient(a, b) | Expression::Remainder(a, b) => {
                self.magnitude(a)?.checked_add(self.magnitude(b)?)
            }
            Expression::Minimum(a, b) => Some(self.magnitude(a)?.max(self.magnitude(b)?)),
            Expression::Launch(..) | Expression::Unknown => None,
        }
    }

    fn constant(&self, value: i128, ty: Type) -> Value {
        let wide = ty.context().int(128);
        let high = self.builder.shl(wide.const_int((value >> 64) as u64), wide.const_int(64));
        self.builder.zext_or_trunc(self.builder.or(high, wide.const_int(value as u64)), ty)
    }

    /// Modulo the range of `ty`.
    pub fn value(&self, expression: &Expression, corner: Corner, ty: Type) -> Value {
        let (builder, value) = (self.builder, |part: &Expression| self.value(part, corner, ty));
        match expression {
            Expression::Argument(name) => builder.sext_or_trunc(self.arguments[name.as_str()], ty),
            Expression::Launch(query, axis) => self.query(*query, *axis, corner, ty),
            Expression::Iteration => ty.zero(),
            Expression::Sum(terms) => terms.iter().fold(ty.zero(), |sum, (coefficient, factors)| {
                let times = |product, factor| builder.mul(product, value(factor));
                builder.add(sum, factors.iter().fold(self.constant(*coefficient, ty), times))
            }),
            Expression::Wrap { is_signed, bits, value: whole } => {
                let low = builder.zext_or_trunc(value(whole), ty.context().int(*bits));
                if *is_signed { builder.sext_or_trunc(low, ty) } else { builder.zext_or_trunc(low, ty) }
            }
            Expression::Quotient(a, b) => self.divide(value(a), value(b)).0,
            Expression::Remainder(a, b) => self.divide(value(a), value(b)).1,
            Expression::Minimum(a, b) => builder.intrinsic("llvm.smin", &[ty], &[value(a), value(b)]),
            Expression::Unknown => unreachable!("it has no magnitude"),
        }
    }

    fn query(&self, query: Query, axis: usize, corner: Corner, ty: Type) -> Value {
        let (builder, part) = (self.builder, |query| self.query(query, axis, corner, ty));
        let id_below = |size| match corner {
            Corner::First => ty.zero(),
            Corner::Last => builder.sub(part(size), ty.const_int(1)),
        };
        match query {
            Query::LocalSize => builder.zext_or_trunc(self.target.local_size(builder, axis), ty),
            Query::NumGroups => {
                let factor = ty.const_int(if axis == 0 { self.coarsening.into() } else { 1 });
                builder.mul(builder.zext_or_trunc(self.target.group_count(builder, axis), ty), factor)
            }
            Query::GlobalSize => builder.mul(part(Query::LocalSize), part(Query::NumGroups)),
            Query::LocalId => id_below(Query::LocalSize),
            Query::GroupId => id_below(Query::NumGroups),
            Query::GlobalId => id_below(Query::GlobalSize),
            _ => unreachable!("it has no magnitude"),
        }
    }

    /// The Euclidean quotient and remainder. Both are 0 if the divisor is.
    fn divide(&self, dividend: Value, divisor: Value) -> (Value, Value) {
        let (builder, ty) = (self.builder, dividend.ty());
        let is_zero = builder.icmp(IntPredicate::EQ, divisor, ty.zero());
        let (dividend, divisor) =
            (builder.select(is_zero, ty.zero(), dividend), builder.select(is_zero, ty.const_int(1), divisor));
        let size = builder.intrinsic("llvm.abs", &[ty], &[divisor, ty.context().i1().zero()]);
        let truncated = builder.binary(Opcode::SRem, dividend, divisor);
        let is_negative = builder.icmp(IntPredicate::SLT, truncated, ty.zero());
        let remainder = builder.select(is_negative, builder.add(truncated, size), truncated);
        (builder.binary(Opcode::SDiv, builder.sub(dividend, remainder), divisor), remainder)
    }
}
