#include "bridge.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

/// `RawPlace` in for_grid_fusion.rs.
struct KerfPlace {
  LLVMBasicBlockRef Block, Dominator, Header, Outermost;
};

extern "C" {

/// `Places` has room for every block. Returns how many are reachable.
size_t kerf_describe_flow(LLVMValueRef Function, KerfPlace *Places) {
  llvm::Function &F = *unwrap<llvm::Function>(Function);
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  size_t Count = 0;
  for (BasicBlock *Block : ReversePostOrderTraversal<llvm::Function *>(&F)) {
    DomTreeNode *Parent = Dominators[Block]->getIDom();
    Loop *Inner = Loops.getLoopFor(Block);
    Places[Count++] = {wrap(Block), wrap(Parent ? Parent->getBlock() : nullptr),
                       wrap(Inner ? Inner->getHeader() : nullptr),
                       wrap(Inner ? Inner->getOutermostLoop()->getHeader() : nullptr)};
  }
  return Count;
}

void kerf_move_before(LLVMValueRef Inst, LLVMValueRef Place) {
  Instruction &Next = *unwrap<Instruction>(Place);
  unwrap<Instruction>(Inst)->moveBefore(*Next.getParent(), Next.getIterator());
}

/// Otherwise `Name` gets the demangled name.
bool kerf_is_plain_name(KerfText Symbol, KerfTextSink Name) {
  std::string Demangled;
  bool Known = nonMicrosoftDemangle(Symbol.ref(), Demangled, /*CanHaveLeadingDot=*/false, /*ParseParams=*/false);
  Name.append(Demangled);
  return !Known;
}
}
