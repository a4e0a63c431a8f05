//! What the fusion of grid kernels asks of LLVM: the shape of control flow, arithmetic flags, and source names.

use indexmap::IndexMap;

use super::sys::LLVMFastMathAllowContract;
use super::sys::core::*;
use super::sys::debuginfo::{LLVMGetSubprogram, LLVMSetSubprogram};
use super::sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};
use super::text::{Text, TextSink, fallible, non_null};
use super::{Block, Function, Inst, Opcode, Value};

#[repr(C)]
#[derive(Clone, Copy)]
struct RawPlace([LLVMBasicBlockRef; 4]);

unsafe extern "C" {
    fn kerf_describe_flow(function: LLVMValueRef, places: *mut RawPlace) -> usize;
    fn kerf_move_before(inst: LLVMValueRef, place: LLVMValueRef);
    fn kerf_is_plain_name(symbol: Text, demangled: TextSink) -> bool;
}

/// Where a block stands in the dominator tree and among the natural loops.
#[derive(Clone, Copy)]
pub struct BlockPlace {
    pub dominator: Option<Block>,
    /// The header of the innermost loop that contains it.
    pub header: Option<Block>,
    /// The header of the outermost one.
    pub outermost: Option<Block>,
}

/// The reachable blocks of a function, in reverse post-order.
pub type Flow = IndexMap<Block, BlockPlace>;

impl Function {
    pub fn flow(self) -> Flow {
        let mut places = vec![RawPlace([std::ptr::null_mut(); 4]); self.blocks().count()];
        let reachable = unsafe { kerf_describe_flow(self.raw(), places.as_mut_ptr()) };
        let describe = |&RawPlace([block, others @ ..]): &RawPlace| {
            let [dominator, header, outermost] = others.map(|other| non_null(other).map(Block));
            (Block(block), BlockPlace { dominator, header, outermost })
        };
        places[..reachable].iter().map(describe).collect()
    }

    /// Makes code built here fit to be moved into `owner`, as far as debug info goes. Until one of the two is erased,
    /// the module does not verify.
    pub fn borrow_scope_of(self, owner: Function) {
        if let Some(scope) = non_null(unsafe { LLVMGetSubprogram(owner.raw()) }) {
            unsafe { LLVMSetSubprogram(self.raw(), scope) }
        }
    }

    /// Moves the body of `source` to the end of this function, with `arguments` for its parameters, and erases it. Its
    /// stack slots go to this function's entry block.
    pub fn absorb(self, source: Function, arguments: &[Value]) {
        source.params().zip(arguments).for_each(|(param, &argument)| param.replace_uses_with(argument));
        let slots: Vec<_> = source.entry().instructions().filter(|inst| inst.is(Opcode::Alloca)).collect();
        for block in source.blocks().collect::<Vec<_>>() {
            unsafe {
                LLVMRemoveBasicBlockFromParent(block.0);
                LLVMAppendExistingBasicBlock(self.raw(), block.0);
            }
        }
        slots.into_iter().filter(|slot| slot.operand(0).is_constant()).for_each(Inst::move_to_start);
        source.erase();
    }

    /// Its name in the source, with namespaces and template arguments but without parameters.
    pub fn source_name(self) -> String {
        let symbol = self.name();
        fallible(|name| unsafe { kerf_is_plain_name(symbol.as_str().into(), name) }).err().unwrap_or(symbol)
    }
}

/// The readings of an operation's bits under which it gives the mathematical result, or else poison.
#[derive(Clone, Copy, Default)]
pub struct Exactness {
    pub signed: bool,
    pub unsigned: bool,
}

impl Inst {
    /// `nsw` and `nuw`, and their kin: `or disjoint` as an addition, `zext nneg`, and `getelementptr inbounds`.
    pub fn exactness(self) -> Exactness {
        let raw = self.raw();
        let (signed, unsigned) = unsafe {
            match self.op() {
                Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl | Opcode::Trunc => {
                    (LLVMGetNSW(raw), LLVMGetNUW(raw))
                }
                Opcode::Or => (LLVMGetIsDisjoint(raw), LLVMGetIsDisjoint(raw)),
                Opcode::ZExt => (LLVMGetNNeg(raw), 1),
                Opcode::GetElementPtr => (LLVMIsInBounds(raw), 0),
                _ => (0, 0),
            }
        };
        Exactness { signed: signed != 0, unsigned: unsigned != 0 }
    }

    /// Makes it the first instruction of its function.
    pub fn move_to_start(self) {
        let first = self.function().entry().instructions().next().expect("an entry block with a terminator");
        if first != self {
            unsafe { kerf_move_before(self.raw(), first.raw()) }
        }
    }

    /// Keeps the optimiser from merging this `fmul` into an `fma`. Returns whether it could before.
    pub fn forbid_contraction(self) -> bool {
        assert!(self.is(Opcode::FMul));
        let flags = unsafe { LLVMGetFastMathFlags(self.raw()) };
        unsafe { LLVMSetFastMathFlags(self.raw(), flags & !LLVMFastMathAllowContract) };
        flags & LLVMFastMathAllowContract != 0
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
}
