#include "bridge.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

extern "C" {

LLVMValueRef kerf_move_body(LLVMValueRef From, LLVMValueRef Beside, LLVMTypeRef *Extra, size_t ExtraCount) {
  Function &Old = *unwrap<Function>(From), &Neighbour = *unwrap<Function>(Beside);
  SmallVector<Type *> Parameters(Old.getFunctionType()->params());
  Parameters.append(unwrap(Extra), unwrap(Extra) + ExtraCount);
  Function *New = Function::Create(FunctionType::get(Old.getReturnType(), Parameters, Old.isVarArg()), Old.getLinkage(),
                                   Old.getAddressSpace());
  Old.getParent()->getFunctionList().insert(Neighbour.getIterator(), New);
  New->copyAttributesFrom(&Old);
  New->setComdat(Neighbour.getComdat());
  New->copyMetadata(&Old, /*Offset=*/0);
  New->splice(New->begin(), &Old);
  for (auto [Was, Is] : zip(Old.args(), New->args())) {
    Is.takeName(&Was);
    Was.replaceAllUsesWith(&Is);
  }
  Old.eraseFromParent();
  return wrap(New);
}

void kerf_restrict_effects(LLVMValueRef F, bool Reads) {
  unwrap<Function>(F)->setMemoryEffects(Reads ? MemoryEffects::readOnly() : MemoryEffects::writeOnly());
}

LLVMBasicBlockRef kerf_split_edges(LLVMBasicBlockRef From, LLVMBasicBlockRef To) {
  return wrap(SplitBlockPredecessors(unwrap(To), unwrap(From), ".edge"));
}

bool kerf_always_continues(LLVMValueRef I) {
  return isGuaranteedToTransferExecutionToSuccessor(unwrap<Instruction>(I));
}

uint64_t kerf_argument_align(LLVMValueRef Call, unsigned Argument) {
  return unwrap<CallBase>(Call)->getParamAlign(Argument).valueOrOne().value();
}
}
