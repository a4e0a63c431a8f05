#include "bridge.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

extern "C" {

/// `Kind` is `Effects` in lowering.rs.
void kerf_set_effects(LLVMValueRef Fn, unsigned Kind) {
  const MemoryEffects Kinds[] = {MemoryEffects::none(), MemoryEffects::argMemOnly(ModRefInfo::Ref),
                                 MemoryEffects::argMemOnly(ModRefInfo::Mod), MemoryEffects::unknown()};
  Function &F = *unwrap<Function>(Fn);
  F.setDoesNotThrow();
  F.setWillReturn();
  if (Kinds[Kind] != MemoryEffects::unknown())
    F.setMemoryEffects(Kinds[Kind]);
  if (Kinds[Kind].doesNotAccessMemory())
    F.setSpeculatable();
}

LLVMValueRef kerf_read_constant(LLVMValueRef Variable, LLVMTypeRef Ty, uint64_t Offset) {
  GlobalVariable &Global = *unwrap<GlobalVariable>(Variable);
  const DataLayout &Layout = Global.getParent()->getDataLayout();
  return wrap(ConstantFoldLoadFromConst(Global.getInitializer(), unwrap(Ty), APInt(64, Offset), Layout));
}

LLVMValueRef kerf_constant_as_instruction(LLVMValueRef V) {
  auto *Expression = dyn_cast<ConstantExpr>(unwrap(V));
  return wrap(Expression ? Expression->getAsInstruction() : nullptr);
}

bool kerf_intrinsic_name(LLVMValueRef Fn, KerfText *Name) {
  Intrinsic::ID Id = unwrap<Function>(Fn)->getIntrinsicID();
  if (Id != Intrinsic::not_intrinsic)
    *Name = KerfText::of(Intrinsic::getBaseName(Id));
  return Id != Intrinsic::not_intrinsic;
}

bool kerf_is_irreducible(LLVMValueRef Fn) {
  Function &F = *unwrap<Function>(Fn);
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  ReversePostOrderTraversal<const Function *> Order(&F);
  return containsIrreducibleCFG<const BasicBlock *>(Order, Loops);
}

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
}
