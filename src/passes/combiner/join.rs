//! The instructions that join two values of a fold's component, and the values that change nothing when joined.

use crate::analysis::fold::{Column, Operation, Order, Rule};
use crate::kernel::element::Memory;
use crate::llvm::{Builder, FloatPredicate, IntPredicate, Type, Value};

/// One entry of each table in some data. A lone field is a table of one entry.
#[derive(Clone, Copy)]
pub struct TableEntry<'a> {
    pub builder: &'a Builder,
    pub data: Memory,
    /// An `i64`.
    pub index: Value,
}

impl TableEntry<'_> {
    fn field(self, column: Column) -> Memory {
        let (builder, offsets) = (self.builder, column.offsets);
        let mut address = builder.offset(self.data.address, offsets.first);
        if column.is_table() {
            address = builder.gep_inbounds(builder.context().bytes(offsets.stride), address, &[self.index]);
        }
        Memory::at(address, column.bytes, self.data.align_at(offsets.first | offsets.stride))
    }

    pub fn load(self, column: Column) -> Value {
        self.field(column).load(self.builder, column.ty, 0)
    }

    pub fn store(self, column: Column, value: Value) {
        self.field(column).store(self.builder, value, 0);
    }

    /// Applies `amount` to the field, unless `other`'s still holds `untouched`.
    ///
    /// A table whose bounds are unknown may take in members of other types. No element touches those, and float
    /// arithmetic must not either: it would flush a small integer to zero, or quieten one that looks like a NaN.
    pub fn update(self, column: Column, operation: Operation, amount: Value, other: TableEntry, untouched: Value) {
        let (builder, old) = (self.builder, self.load(column));
        let mut new = apply(builder, operation, old, amount);
        if column.is_table() && column.ty.is_float() {
            let bits = |value| builder.bitcast(value, builder.context().int(8 * column.bytes as u32));
            new = builder.select(builder.icmp(IntPredicate::EQ, bits(other.load(column)), bits(untouched)), old, new);
        }
        self.store(column, new);
    }

    /// Takes these columns from `other` if `condition` holds.
    pub fn take_if(self, condition: Value, other: TableEntry, columns: impl IntoIterator<Item = Column>) {
        for column in columns {
            self.store(column, self.builder.select(condition, other.load(column), self.load(column)));
        }
    }
}

/// Runs `body` on the same entry of each of these, for every entry of `column`.
pub fn for_each_entry<const N: usize>(
    builder: &Builder,
    column: Column,
    data: [Memory; N],
    body: impl Fn([TableEntry; N]),
) {
    let at = |index| body(data.map(|data| TableEntry { builder, data, index }));
    if column.is_table() {
        builder.for_range("entry", builder.i64(0), builder.i64(column.offsets.count), at);
    } else {
        at(builder.i64(0));
    }
}

fn apply(builder: &Builder, operation: Operation, own: Value, other: Value) -> Value {
    let intrinsic = |name| builder.intrinsic(name, &[own.ty()], &[own, other]);
    match operation {
        Operation::Add => builder.add(own, other),
        Operation::SaturatingAdd => intrinsic("llvm.uadd.sat"),
        Operation::Multiply => builder.mul(own, other),
        Operation::And | Operation::All => builder.and(own, other),
        Operation::Or | Operation::Any => builder.or(own, other),
        Operation::Xor | Operation::Parity => builder.xor(own, other),
        Operation::Extreme { signed: true, least } => intrinsic(if least { "llvm.smin" } else { "llvm.smax" }),
        Operation::Extreme { signed: false, least } => intrinsic(if least { "llvm.umin" } else { "llvm.umax" }),
        Operation::FloatAdd => builder.fadd(own, other),
        Operation::FloatMultiply => builder.fmul(own, other),
        Operation::FloatExtreme { intrinsic: name, .. } => intrinsic(name),
        Operation::Set(constant) => builder.select(builder.icmp(IntPredicate::EQ, other, constant), constant, own),
    }
}

pub fn identity(builder: &Builder, operation: Operation, ty: Type) -> Value {
    match operation {
        Operation::Add | Operation::SaturatingAdd | Operation::Or | Operation::Xor => ty.zero(),
        Operation::Any | Operation::Parity => ty.zero(),
        Operation::Multiply | Operation::All => ty.const_int(1),
        Operation::And => ty.all_ones(),
        Operation::Extreme { signed, least } => {
            worst(builder, if signed { Order::Signed } else { Order::Unsigned }, least, ty)
        }
        // Adding +0 would turn -0 into +0.
        Operation::FloatAdd => ty.const_float(-0.0),
        Operation::FloatMultiply => ty.const_float(1.0),
        Operation::FloatExtreme { skips_nans: true, .. } => ty.const_float(f64::NAN),
        Operation::FloatExtreme { least, .. } => worst(builder, Order::Float, least, ty),
        Operation::Set(constant) => ty.const_int(constant.is_zero().into()),
    }
}

/// An incumbent that loses to every candidate that could beat any other.
pub fn weakest_key(builder: &Builder, rule: Rule, ty: Type) -> Value {
    if rule.takes_nans { ty.const_float(f64::NAN) } else { worst(builder, rule.order, rule.least, ty) }
}

fn worst(builder: &Builder, order: Order, least_wins: bool, ty: Type) -> Value {
    let greatest = match order {
        Order::Float => return ty.const_float(if least_wins { f64::INFINITY } else { f64::NEG_INFINITY }),
        Order::Signed => builder.lshr(ty.all_ones(), ty.const_int(1)),
        Order::Unsigned => ty.all_ones(),
    };
    if least_wins { greatest } else { builder.not(greatest) }
}

/// Whether the candidate replaces the incumbent.
pub fn wins(builder: &Builder, rule: Rule, candidate: Value, incumbent: Value) -> Value {
    let (low, high) = if rule.least { (candidate, incumbent) } else { (incumbent, candidate) };
    match (rule.order, rule.takes_ties, rule.takes_nans) {
        (Order::Signed, false, _) => builder.icmp(IntPredicate::SLT, low, high),
        (Order::Signed, true, _) => builder.icmp(IntPredicate::SLE, low, high),
        (Order::Unsigned, false, _) => builder.icmp(IntPredicate::ULT, low, high),
        (Order::Unsigned, true, _) => builder.icmp(IntPredicate::ULE, low, high),
        (Order::Float, false, false) => builder.fcmp(FloatPredicate::OLT, low, high),
        (Order::Float, true, false) => builder.fcmp(FloatPredicate::OLE, low, high),
        (Order::Float, false, true) => builder.fcmp(FloatPredicate::ULT, low, high),
        (Order::Float, true, true) => builder.fcmp(FloatPredicate::ULE, low, high),
    }
}
