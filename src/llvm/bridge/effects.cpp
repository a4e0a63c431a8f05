#include "bridge.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/BuildLibCalls.h>

using namespace llvm;

namespace {

/// What LLVM knows of a C library function. Before the optimiser has run, its declaration does not say so yet.
MemoryEffects libraryEffects(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || Call.isNoBuiltin())
    return MemoryEffects::unknown();
  MemoryEffects SetsHiddenState =
      MemoryEffects::writeOnly().getWithoutLoc(IRMemLocation::ArgMem).getWithoutLoc(IRMemLocation::Other);
  if (Callee->isConstrainedFPIntrinsic()) // It raises flags, which are as sticky as errno.
    return SetsHiddenState;
  if (Callee->isIntrinsic())
    return MemoryEffects::unknown();
  if (Regex("^__(mul|div)[hsdxt]c3$").match(Callee->getName())) // Complex arithmetic.
    return MemoryEffects::none();
  Module Scratch("", Call.getContext());
  Scratch.setTargetTriple(Callee->getParent()->getTargetTriple());
  Scratch.setDataLayout(Callee->getParent()->getDataLayout());
  Function *Copy = Function::Create(Callee->getFunctionType(), Function::ExternalLinkage, Callee->getName(), Scratch);
  TargetLibraryInfoImpl Library{Triple(Scratch.getTargetTriple())};
  TargetLibraryInfo Known(Library);
  // The maths functions set errno at most. Older LLVMs have no word for that, and LLVM 22 overlooks a few of them.
  auto Takes = [&](bool (Type::*Test)() const) {
    return any_of(Copy->args(), [&](Argument &Each) { return (Each.getType()->*Test)(); });
  };
  LibFunc Which;
  bool IsMaths = Known.getLibFunc(*Copy, Which) || Regex("^ll?(rint|round)[fl]?$").match(Copy->getName());
  if (IsMaths && Takes(&Type::isFloatingPointTy) && !Takes(&Type::isPointerTy))
    return SetsHiddenState;
  inferNonMandatoryLibFuncAttrs(*Copy, Known);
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
