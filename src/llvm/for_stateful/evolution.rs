//! The structure of ScalarEvolution's expressions.

use super::facts::Raw;
use super::{Evolution, Facts};
use crate::llvm::sys::core::LLVMValueAsBasicBlock;
use crate::llvm::sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};
use crate::llvm::text::non_null;
use crate::llvm::{Block, Value};

unsafe extern "C" {
    fn kerf_evolution(facts: Raw, value: LLVMValueRef) -> Raw;
    fn kerf_evolution_operand(evolution: Raw, index: usize) -> Raw;
    fn kerf_evolution_kind(evolution: Raw, leaf: &mut LLVMValueRef) -> u32;
    fn kerf_most_backedges(facts: Raw, header: LLVMBasicBlockRef) -> Raw;
}

/// The top of an expression. Arithmetic wraps at the width of its operands.
pub enum Shape {
    Constant(Value),
    Unknown(Value),
    Sum(Vec<Evolution>),
    Product(Vec<Evolution>),
    ZeroExtend(Evolution),
    SignExtend(Evolution),
    Truncate(Evolution),
    /// `start + step * n` in iteration `n` of the loop with this header.
    Recurrence {
        start: Evolution,
        step: Evolution,
        header: Block,
    },
    Other,
}

impl Facts {
    /// Of an integer or a pointer.
    pub fn evolution(&self, value: Value) -> Evolution {
        assert!(value.ty().is_int() || value.ty().is_pointer());
        Evolution(unsafe { kerf_evolution(self.0, value.0) })
    }

    pub fn shape(&self, evolution: Evolution) -> Shape {
        let operand = |index| non_null(unsafe { kerf_evolution_operand(evolution.0, index) }).map(Evolution);
        let operands: Vec<_> = (0..).map_while(operand).collect();
        let mut leaf = std::ptr::null_mut();
        match (unsafe { kerf_evolution_kind(evolution.0, &mut leaf) }, &operands[..]) {
            (0, _) => Shape::Constant(Value(leaf)),
            (1, _) => Shape::Unknown(Value(leaf)),
            (2, _) => Shape::Sum(operands),
            (3, _) => Shape::Product(operands),
            (4, &[inner]) => Shape::ZeroExtend(inner),
            (5, &[inner]) => Shape::SignExtend(inner),
            (6, &[inner]) => Shape::Truncate(inner),
            (7, &[start, step]) => {
                Shape::Recurrence { start, step, header: Block(unsafe { LLVMValueAsBasicBlock(leaf) }) }
            }
            _ => Shape::Other,
        }
    }

    /// An upper bound on how often the loop with this header repeats.
    pub fn most_backedges(&self, header: Block) -> Option<Evolution> {
        non_null(unsafe { kerf_most_backedges(self.0, header.0) }).map(Evolution)
    }
}
