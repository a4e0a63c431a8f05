#include "bridge.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/BuildLibCalls.h>

using namespace llvm;

namespace {

/// What LLVM knows of a C library function. Before the optimiser has run, its declaration does not say so yet.
MemoryEffects libraryEffects(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || Callee->isIntrinsic() || Call.isNoBuiltin())
    return MemoryEffects::unknown();
  Module Scratch("", Call.getContext());
  Scratch.setTargetTriple(Callee->getParent()->getTargetTriple());
  Scratch.setDataLayout(Callee->getParent()->getDataLayout());
  Function *Copy = Function::Create(Callee->getFunctionType(), Function::ExternalLinkage, Callee->getName(), Scratch);
  TargetLibraryInfoImpl Library{Triple(Scratch.getTargetTriple())};
  inferNonMandatoryLibFuncAttrs(*Copy, TargetLibraryInfo(Library));
  // Older LLVMs have no word for "sets errno", and say "only writes" of the maths functions.
  bool TakesPointers = any_of(Copy->args(), [](Argument &Each) { return Each.getType()->isPointerTy(); });
  if (!TakesPointers && Copy->getMemoryEffects() == MemoryEffects::writeOnly())
    return MemoryEffects::inaccessibleMemOnly(ModRefInfo::Mod);
  return Copy->getMemoryEffects();
}

} // namespace

/// Bit 0 is "may read" and bit 1 "may write": through the arguments, elsewhere, and for state out of the IR's sight.
extern "C" void kerf_call_effects(LLVMValueRef V, uint8_t Out[3]) {
  const CallBase &Call = *unwrap<CallBase>(V);
  MemoryEffects Effects = Call.getMemoryEffects();
  if (!Effects.doesNotAccessMemory())
    Effects &= libraryEffects(Call);
  Out[0] = uint8_t(Effects.getModRef(IRMemLocation::ArgMem));
  Out[1] = uint8_t(Effects.getModRef(IRMemLocation::Other));
  Out[2] = uint8_t(Effects.getWithoutLoc(IRMemLocation::ArgMem).getWithoutLoc(IRMemLocation::Other).getModRef());
}
