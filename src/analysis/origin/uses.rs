//! What an instruction does with a pointer that it is given.

use super::step::Step;
use crate::llvm::{Call, Inst, Opcode, Type, Use, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
    /// `atomicrmw` or `cmpxchg`.
    Update,
}

/// How much memory an access covers.
#[derive(Clone, Copy, Debug)]
pub enum Extent {
    /// The store size of this type.
    Typed(Type),
    /// The length operand of `memcpy`, `memmove` or `memset`.
    Bytes(Value),
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub inst: Inst,
    /// Which operand is the address.
    pub operand: usize,
    pub address: Value,
    pub kind: AccessKind,
    pub extent: Extent,
}

/// How a pointer gets out of sight.
#[derive(Clone, Copy, Debug)]
pub enum Escape {
    /// It is the value that a store or an atomic writes.
    Stored,
    /// It is an argument of this call, at the operand's index.
    Passed(Call),
    Returned,
    /// It becomes an integer, or part of a vector or aggregate, or is used in some other way.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub enum Role {
    /// The source of a [`Step`].
    Derive,
    /// Compared, called, or named by a marker such as `llvm.lifetime.start`.
    Inspect,
    Access(Access),
    Escape(Escape),
}

const MARKERS: &[&str] =
    &["llvm.lifetime", "llvm.invariant.start", "llvm.invariant.end", "llvm.assume", "llvm.objectsize", "llvm.prefetch"];

impl Role {
    /// One for each operand that is a scalar pointer.
    pub fn of_operands(inst: Inst) -> impl Iterator<Item = (Use, Role)> {
        let pointers = (0..inst.operand_count()).filter(move |&operand| inst.operand(operand).ty().is_pointer());
        pointers.map(move |operand| (Use { user: inst.value(), operand }, Role::of(inst, operand)))
    }

    pub fn of(inst: Inst, operand: usize) -> Role {
        if let Some(call) = inst.as_call() {
            return Role::in_call(call, operand);
        }
        if let Some((address, ty)) = inst.access() {
            let kind = match inst.op() {
                _ if inst.address_operand() != Some(operand) => return Role::Escape(Escape::Stored),
                Opcode::Load => AccessKind::Read,
                Opcode::Store => AccessKind::Write,
                _ => AccessKind::Update,
            };
            return Role::Access(Access { inst, operand, address, kind, extent: Extent::Typed(ty) });
        }
        match inst.op() {
            _ if Step::derives(inst.value()) => Role::Derive,
            Opcode::ICmp => Role::Inspect,
            Opcode::Return => Role::Escape(Escape::Returned),
            _ => Role::Escape(Escape::Other),
        }
    }

    fn in_call(call: Call, operand: usize) -> Role {
        if operand + 1 == call.operand_count() || MARKERS.iter().any(|marker| call.is_intrinsic(marker)) {
            Role::Inspect
        } else if operand >= call.args().len() {
            Role::Escape(Escape::Other)
        } else if let Some(transfer) = call.as_mem_intrinsic() {
            let kind = if operand == 0 { AccessKind::Write } else { AccessKind::Read };
            let extent = Extent::Bytes(transfer.length());
            Role::Access(Access { inst: call.inst(), operand, address: call.arg(operand), kind, extent })
        } else {
            Role::Escape(Escape::Passed(call))
        }
    }
}
