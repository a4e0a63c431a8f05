#include "bridge.h"

#include <llvm-c/Target.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

extern "C" {

LLVMValueRef kerf_fold_constant(LLVMValueRef C, LLVMTargetDataRef Layout) {
  return wrap(ConstantFoldConstant(unwrap<Constant>(C), *unwrap(Layout)));
}

void kerf_take_name(LLVMValueRef To, LLVMValueRef From) { unwrap(To)->takeName(unwrap(From)); }

void kerf_adopt_debug_info(LLVMValueRef Whole, LLVMValueRef Part, int64_t Offset) {
  SmallVector<DIGlobalVariableExpression *> Variables;
  unwrap<GlobalVariable>(Part)->getDebugInfo(Variables);
  for (DIGlobalVariableExpression *Old : Variables) {
    DIExpression *Place = DIExpression::prepend(Old->getExpression(), DIExpression::ApplyOffset, Offset);
    unwrap<GlobalVariable>(Whole)->addDebugInfo(
        DIGlobalVariableExpression::get(Old->getContext(), Old->getVariable(), Place));
  }
}

void kerf_substitute_constants(LLVMValueRef *Functions, size_t FunctionCount, LLVMValueRef *Old, LLVMValueRef *New,
                               size_t Count) {
  ValueToValueMapTy Map;
  for (size_t I = 0; I < Count; ++I)
    Map[unwrap(Old[I])] = unwrap(New[I]);
  for (size_t I = 0; I < FunctionCount; ++I)
    RemapFunction(*unwrap<Function>(Functions[I]), Map, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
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
}
