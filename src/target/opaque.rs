//! Copies of values that no compiler sees through, down to the device's own.
//!
//! A compiler that cannot tell where a value came from cannot merge the arithmetic before it with the arithmetic after
//! it, whatever the fast-math options allow. Each target spells the copy of one register; this file cuts any value into
//! registers.

use super::device::Target;
use crate::llvm::{Attr, AttrIndex, Attributed, Builder, Opcode, Type, TypeKind, Value};

/// The attribute of a call that is such a copy.
const MARK: Attr = Attr::Named("kerf.opaque");

impl Target {
    /// The same bits as `value`. Copies with different tags are not known to equal each other either.
    pub fn opaque_copy(&self, builder: &Builder, value: Value, tag: usize) -> Value {
        if let Some(copy) = (self.copy_register)(builder, value, tag) {
            return copy;
        }
        let (ty, context) = (value.ty(), value.context());
        let copy = |part: Value| self.opaque_copy(builder, part, tag);
        let copy_as_words = |bytes: u64| builder.bitcast(copy(builder.bitcast(value, context.chunk(bytes))), ty);
        let copy_members = |count: usize| {
            let member = |index| copy(builder.extract_value(value, index));
            (0..count).fold(ty.poison(), |whole, index| builder.insert_value(whole, member(index), index))
        };
        match ty.kind() {
            TypeKind::Vector { element, lanes } => match scalar_bits(element) {
                Some(bits @ ..32) if bits * lanes % 32 == 0 => copy_as_words((bits * lanes / 8).into()),
                _ => builder.vector(ty, |lane| copy(builder.extract_element(value, lane))),
            },
            TypeKind::Int { bits } if bits % 32 != 0 => {
                let wide = builder.cast(Opcode::ZExt, value, context.int(bits.next_multiple_of(32)));
                builder.cast(Opcode::Trunc, copy(wide), ty)
            }
            TypeKind::Int { bits } => copy_as_words((bits / 8).into()),
            TypeKind::Float { bits } => builder.bitcast(copy(builder.bitcast(value, context.int(bits))), ty),
            TypeKind::Array { length, .. } => copy_members(length as usize),
            TypeKind::Struct => copy_members(ty.fields().len()),
            _ => value,
        }
    }
}

/// What `value` is a copy of, if it is the opaque copy of one register.
pub fn original_of(value: Value) -> Option<Value> {
    value.as_call().filter(|call| call.has(MARK)).map(|call| call.arg(0))
}

/// Lets [`original_of`] know this call.
pub(super) fn marked(copy: Value) -> Value {
    copy.as_call().expect("a call").add_attribute(AttrIndex::Function, copy.context().string_attribute(MARK, ""));
    copy
}

/// The width of a type that a GPU holds in a register, or in a pair of them.
pub(super) fn register_bits(ty: Type) -> Option<u32> {
    match (ty.lanes(), scalar_bits(ty.scalar())?) {
        (None, bits @ (16 | 32 | 64)) => Some(bits),
        (Some(2), 16) => Some(32),
        _ => None,
    }
}

fn scalar_bits(ty: Type) -> Option<u32> {
    match ty.kind() {
        TypeKind::Int { bits } | TypeKind::Float { bits } => Some(bits),
        _ => None,
    }
}
