//! How one pointer is derived from others.

use crate::llvm::{DataLayout, Gep, Opcode, Phi, TypeKind, Value};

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
    fn of_gep(gep: Gep, layout: DataLayout) -> ByteOffset {
        let mut offset = ByteOffset::default();
        // The first index counts whole values of the source type, as if in an array of them.
        let mut outer = gep.source_type().array(0);
        for index in gep.indices() {
            if let TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } = outer.kind() {
                let scale = layout.alloc_size(element);
                match index.as_i64() {
                    Some(count) => offset.constant = offset.constant.wrapping_add(count.wrapping_mul(scale as i64)),
                    None if scale == 0 => {}
                    None => offset.terms.push(Term { index, scale }),
                }
                outer = element;
            } else {
                let field = index.as_u64().expect("a field number") as usize;
                offset.constant = offset.constant.wrapping_add_unsigned(layout.field_offset(outer, field));
                outer = outer.field(field);
            }
        }
        offset
    }

    pub fn add(&mut self, other: &ByteOffset) {
        self.constant = self.constant.wrapping_add(other.constant);
        self.terms.extend(&other.terms);
    }
}

#[derive(Clone, Debug)]
pub enum Step {
    /// A `getelementptr`, instruction or constant.
    Offset { base: Value, offset: ByteOffset },
    /// A `bitcast`, `addrspacecast` or `freeze`.
    Cast(Value),
    /// A choice between two pointers.
    Select { condition: Value, if_true: Value, if_false: Value },
    /// A choice by the path taken. Only this step can close a cycle in reachable code.
    Phi(Phi),
}

impl Step {
    /// Whether `value` is a scalar pointer that some step derives.
    pub(super) fn derives(value: Value) -> bool {
        value.ty().is_pointer()
            && match value.opcode() {
                Some(Opcode::GetElementPtr) => value.as_gep().is_some_and(|gep| !gep.source_type().is_scalable()),
                // A `bitcast` may also start from a vector of one pointer.
                Some(Opcode::BitCast) => value.as_cast().is_some_and(|cast| cast.source().ty().is_pointer()),
                Some(Opcode::AddrSpaceCast | Opcode::Freeze | Opcode::Select | Opcode::Phi) => true,
                _ => false,
            }
    }

    pub(super) fn of(pointer: Value, layout: DataLayout) -> Option<Step> {
        if !Step::derives(pointer) {
            None
        } else if let Some(gep) = pointer.as_gep() {
            Some(Step::Offset { base: gep.base(), offset: ByteOffset::of_gep(gep, layout) })
        } else if let Some(it) = pointer.as_select() {
            Some(Step::Select { condition: it.condition(), if_true: it.if_true(), if_false: it.if_false() })
        } else if let Some(phi) = pointer.as_phi() {
            Some(Step::Phi(phi))
        } else {
            pointer.operands().next().map(Step::Cast)
        }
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
