// For each question about a value, InstCombine looks at every branch that tests it, which is quadratic. The pass
// `linear-instcombine` hides from it all but the first few of those branches.
#include "bridge.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>

using namespace llvm;

namespace {

constexpr unsigned MaxVisibleBranches = 32;

/// Sends each surplus condition through empty assembly, and returns those calls.
SmallVector<WeakVH> hideCrowdedConditions(Function &F) {
  Type *Bool = Type::getInt1Ty(F.getContext());
  auto *Identity = InlineAsm::get(FunctionType::get(Bool, Bool, /*isVarArg=*/false), "", "=r,0", /*SideEffects=*/false);
  DenseMap<Value *, unsigned> Branches;
  SmallVector<WeakVH> Veils;
  for (BasicBlock &Block : F) {
    auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
    if (!Branch || !Branch->isConditional())
      continue;
    bool IsCrowded = false;
    findValuesAffectedByCondition(Branch->getCondition(), /*IsAssume=*/false,
                                  [&](Value *Tested) { IsCrowded |= ++Branches[Tested] > MaxVisibleBranches; });
    if (IsCrowded)
      Branch->setCondition(Veils.emplace_back(IRBuilder<>(Branch).CreateCall(Identity, Branch->getCondition())));
  }
  return Veils;
}

struct LinearInstCombine : PassInfoMixin<LinearInstCombine> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    SmallVector<WeakVH> Veils = hideCrowdedConditions(F);
    if (Veils.empty())
      return InstCombinePass().run(F, Analyses);
    Analyses.invalidate(F, PreservedAnalyses::allInSet<CFGAnalyses>());
    InstCombinePass().run(F, Analyses);
    // Those in dead blocks are gone.
    for (Value *Veil : Veils)
      if (auto *Call = cast_or_null<CallInst>(Veil)) {
        Call->replaceAllUsesWith(Call->getArgOperand(0));
        Call->eraseFromParent();
      }
    return PreservedAnalyses::none();
  }
};

} // namespace

void kerfRegisterLinearInstCombine(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &Passes, auto) {
    if (Name != "linear-instcombine")
      return false;
    Passes.addPass(LinearInstCombine());
    return true;
  });
}
