//! Unsigned arithmetic over a target's primitive values. As data, it can say what it reads before anything is emitted.

use std::collections::HashMap;
use std::ops::{Add, Div, Mul, RangeInclusive, Sub};

use crate::llvm::{Builder, IntPredicate, Opcode, Type, Value};
use crate::target::primitives::Primitives;
use crate::target::queries::Query;

#[derive(Clone, PartialEq, Eq)]
pub enum Expression {
    Constant(u64),
    Primitive(Primitive),
    Apply(Operator, Vec<Expression>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Primitive {
    pub query: Query,
    pub dimension: usize,
    pub bounds: RangeInclusive<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Binary(Opcode),
    Minimum,
    /// `a < b ? c : d`
    IfBelow,
    /// `group * size + local`, which is below the size of the dispatch and so cannot wrap.
    Position,
}

use Expression::{Apply, Constant};

impl Add for Expression {
    type Output = Expression;

    fn add(self, other: Expression) -> Expression {
        match (self, other) {
            (Constant(0), kept) | (kept, Constant(0)) => kept,
            (left, right) => Apply(Operator::Binary(Opcode::Add), vec![left, right]),
        }
    }
}

impl Sub for Expression {
    type Output = Expression;

    fn sub(self, other: Expression) -> Expression {
        if other == Constant(0) { self } else { Apply(Operator::Binary(Opcode::Sub), vec![self, other]) }
    }
}

impl Mul for Expression {
    type Output = Expression;

    fn mul(self, other: Expression) -> Expression {
        match (self, other) {
            (Constant(0), _) | (_, Constant(0)) => Constant(0),
            (Constant(1), kept) | (kept, Constant(1)) => kept,
            (left, right) => Apply(Operator::Binary(Opcode::Mul), vec![left, right]),
        }
    }
}

impl Div for Expression {
    type Output = Expression;

    fn div(self, other: Expression) -> Expression {
        Apply(Operator::Binary(Opcode::UDiv), vec![self, other])
    }
}

impl Expression {
    pub fn min(self, other: Expression) -> Expression {
        if self == Constant(0) { self } else { Apply(Operator::Minimum, vec![self, other]) }
    }

    pub fn div_ceil(self, divisor: Expression) -> Expression {
        (self + divisor.clone() - Constant(1)) / divisor
    }

    /// What it reads, with repeats.
    pub fn queries(&self) -> Vec<Query> {
        match self {
            Constant(_) => Vec::new(),
            Expression::Primitive(primitive) => vec![primitive.query],
            Apply(_, operands) => operands.iter().flat_map(Expression::queries).collect(),
        }
    }
}

/// Emits expressions at one place, reading each primitive once.
pub struct ExpressionBuilder<'a> {
    builder: &'a Builder,
    target: &'a dyn Primitives,
    read: HashMap<Primitive, Value>,
}

impl<'a> ExpressionBuilder<'a> {
    pub fn new(builder: &'a Builder, target: &'a dyn Primitives) -> Self {
        ExpressionBuilder { builder, target, read: HashMap::new() }
    }

    /// Primitives are extended before any arithmetic, so a 64-bit `size_t` does not wrap at 32 bits.
    pub fn emit(&mut self, expression: &Expression, ty: Type) -> Value {
        let value = match expression {
            Constant(value) => ty.const_int(*value),
            Expression::Primitive(primitive) => self.primitive(primitive),
            Apply(operator, operands) => {
                // A position fits the width of the dispatch, so it is computed in that and then extended.
                let grid_bits = self.target.grid_bits();
                let is_narrow = *operator == Operator::Position && Some(grid_bits) < ty.int_bits();
                let operand_type = if is_narrow { ty.context().int(grid_bits) } else { ty };
                let operands: Vec<_> = operands.iter().map(|operand| self.emit(operand, operand_type)).collect();
                self.apply(*operator, &operands)
            }
        };
        self.builder.zext_or_trunc(value, ty)
    }

    fn apply(&self, operator: Operator, operands: &[Value]) -> Value {
        let (builder, left, right) = (self.builder, operands[0], operands[1]);
        match operator {
            Operator::Binary(opcode) => builder.binary(opcode, left, right),
            Operator::Minimum => builder.select(builder.icmp(IntPredicate::ULT, left, right), left, right),
            Operator::IfBelow => builder.select(builder.icmp(IntPredicate::ULT, left, right), operands[2], operands[3]),
            Operator::Position => builder.add_nuw(builder.mul_nuw(left, right), operands[2]),
        }
    }

    fn primitive(&mut self, primitive: &Primitive) -> Value {
        *self.read.entry(primitive.clone()).or_insert_with(|| {
            let value = self.target.read(self.builder, primitive.query, primitive.dimension);
            // On a vector the bounds hold for every lane, but breaking them only poisons lanes that go unused.
            let source = value.as_extract_element().map_or(value, |lane| lane.vector());
            if let Some(inst) = source.as_inst().filter(|inst| inst.is(Opcode::Load) || inst.is(Opcode::Call)) {
                inst.set_bounds(primitive.bounds.clone());
            }
            value
        })
    }
}
