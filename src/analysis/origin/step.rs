//! How one pointer is derived from others.

use crate::llvm::{DataLayout, Opcode, Phi, TypeKind, Value};

/// `index * scale` bytes. As in a GEP, the index is first sign-extended or truncated to the pointer's index width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    pub index: Value,
    pub scale: u64,
}

/// A constant plus scaled terms, wrapping at the pointer's index width.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ByteOffset {
    pub constant: i64,
    pub terms: Vec<Term>,
}

impl ByteOffset {
    fn of_gep(gep: Value, layout: DataLayout) -> ByteOffset {
        let mut offset = ByteOffset::default();
        let mut outer = gep.gep_source_type().expect("a GEP").array(0);
        for index in gep.operands().skip(1) {
            if let TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } = outer.kind() {
                offset.add_scaled(index, layout.alloc_size(element));
                outer = element;
            } else {
                let field = index.as_u64().expect("a field number") as usize;
                offset.constant = offset.constant.wrapping_add_unsigned(layout.field_offset(outer, field));
                outer = outer.field(field);
            }
        }
        offset
    }

    fn add_scaled(&mut self, index: Value, scale: u64) {
        match index.as_i64() {
            Some(count) => self.constant = self.constant.wrapping_add(count.wrapping_mul(scale as i64)),
            None if scale == 0 => {}
            None => self.terms.push(Term { index, scale }),
        }
    }

    pub fn add(&mut self, other: &ByteOffset) {
        self.constant = self.constant.wrapping_add(other.constant);
        self.terms.extend(&other.terms);
    }
}

#[derive(Clone, Debug)]
pub enum Step {
    /// A `getelementptr`, instruction or constant.
    Offset {
        base: Value,
        offset: ByteOffset,
    },
    /// A `bitcast`, `addrspacecast` or `freeze`.
    Cast(Value),
    Select {
        condition: Value,
        if_true: Value,
        if_false: Value,
    },
    Phi(Phi),
}

impl Step {
    /// Whether `value` is a scalar pointer that some step derives.
    pub(super) fn derives(value: Value) -> bool {
        use Opcode::*;
        value.ty().is_pointer()
            && match value.opcode() {
                Some(GetElementPtr) => value.gep_source_type().is_some_and(|ty| !ty.is_scalable()),
                Some(BitCast | AddrSpaceCast | Freeze) => value.operand(0).ty().is_pointer(),
                Some(Select | Phi) => true,
                _ => false,
            }
    }

    pub(super) fn of(pointer: Value, layout: DataLayout) -> Option<Step> {
        let operand = |index| pointer.operand(index);
        Some(match pointer.opcode().filter(|_| Step::derives(pointer))? {
            Opcode::GetElementPtr => Step::Offset { base: operand(0), offset: ByteOffset::of_gep(pointer, layout) },
            Opcode::Select => Step::Select { condition: operand(0), if_true: operand(1), if_false: operand(2) },
            Opcode::Phi => Step::Phi(pointer.as_phi()?),
            _ => Step::Cast(operand(0)),
        })
    }

    /// The pointers that it starts from.
    pub fn sources(&self) -> Vec<Value> {
        match *self {
            Step::Offset { base: source, .. } | Step::Cast(source) => vec![source],
            Step::Select { if_true, if_false, .. } => vec![if_true, if_false],
            Step::Phi(phi) => phi.operands().collect(),
        }
    }
}
