//! The operators of reductions and scans, as in `sub_group_reduce_add` and `work_group_scan_inclusive_max`.

use rspirv::spirv::{GroupOperation, Op};

use crate::builtins::Element;
use crate::llvm::{Builder, Context, IntPredicate, Opcode, Type, Value};
use crate::target::vulkan::{Grouping, Operation};

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Add,
    Mul,
    Min,
    Max,
    And,
    Or,
    Xor,
}

/// An operator on one type. It works on *widened* values, of at least 32 bits, since narrower ones need device features.
#[derive(Clone, Copy)]
pub struct Combiner {
    operator: Operator,
    element: Element,
    /// Whether operands and results are truth values.
    is_logical: bool,
}

impl Combiner {
    /// Reads `reduce_add`, `scan_exclusive_logical_or` and the like.
    pub fn parse(name: &str, element: Element) -> Option<(GroupOperation, Combiner)> {
        let kinds = [
            ("reduce_", GroupOperation::Reduce),
            ("scan_inclusive_", GroupOperation::InclusiveScan),
            ("scan_exclusive_", GroupOperation::ExclusiveScan),
            ("clustered_reduce_", GroupOperation::ClusteredReduce),
        ];
        let (kind, name) = kinds.into_iter().find_map(|(prefix, kind)| Some((kind, name.strip_prefix(prefix)?)))?;
        let (name, is_logical) = name.strip_prefix("logical_").map_or((name, false), |name| (name, true));
        let is_integer = matches!(element, Element::Signed(_) | Element::Unsigned(_));
        let operator = match name {
            "and" if is_integer => Operator::And,
            "or" if is_integer => Operator::Or,
            "xor" if is_integer => Operator::Xor,
            _ if is_logical || !(is_integer || matches!(element, Element::Real(_))) => return None,
            "add" => Operator::Add,
            "mul" => Operator::Mul,
            "min" => Operator::Min,
            "max" => Operator::Max,
            _ => return None,
        };
        Some((kind, Combiner { operator, element, is_logical }))
    }

    pub fn ty(self, context: Context) -> Type {
        self.element.ty(context).expect("a number")
    }

    fn wide_type(self, context: Context) -> Type {
        match self.element {
            Element::Real(16) => context.f32(),
            Element::Signed(8 | 16) | Element::Unsigned(8 | 16) => context.i32(),
            _ => self.ty(context),
        }
    }

    pub fn widen(self, builder: &Builder, value: Value) -> Value {
        let ty = self.wide_type(builder.context());
        match self.element {
            _ if self.is_logical => builder.zext_or_trunc(builder.icmp(IntPredicate::NE, value, value.ty().zero()), ty),
            Element::Real(_) => builder.cast(Opcode::FPExt, value, ty),
            Element::Signed(_) => builder.sext_or_trunc(value, ty),
            _ => builder.zext_or_trunc(value, ty),
        }
    }

    pub fn narrow(self, builder: &Builder, mut value: Value) -> Value {
        let ty = self.ty(builder.context());
        if ty.is_float() {
            return builder.cast(Opcode::FPTrunc, value, ty);
        }
        // An exclusive scan starts with the identity of the wide type. This makes it that of the narrow one.
        if self.is_logical || value.ty() != ty && matches!(self.operator, Operator::Min | Operator::Max) {
            value = self.apply(builder, value, self.identity(builder));
        }
        builder.zext_or_trunc(value, ty)
    }

    /// Widened.
    pub fn identity(self, builder: &Builder) -> Value {
        let ty = self.ty(builder.context());
        let identity = match (self.operator, self.element) {
            (Operator::Mul, Element::Real(_)) => ty.const_float(1.0),
            (Operator::Min, Element::Real(_)) => ty.const_float(f64::INFINITY),
            (Operator::Max, Element::Real(_)) => ty.const_float(f64::NEG_INFINITY),
            (Operator::Mul, _) => ty.const_int(1),
            (Operator::Min, Element::Signed(bits)) => ty.const_int((1 << (bits - 1)) - 1),
            (Operator::Max, Element::Signed(bits)) => ty.const_int(1 << (bits - 1)),
            (Operator::Min | Operator::And, _) => ty.all_ones(),
            _ => ty.zero(),
        };
        self.widen(builder, identity)
    }

    /// Combines two widened values.
    pub fn apply(self, builder: &Builder, left: Value, right: Value) -> Value {
        let intrinsic = |name| builder.intrinsic(name, &[left.ty()], &[left, right]);
        let binary = |opcode| builder.binary(opcode, left, right);
        match (self.operator, self.element) {
            (Operator::Add, Element::Real(_)) => binary(Opcode::FAdd),
            (Operator::Mul, Element::Real(_)) => binary(Opcode::FMul),
            (Operator::Min, Element::Real(_)) => intrinsic("llvm.minnum"),
            (Operator::Max, Element::Real(_)) => intrinsic("llvm.maxnum"),
            (Operator::Min, Element::Signed(_)) => intrinsic("llvm.smin"),
            (Operator::Max, Element::Signed(_)) => intrinsic("llvm.smax"),
            (Operator::Add, _) => binary(Opcode::Add),
            (Operator::Mul, _) => binary(Opcode::Mul),
            (Operator::Min, _) => intrinsic("llvm.umin"),
            (Operator::Max, _) => intrinsic("llvm.umax"),
            (Operator::And, _) => binary(Opcode::And),
            (Operator::Or, _) => binary(Opcode::Or),
            (Operator::Xor, _) => binary(Opcode::Xor),
        }
    }

    /// Combines the widened values of a sub-group's active lanes.
    pub fn across_lanes(self, builder: &Builder, grouping: Grouping, value: Value) -> Value {
        let op = match (self.operator, self.element) {
            (Operator::Add, Element::Real(_)) => Op::GroupNonUniformFAdd,
            (Operator::Mul, Element::Real(_)) => Op::GroupNonUniformFMul,
            (Operator::Min, Element::Real(_)) => Op::GroupNonUniformFMin,
            (Operator::Max, Element::Real(_)) => Op::GroupNonUniformFMax,
            (Operator::Min, Element::Signed(_)) => Op::GroupNonUniformSMin,
            (Operator::Max, Element::Signed(_)) => Op::GroupNonUniformSMax,
            (Operator::Add, _) => Op::GroupNonUniformIAdd,
            (Operator::Mul, _) => Op::GroupNonUniformIMul,
            (Operator::Min, _) => Op::GroupNonUniformUMin,
            (Operator::Max, _) => Op::GroupNonUniformUMax,
            (Operator::And, _) => Op::GroupNonUniformBitwiseAnd,
            (Operator::Or, _) => Op::GroupNonUniformBitwiseOr,
            (Operator::Xor, _) => Op::GroupNonUniformBitwiseXor,
        };
        Operation::SubGroup(op, Some(grouping)).emit(builder, value.ty(), &[value])
    }
}
