#include "bridge.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

extern "C" {

LLVMModuleRef kerf_isolate_body(LLVMValueRef Fn, KerfText Name) {
  Function &Old = *unwrap<Function>(Fn);
  LLVMContext &Context = Old.getContext();
  stripDebugInfo(Old);
  auto *M = new Module("", Context);
  Function *New =
      Function::Create(FunctionType::get(Type::getVoidTy(Context), false), Function::ExternalLinkage, Name.ref(), M);
  New->splice(New->end(), &Old);
  for (Instruction &I : instructions(New)) {
    I.setName("");
    I.dropUnknownNonDebugMetadata();
    I.dropPoisonGeneratingFlags();
    if (isa<FPMathOperator>(I))
      I.copyFastMathFlags(FastMathFlags());
    if (auto *Call = dyn_cast<CallInst>(&I)) {
      Call->setAttributes({});
      Call->setTailCallKind(CallInst::TCK_None);
      Call->setCalledFunction(M->getOrInsertFunction(Call->getCalledOperand()->getName(), Call->getFunctionType()));
    }
  }
  return wrap(M);
}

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
