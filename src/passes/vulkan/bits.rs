//! A run of bits held in several integers, from which any other integers can be cut.
//!
//! This is how a value is reinterpreted without a vector `bitcast`: to meet memory of another element type, or to
//! stand for an integer that SPIR-V does not have. From the words `a` and `b`, the 16 bits that start at bit 24 are
//! `(a >> 24 | b << 8) & 0xffff`.

use crate::llvm::{Builder, DataLayout, Type, TypeKind, Value};

#[derive(Clone, Copy)]
struct Part {
    start: u64,
    length: u64,
    /// Its bits above `length` are zero.
    value: Value,
}

/// Little-endian. Bits that no part holds are zero.
#[derive(Clone, Default)]
pub struct Bits(Vec<Part>);

pub fn width(ty: Type) -> u64 {
    match ty.kind() {
        TypeKind::Int { bits } | TypeKind::Float { bits } => bits.into(),
        TypeKind::Vector { element, lanes } => width(element) * u64::from(lanes),
        _ => panic!("{ty} is not a number"),
    }
}

/// Whether [`Bits`] can hold the type: it is made of numbers alone.
pub fn is_plain(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Int { .. } | TypeKind::Float { .. } => true,
        TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => is_plain(element),
        TypeKind::Struct => ty.fields().into_iter().all(is_plain),
        _ => false,
    }
}

/// The types of a vector's or aggregate's members, with the bit at which each starts.
pub fn members(ty: Type, layout: DataLayout) -> Vec<(Type, u64)> {
    match ty.kind() {
        TypeKind::Vector { element, lanes } => (0..lanes.into()).map(|i: u64| (element, i * width(element))).collect(),
        TypeKind::Array { element, length } => {
            (0..length).map(|i| (element, i * 8 * layout.alloc_size(element))).collect()
        }
        _ => ty.fields().into_iter().enumerate().map(|(i, field)| (field, 8 * layout.field_offset(ty, i))).collect(),
    }
}

impl Bits {
    pub fn of(builder: &Builder, value: Value) -> Bits {
        let mut bits = Bits::default();
        bits.push(builder, 0, value);
        bits
    }

    /// Adds a plain value, which must start after all that is there.
    pub fn push(&mut self, builder: &Builder, start: u64, value: Value) {
        let ty = value.ty();
        if ty.is_int() || ty.is_float() {
            return self.push_low(start, width(ty), builder.bitcast(value, ty.context().int(width(ty) as u32)));
        }
        for (index, (_, offset)) in members(ty, builder.module().data_layout()).into_iter().enumerate() {
            let member = if ty.is_vector() {
                builder.extract_element(value, builder.i32(index as u32))
            } else {
                builder.extract_value(value, index)
            };
            self.push(builder, start + offset, member);
        }
    }

    /// Adds the low `length` bits of an integer whose other bits are zero.
    pub fn push_low(&mut self, start: u64, length: u64, value: Value) {
        self.0.push(Part { start, length, value });
    }

    /// The plain value that starts at this bit.
    pub fn read(&self, builder: &Builder, start: u64, ty: Type) -> Value {
        if ty.is_int() || ty.is_float() {
            return builder.bitcast(self.cut(builder, start, width(ty), ty.context().int(width(ty) as u32)), ty);
        }
        let mut whole = ty.poison();
        for (index, (member, offset)) in members(ty, builder.module().data_layout()).into_iter().enumerate() {
            let member = self.read(builder, start + offset, member);
            whole = if ty.is_vector() {
                builder.insert_element(whole, member, builder.i32(index as u32))
            } else {
                builder.insert_value(whole, member, index)
            };
        }
        whole
    }

    /// `length` bits from `start` on, zero-extended to the integer `ty`.
    pub fn cut(&self, builder: &Builder, start: u64, length: u64, ty: Type) -> Value {
        let end = start + length;
        let first = self.0.partition_point(|part| part.start + part.length <= start);
        let parts = &self.0[first..self.0.partition_point(|part| part.start < end).max(first)];
        let placed = parts.iter().map(|part| {
            // One poison lane, such as the fourth of a three-vector, must not spoil its neighbours.
            let mut value = if parts.len() > 1 { builder.freeze(part.value) } else { part.value };
            if part.start < start {
                value = builder.lshr(value, value.ty().const_int(start - part.start));
            }
            value = builder.zext_or_trunc(value, ty);
            if part.start > start { builder.shl(value, ty.const_int(part.start - start)) } else { value }
        });
        let joined = placed.reduce(|low, high| builder.or(low, high)).unwrap_or(ty.zero());
        let has_excess = parts.last().is_some_and(|last| last.start + last.length > end);
        if has_excess { low_bits(builder, joined, length) } else { joined }
    }
}

/// Clears all but the low `count` bits.
pub fn low_bits(builder: &Builder, value: Value, count: u64) -> Value {
    let ty = value.ty();
    if count >= width(ty) {
        value
    } else {
        builder.and(value, builder.lshr(ty.all_ones(), ty.const_int(width(ty) - count)))
    }
}
