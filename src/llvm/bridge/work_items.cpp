#include "bridge.h"

#include <llvm-c/Core.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

extern "C" {

void kerf_fence_in_scope(LLVMBuilderRef Builder, LLVMAtomicOrdering Order, KerfText Scope) {
  auto *Fence = unwrap<FenceInst>(LLVMBuildFence(Builder, Order, /*singleThread=*/false, ""));
  Fence->setSyncScopeID(Fence->getContext().getOrInsertSyncScopeID(Scope.ref()));
}

LLVMValueRef kerf_retype_parameters(LLVMValueRef Original, LLVMTypeRef Signature) {
  Function &Old = *unwrap<Function>(Original);
  Function *New = Function::Create(unwrap<FunctionType>(Signature), Old.getLinkage(), Old.getAddressSpace());
  Old.getParent()->getFunctionList().insert(Old.getIterator(), New);
  New->copyAttributesFrom(&Old);
  New->setComdat(Old.getComdat());
  New->copyMetadata(&Old, /*Offset=*/0);
  New->splice(New->begin(), &Old);
  for (auto [From, To] : zip(Old.args(), New->args())) {
    To.takeName(&From);
    if (From.getType() == To.getType())
      From.replaceAllUsesWith(&To);
    else
      New->setAttributes(New->getAttributes().removeParamAttributes(New->getContext(), To.getArgNo()));
  }
  return wrap(New);
}
}
