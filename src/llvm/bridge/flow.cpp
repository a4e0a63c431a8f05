#include "bridge.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

/// `RawNesting` in flow.rs.
struct KerfNesting {
  LLVMBasicBlockRef Block, Dominator, Header, Enclosing;
};

extern "C" {

/// `Blocks` has room for every block. Returns how many are reachable.
size_t kerf_describe_flow(LLVMValueRef Function, KerfNesting *Blocks) {
  llvm::Function &F = *unwrap<llvm::Function>(Function);
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  size_t Count = 0;
  for (BasicBlock *Block : ReversePostOrderTraversal<llvm::Function *>(&F)) {
    DomTreeNode *Parent = Dominators[Block]->getIDom();
    Loop *Inner = Loops.getLoopFor(Block);
    Loop *Outer = Inner ? Inner->getParentLoop() : nullptr;
    Blocks[Count++] = {wrap(Block), wrap(Parent ? Parent->getBlock() : nullptr),
                       wrap(Inner ? Inner->getHeader() : nullptr), wrap(Outer ? Outer->getHeader() : nullptr)};
  }
  return Count;
}

void kerf_move_before(LLVMValueRef Inst, LLVMValueRef Place) {
  Instruction &Next = *unwrap<Instruction>(Place);
  unwrap<Instruction>(Inst)->moveBefore(*Next.getParent(), Next.getIterator());
}

bool kerf_is_irreducible(LLVMValueRef Fn) {
  Function &F = *unwrap<Function>(Fn);
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  ReversePostOrderTraversal<const Function *> Order(&F);
  return containsIrreducibleCFG<const BasicBlock *>(Order, Loops);
}

LLVMBasicBlockRef kerf_split_edges(LLVMBasicBlockRef From, LLVMBasicBlockRef To) {
  return wrap(SplitBlockPredecessors(unwrap(To), unwrap(From), ".edge"));
}

void kerf_jump_instead(LLVMValueRef Terminator, LLVMBasicBlockRef To) {
  auto *Last = unwrap<Instruction>(Terminator);
  BasicBlock *From = Last->getParent();
  for (BasicBlock *Next : successors(From))
    Next->removePredecessor(From, /*KeepOneInputPHIs=*/true);
  ReplaceInstWithInst(Last, BranchInst::Create(unwrap(To)));
}

bool kerf_is_speculatable(LLVMValueRef I) { return isSafeToSpeculativelyExecute(unwrap<Instruction>(I)); }
void kerf_drop_undefined_behaviour(LLVMValueRef I) { unwrap<Instruction>(I)->dropUBImplyingAttrsAndMetadata(); }
void kerf_drop_poison(LLVMValueRef I) { unwrap<Instruction>(I)->dropPoisonGeneratingAnnotations(); }

bool kerf_always_continues(LLVMValueRef I) {
  return isGuaranteedToTransferExecutionToSuccessor(unwrap<Instruction>(I));
}
}
