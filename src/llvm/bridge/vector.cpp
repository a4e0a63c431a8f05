#include "bridge.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace {

TargetTransformInfo costsOf(const Function &F) {
  TargetMachine *Machine = kerfTargetMachine(*F.getParent());
  return Machine ? Machine->getTargetTransformInfo(F) : TargetTransformInfo(F.getDataLayout());
}

} // namespace

extern "C" {

unsigned kerf_vector_bits(LLVMValueRef F) {
  return costsOf(*unwrap<Function>(F)).getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector).getFixedValue();
}

uint64_t kerf_throughput_cost(LLVMValueRef V) {
  constexpr uint64_t Unsupported = 1000;
  auto *I = unwrap<Instruction>(V);
  InstructionCost Cost = costsOf(*I->getFunction()).getInstructionCost(I, TargetTransformInfo::TCK_RecipThroughput);
  if (!Cost.isValid())
    return Unsupported;
#if LLVM_VERSION_MAJOR >= 21
  return std::max<int64_t>(Cost.getValue(), 0);
#else
  return std::max<int64_t>(*Cost.getValue(), 0);
#endif
}

bool kerf_works_on_lanes(LLVMValueRef Call) {
  return isTriviallyVectorizable(unwrap<CallBase>(Call)->getIntrinsicID());
}

bool kerf_stays_scalar(LLVMValueRef Call, unsigned Argument) {
  Intrinsic::ID Which = unwrap<CallBase>(Call)->getIntrinsicID();
#if LLVM_VERSION_MAJOR >= 20
  return isVectorIntrinsicWithScalarOpAtArg(Which, Argument, nullptr);
#else
  return isVectorIntrinsicWithScalarOpAtArg(Which, Argument);
#endif
}

LLVMValueRef kerf_widened_copy(LLVMBuilderRef Builder, LLVMValueRef Original, LLVMValueRef *Given, size_t Count,
                               unsigned Lanes) {
  auto *I = unwrap<Instruction>(Original);
  ArrayRef<Value *> Operands(unwrap(Given), Count);
  Type *Wide = FixedVectorType::get(I->getType(), Lanes);
  if (auto *Call = dyn_cast<IntrinsicInst>(I)) {
    Value *Result = unwrap(Builder)->CreateIntrinsic(Wide, Call->getIntrinsicID(), Operands);
    if (auto *Copy = dyn_cast<Instruction>(Result))
      Copy->copyIRFlags(I);
    return wrap(Result);
  }
  Instruction *Copy = I->clone();
  for (auto [Index, Operand] : enumerate(Operands))
    Copy->setOperand(Index, Operand);
  Copy->mutateType(Wide);
  Copy->dropUnknownNonDebugMetadata(LLVMContext::MD_fpmath);
  return wrap(unwrap(Builder)->Insert(Copy));
}

LLVMValueRef kerf_splat(LLVMBuilderRef Builder, LLVMValueRef Scalar, unsigned Lanes) {
  return wrap(unwrap(Builder)->CreateVectorSplat(Lanes, unwrap(Scalar)));
}

LLVMValueRef kerf_slice_lanes(LLVMBuilderRef Builder, LLVMValueRef Vector, unsigned First, unsigned Count) {
  return wrap(unwrap(Builder)->CreateShuffleVector(unwrap(Vector), createSequentialMask(First, Count, 0)));
}

LLVMValueRef kerf_concatenate(LLVMBuilderRef Builder, LLVMValueRef *Vectors, size_t Count) {
  return wrap(concatenateVectors(*unwrap(Builder), ArrayRef<Value *>(unwrap(Vectors), Count)));
}

LLVMValueRef kerf_masked_load(LLVMBuilderRef Builder, LLVMTypeRef Ty, LLVMValueRef Address, uint64_t Alignment,
                              LLVMValueRef Mask) {
  IRBuilder<> &B = *unwrap(Builder);
  Value *Zero = Constant::getNullValue(unwrap(Ty));
  return wrap(unwrap(Address)->getType()->isVectorTy()
                  ? B.CreateMaskedGather(unwrap(Ty), unwrap(Address), Align(Alignment), unwrap(Mask), Zero)
                  : B.CreateMaskedLoad(unwrap(Ty), unwrap(Address), Align(Alignment), unwrap(Mask), Zero));
}

void kerf_masked_store(LLVMBuilderRef Builder, LLVMValueRef Vector, LLVMValueRef Address, uint64_t Alignment,
                       LLVMValueRef Mask) {
  if (unwrap(Address)->getType()->isVectorTy())
    unwrap(Builder)->CreateMaskedScatter(unwrap(Vector), unwrap(Address), Align(Alignment), unwrap(Mask));
  else
    unwrap(Builder)->CreateMaskedStore(unwrap(Vector), unwrap(Address), Align(Alignment), unwrap(Mask));
}
}
