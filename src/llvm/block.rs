//! Basic blocks.

use super::sys::core::*;
use super::sys::prelude::LLVMBasicBlockRef;
use super::{Function, Inst, Phi, Value};

#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(pub(super) LLVMBasicBlockRef);

impl Block {
    pub fn value(self) -> Value {
        Value(unsafe { LLVMBasicBlockAsValue(self.0) })
    }

    pub fn function(self) -> Function {
        Function::of(self.inkwell().get_parent().expect("a block in a function"))
    }

    /// The current instruction may be erased.
    pub fn instructions(self) -> impl Iterator<Item = Inst> {
        self.inkwell().get_instructions().map(Inst::of)
    }

    pub fn phis(self) -> impl Iterator<Item = Phi> {
        self.instructions().map_while(|inst| inst.as_phi())
    }

    pub fn first_non_phi(self) -> Option<Inst> {
        self.instructions().find(|inst| inst.as_phi().is_none())
    }

    pub fn terminator(self) -> Option<Inst> {
        self.inkwell().get_terminator().map(Inst::of)
    }

    /// One per edge. For a conditional branch, the true side comes first.
    pub fn successors(self) -> impl DoubleEndedIterator<Item = Block> {
        let last = self.terminator();
        let count = last.map_or(0, |last| unsafe { LLVMGetNumSuccessors(last.raw()) });
        let successor = move |index| Some(Block(unsafe { LLVMGetSuccessor(last?.raw(), index) }));
        (0..count).filter_map(successor)
    }

    /// One per edge.
    pub fn predecessors(self) -> impl Iterator<Item = Block> {
        self.value().users().filter_map(Value::as_inst).map(Inst::block)
    }

    pub fn move_after(self, other: Block) {
        self.inkwell().move_after(other.inkwell()).expect("two blocks of a function");
    }
}
