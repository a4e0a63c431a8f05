//! `cl_khr_extended_bit_ops`. Vulkan's own instructions take only 32 bits, so these are shifts and masks.

use super::body::Body;
use crate::builtins::Builtin;
use crate::llvm::{Builder, Function, IntPredicate, Type, Value};
use crate::passes::vulkan::bits;

pub enum BitField {
    /// `(base, insert, offset, count)`
    Insert,
    /// `(base, offset, count)`
    Extract {
        is_signed: bool,
    },
    Reverse,
}

impl BitField {
    pub fn named(builtin: &Builtin) -> Option<BitField> {
        Some(match builtin.name.as_str() {
            "bitfield_insert" => BitField::Insert,
            "bitfield_extract_signed" => BitField::Extract { is_signed: true },
            "bitfield_extract_unsigned" => BitField::Extract { is_signed: false },
            "bit_reverse" => BitField::Reverse,
            _ => return None,
        })
    }

    /// A field may be empty, and may then start at the very end, where a shift is undefined.
    fn of_lane(&self, builder: &Builder, data: &[Value], place: &[Value]) -> Value {
        let (base, ty) = (data[0], data[0].ty());
        let &[offset, count] = place else { return builder.intrinsic("llvm.bitreverse", &[ty], data) };
        let [offset, count] = [offset, count].map(|number| builder.zext_or_trunc(number, ty));
        let is_empty = builder.icmp(IntPredicate::EQ, count, ty.zero());
        let other_bits = builder.sub(ty.const_int(bits::width(ty)), count);
        let BitField::Extract { is_signed } = *self else {
            let field = builder.shl(builder.lshr(ty.all_ones(), other_bits), offset);
            let changes = builder.and(builder.xor(base, builder.shl(data[1], offset)), field);
            return builder.select(is_empty, base, builder.xor(base, changes));
        };
        let at_top = builder.shl(base, builder.sub(other_bits, offset));
        let field = if is_signed { builder.ashr(at_top, other_bits) } else { builder.lshr(at_top, other_bits) };
        builder.select(is_empty, ty.zero(), field)
    }
}

impl Body for BitField {
    fn signature(&self, declared: Function) -> Option<Type> {
        let (data, int) = (declared.return_type(), declared.context().i32());
        let params = match self {
            BitField::Insert => vec![data, data, int, int],
            BitField::Extract { .. } => vec![data, int, int],
            BitField::Reverse => vec![data],
        };
        data.scalar().is_int().then(|| data.function(&params))
    }

    fn build(&self, builder: &Builder, args: &[Value]) -> Value {
        let (data, place) = args.split_at(if matches!(self, BitField::Insert) { 2 } else { 1 });
        if !data[0].ty().is_vector() {
            return self.of_lane(builder, data, place);
        }
        builder.vector(data[0].ty(), |lane| {
            let data: Vec<_> = data.iter().map(|&vector| builder.extract_element(vector, lane)).collect();
            self.of_lane(builder, &data, place)
        })
    }
}
