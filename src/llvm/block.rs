//! Basic blocks.

use super::sys::core::*;
use super::sys::prelude::LLVMBasicBlockRef;
use super::text::{non_null, walk};
use super::{Function, Inst, Phi, Value};

#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(pub(super) LLVMBasicBlockRef);

impl Block {
    pub fn value(self) -> Value {
        Value(unsafe { LLVMBasicBlockAsValue(self.0) })
    }

    pub fn function(self) -> Function {
        Function::from_raw(unsafe { LLVMGetBasicBlockParent(self.0) })
    }

    /// The current instruction may be erased.
    pub fn instructions(self) -> impl Iterator<Item = Inst> {
        walk(unsafe { LLVMGetFirstInstruction(self.0) }, LLVMGetNextInstruction).map(Inst::from_raw)
    }

    pub fn phis(self) -> impl Iterator<Item = Phi> {
        self.instructions().map_while(|inst| inst.as_phi())
    }

    pub fn first_non_phi(self) -> Option<Inst> {
        self.instructions().find(|inst| inst.as_phi().is_none())
    }

    pub fn terminator(self) -> Option<Inst> {
        non_null(unsafe { LLVMGetBasicBlockTerminator(self.0) }).map(Inst::from_raw)
    }

    /// One per edge. For a conditional branch, the true side comes first.
    pub fn successors(self) -> impl DoubleEndedIterator<Item = Block> {
        let last = unsafe { LLVMGetBasicBlockTerminator(self.0) };
        let count = non_null(last).map_or(0, |last| unsafe { LLVMGetNumSuccessors(last) });
        (0..count).map(move |index| Block(unsafe { LLVMGetSuccessor(last, index) }))
    }

    /// One per edge.
    pub fn predecessors(self) -> impl Iterator<Item = Block> {
        self.value().users().filter_map(Value::as_inst).map(Inst::block)
    }

    pub fn move_after(self, other: Block) {
        unsafe { LLVMMoveBasicBlockAfter(self.0, other.0) }
    }
}
