#include "bridge.h"

#include <llvm/Analysis/InlineCost.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

extern "C" {

LLVMValueRef kerf_clone_function(LLVMValueRef Original, LLVMTypeRef *Extra, size_t ExtraCount) {
  Function &Old = *unwrap<Function>(Original);
  SmallVector<Type *> Parameters(Old.getFunctionType()->params());
  Parameters.append(unwrap(Extra), unwrap(Extra) + ExtraCount);
  Function *New = Function::Create(FunctionType::get(Old.getReturnType(), Parameters, Old.isVarArg()), Old.getLinkage(),
                                   Old.getAddressSpace(), "", Old.getParent());
  ValueToValueMapTy Map;
  for (auto [From, To] : zip(Old.args(), New->args())) {
    To.setName(From.getName());
    Map[&From] = &To;
  }
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(New, &Old, Map, CloneFunctionChangeType::LocalChangesOnly, Returns);
  return wrap(New);
}

void kerf_copy_type_ids(LLVMValueRef To, LLVMValueRef From) {
  for (unsigned Kind : {LLVMContext::MD_type, LLVMContext::MD_kcfi_type}) {
    SmallVector<MDNode *> Ids;
    unwrap<Function>(From)->getMetadata(Kind, Ids);
    for (MDNode *Id : Ids)
      unwrap<Function>(To)->addMetadata(Kind, *Id);
  }
}

bool kerf_can_inline(LLVMValueRef F) { return isInlineViable(*unwrap<Function>(F)).isSuccess(); }

bool kerf_inline_call(LLVMValueRef Call, void *Target, void (*Found)(void *, LLVMValueRef)) {
  CallBase &Site = *unwrap<CallBase>(Call);
  Function &Caller = *Site.getCaller(), &Callee = *Site.getCalledFunction();
  InlineFunctionInfo Info;
  if (!InlineFunction(Site, Info, /*MergeAttributes=*/true).isSuccess())
    return false;
  if (Callee.getSubprogram() && !Caller.getSubprogram())
    stripDebugInfo(Caller); // Locations need a subprogram to hang from.
  for (CallBase *Inlined : Info.InlinedCallSites)
    Found(Target, wrap(Inlined));
  return true;
}

void kerf_describe_like(LLVMValueRef Generated, LLVMValueRef Model) {
  Function &F = *unwrap<Function>(Generated);
  DISubprogram *Source = unwrap<Function>(Model)->getSubprogram();
  if (!Source || !Source->getUnit() || F.getSubprogram())
    return;
  DIBuilder Builder(*F.getParent(), /*AllowUnresolved=*/false, Source->getUnit());
  DISubprogram *Own = Builder.createFunction(
      Source->getFile(), F.getName(), F.getName(), Source->getFile(), Source->getLine(),
      Builder.createSubroutineType(Builder.getOrCreateTypeArray({})), Source->getLine(), DINode::FlagArtificial,
      DISubprogram::toSPFlags(F.hasLocalLinkage(), /*IsDefinition=*/true, Source->isOptimized()));
  Builder.finalizeSubprogram(Own);
  F.setSubprogram(Own);
}
}
