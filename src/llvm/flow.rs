//! The shape of control flow, and edits to it.

use indexmap::IndexMap;

use super::sys::core::*;
use super::sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};
use super::text::non_null;
use super::{Block, Builder, Function, Inst, Opcode};

unsafe extern "C" {
    fn kerf_describe_flow(function: LLVMValueRef, blocks: *mut RawNesting) -> usize;
    fn kerf_move_before(inst: LLVMValueRef, next: LLVMValueRef);
    fn kerf_split_edges(from: LLVMBasicBlockRef, to: LLVMBasicBlockRef) -> LLVMBasicBlockRef;
    fn kerf_jump_instead(terminator: LLVMValueRef, to: LLVMBasicBlockRef);
    fn kerf_always_continues(inst: LLVMValueRef) -> bool;
    fn kerf_is_irreducible(function: LLVMValueRef) -> bool;
}

/// A block, and then the fields of its [`Nesting`].
#[repr(C)]
#[derive(Clone, Copy)]
struct RawNesting([LLVMBasicBlockRef; 4]);

/// Where a block stands in the dominator tree and among the natural loops.
#[derive(Clone, Copy)]
pub struct Nesting {
    pub dominator: Option<Block>,
    /// The header of the innermost loop that contains it.
    pub header: Option<Block>,
    /// The header of the loop around that one.
    pub enclosing: Option<Block>,
}

/// The reachable blocks of a function, in reverse post-order.
pub type Flow = IndexMap<Block, Nesting>;

impl Function {
    pub fn flow(self) -> Flow {
        let mut blocks = vec![RawNesting([std::ptr::null_mut(); 4]); self.blocks().count()];
        let reachable = unsafe { kerf_describe_flow(self.raw(), blocks.as_mut_ptr()) };
        let describe = |&RawNesting([block, others @ ..]): &RawNesting| {
            let [dominator, header, enclosing] = others.map(|other| non_null(other).map(Block));
            (Block(block), Nesting { dominator, header, enclosing })
        };
        blocks[..reachable].iter().map(describe).collect()
    }

    /// Whether some cycle has more than one entry.
    pub fn is_irreducible(self) -> bool {
        unsafe { kerf_is_irreducible(self.raw()) }
    }

    /// Turns each return into a branch to a new block, which is left empty. The function must return nothing.
    pub fn join_returns(self, name: &str) -> Block {
        let exit = self.append_block(name);
        for last in Vec::from_iter(self.instructions().filter(|inst| inst.is(Opcode::Return))) {
            Builder::before(last).br(exit);
            last.erase();
        }
        exit
    }
}

impl Inst {
    /// Makes it the first instruction of its function.
    pub fn move_to_start(self) {
        let first = self.function().entry().instructions().next().expect("an entry block with a terminator");
        if first != self {
            self.move_before(first);
        }
    }

    pub fn move_before(self, next: Inst) {
        unsafe { kerf_move_before(self.raw(), next.raw()) }
    }

    /// Replaces a terminator with a jump to a block that has no phis.
    pub fn jump_instead(self, to: Block) {
        assert!(self.block().terminator() == Some(self));
        unsafe { kerf_jump_instead(self.raw(), to.0) }
    }

    /// Whether the next instruction always runs after this one.
    pub fn always_continues(self) -> bool {
        unsafe { kerf_always_continues(self.raw()) }
    }

    /// Lets `build` put control flow before this instruction, and returns its result. `build` appends to an unfinished
    /// block, and must leave the builder in one.
    pub fn insert_blocks<T>(self, build: impl FnOnce(&Builder) -> T) -> T {
        let head = self.block();
        let tail = self.split_block("");
        head.terminator().expect("a branch to the rest").erase();
        let builder = Builder::at_end(head);
        builder.locate(Some(self));
        let result = build(&builder);
        builder.br(tail);
        result
    }
}

impl Block {
    /// Sends its edges to `old` to `new` instead. Neither may have phis.
    pub fn redirect(self, old: Block, new: Block) {
        let last = self.terminator().expect("a finished block");
        for (index, _) in self.successors().enumerate().filter(|&(_, successor)| successor == old) {
            unsafe { LLVMSetSuccessor(last.raw(), index as u32, new.0) }
        }
    }

    /// A new block that every edge from this one to `to` goes through.
    pub fn split_edges(self, to: Block) -> Block {
        assert!(self.terminator().is_some_and(|last| matches!(last.op(), Opcode::Br | Opcode::Switch)));
        Block(unsafe { kerf_split_edges(self.0, to.0) })
    }
}
