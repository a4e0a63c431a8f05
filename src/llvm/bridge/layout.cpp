#include <llvm-c/Target.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/Support/OptimizedStructLayout.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

extern "C" {

void kerf_optimize_layout(const uint64_t *Sizes, const uint64_t *Aligns, size_t Count, uint64_t *Offsets) {
  SmallVector<OptimizedStructLayoutField> Fields;
  for (size_t I = 0; I < Count; ++I)
    if (Sizes[I] != 0)
      Fields.emplace_back(Sizes + I, Sizes[I], Align(Aligns[I]));
  performOptimizedStructLayout(Fields);
  for (const OptimizedStructLayoutField &Field : Fields)
    Offsets[static_cast<const uint64_t *>(Field.Id) - Sizes] = Field.Offset;
}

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
}
