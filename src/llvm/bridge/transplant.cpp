#include "bridge.h"

#include <llvm/IR/Module.h>

using namespace llvm;

extern "C" {

LLVMValueRef kerf_move_body(LLVMValueRef Original, LLVMValueRef Beside, LLVMTypeRef Signature) {
  Function &Old = *unwrap<Function>(Original), &Neighbour = *unwrap<Function>(Beside);
  Function *New = Function::Create(unwrap<FunctionType>(Signature), Old.getLinkage(), Old.getAddressSpace());
  Old.getParent()->getFunctionList().insert(Neighbour.getIterator(), New);
  New->copyAttributesFrom(&Old);
  New->setComdat(Neighbour.getComdat());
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
