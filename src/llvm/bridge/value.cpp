#include "bridge.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

extern "C" {

LLVMValueRef kerf_strip_casts(LLVMValueRef V) { return wrap(unwrap(V)->stripPointerCasts()); }

LLVMValueRef kerf_strip_constant_offset(LLVMValueRef V, LLVMTargetDataRef Layout, int64_t *Offset) {
  const DataLayout &DL = *unwrap(Layout);
  APInt Sum(DL.getIndexTypeSizeInBits(unwrap(V)->getType()), 0);
  Value *Base = unwrap(V)->stripAndAccumulateConstantOffsets(DL, Sum, /*AllowNonInbounds=*/true);
  *Offset = Sum.sextOrTrunc(64).getSExtValue();
  return wrap(Base);
}

void kerf_underlying_objects(LLVMValueRef V, void *Target, void (*Found)(void *, LLVMValueRef)) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(unwrap(V), Objects, /*LI=*/nullptr, /*MaxLookup=*/256);
  for (const Value *Object : Objects)
    Found(Target, wrap(Object));
}

unsigned kerf_operand_number(LLVMUseRef U) { return unwrap(U)->getOperandNo(); }
unsigned kerf_argument_number(LLVMValueRef V) { return unwrap<Argument>(V)->getArgNo(); }

bool kerf_constant_bits(LLVMValueRef V, unsigned Word, uint64_t *Bits) {
  APInt Pattern;
  if (unwrap(V)->getType()->isVectorTy())
    return false;
  if (auto *Integer = dyn_cast<ConstantInt>(unwrap(V)))
    Pattern = Integer->getValue();
  else if (auto *Float = dyn_cast<ConstantFP>(unwrap(V)))
    Pattern = Float->getValueAPF().bitcastToAPInt();
  else
    return false;
  *Bits = Word < Pattern.getNumWords() ? Pattern.getRawData()[Word] : 0;
  return true;
}

bool kerf_constant_string(LLVMValueRef V, KerfText *Out) {
  StringRef Text;
  bool Found = getConstantStringInfo(unwrap(V), Text);
  *Out = KerfText::of(Text);
  return Found;
}

bool kerf_is_interposable(LLVMValueRef V) { return unwrap<GlobalValue>(V)->isInterposable(); }
void kerf_remove_dead_constant_users(LLVMValueRef V) { unwrap<Constant>(V)->removeDeadConstantUsers(); }
void kerf_delete_body(LLVMValueRef F) { unwrap<Function>(F)->deleteBody(); }

LLVMValueRef kerf_loop_branch(LLVMValueRef F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> Edges;
  FindFunctionBackedges(*unwrap<Function>(F), Edges);
  return Edges.empty() ? nullptr : wrap(Edges.front().first->getTerminator());
}

bool kerf_may_read_memory(LLVMValueRef I) { return unwrap<Instruction>(I)->mayReadFromMemory(); }
bool kerf_may_write_memory(LLVMValueRef I) { return unwrap<Instruction>(I)->mayWriteToMemory(); }
bool kerf_may_throw(LLVMValueRef I) { return unwrap<Instruction>(I)->mayThrow(); }
bool kerf_is_volatile(LLVMValueRef I) { return unwrap<Instruction>(I)->isVolatile(); }
bool kerf_is_atomic(LLVMValueRef I) { return unwrap<Instruction>(I)->isAtomic(); }

LLVMBasicBlockRef kerf_split_block(LLVMValueRef Before, KerfText Name) {
  Instruction *I = unwrap<Instruction>(Before);
  return wrap(I->getParent()->splitBasicBlock(I, Name.ref()));
}

LLVMMetadataRef kerf_distinct_node(LLVMContextRef C, bool SelfReference, LLVMMetadataRef *Operands, size_t Count) {
  SmallVector<Metadata *> All(SelfReference ? 1 : 0, nullptr);
  All.append(unwrap(Operands), unwrap(Operands) + Count);
  MDNode *Node = MDNode::getDistinct(*unwrap(C), All);
  if (SelfReference)
    Node->replaceOperandWith(0, Node);
  return wrap(Node);
}

bool kerf_is_tuple(LLVMMetadataRef MD) { return isa<MDTuple>(unwrap(MD)); }
unsigned kerf_node_size(LLVMMetadataRef MD) { return unwrap<MDNode>(MD)->getNumOperands(); }
LLVMMetadataRef kerf_node_operand(LLVMMetadataRef MD, unsigned I) {
  return wrap(unwrap<MDNode>(MD)->getOperand(I).get());
}

bool kerf_metadata_string(LLVMMetadataRef MD, KerfText *Out) {
  auto *String = dyn_cast<MDString>(unwrap(MD));
  if (String)
    *Out = KerfText::of(String->getString());
  return String;
}

LLVMValueRef kerf_metadata_value(LLVMMetadataRef MD) {
  auto *Wrapped = dyn_cast<ValueAsMetadata>(unwrap(MD));
  return wrap(Wrapped ? Wrapped->getValue() : nullptr);
}

LLVMMetadataRef kerf_attachment(LLVMValueRef V, KerfText Kind) {
  if (auto *I = dyn_cast<Instruction>(unwrap(V)))
    return wrap(I->getMetadata(Kind.ref()));
  auto *Object = dyn_cast<GlobalObject>(unwrap(V));
  return wrap(Object ? Object->getMetadata(Kind.ref()) : nullptr);
}

void kerf_set_attachment(LLVMValueRef V, KerfText Kind, LLVMMetadataRef MD) {
  auto *Node = cast_or_null<MDNode>(unwrap(MD));
  if (auto *I = dyn_cast<Instruction>(unwrap(V)))
    I->setMetadata(Kind.ref(), Node);
  else
    unwrap<GlobalObject>(V)->setMetadata(Kind.ref(), Node);
}

/// `Kind` is `MemoryEffects` in function.rs.
void kerf_set_effects(LLVMValueRef Fn, unsigned Kind) {
  const MemoryEffects Kinds[] = {MemoryEffects::none(),
                                 MemoryEffects::argMemOnly(ModRefInfo::Ref),
                                 MemoryEffects::argMemOnly(ModRefInfo::Mod),
                                 MemoryEffects::readOnly(),
                                 MemoryEffects::writeOnly(),
                                 MemoryEffects::unknown()};
  Function &F = *unwrap<Function>(Fn);
  F.setDoesNotThrow();
  F.setWillReturn();
  if (Kinds[Kind] != MemoryEffects::unknown())
    F.setMemoryEffects(Kinds[Kind]);
  if (Kinds[Kind].doesNotAccessMemory())
    F.setSpeculatable();
}

bool kerf_intrinsic_name(LLVMValueRef Fn, KerfText *Name) {
  Intrinsic::ID Id = unwrap<Function>(Fn)->getIntrinsicID();
  if (Id != Intrinsic::not_intrinsic)
    *Name = KerfText::of(Intrinsic::getBaseName(Id));
  return Id != Intrinsic::not_intrinsic;
}

bool kerf_may_capture(LLVMValueRef Call, unsigned Argument) {
  const CallBase &Site = *unwrap<CallBase>(Call);
  return !Site.doesNotCapture(Argument) && !Site.isByValArgument(Argument);
}

uint64_t kerf_argument_align(LLVMValueRef Call, unsigned Argument) {
  return unwrap<CallBase>(Call)->getParamAlign(Argument).valueOrOne().value();
}

void kerf_fence_in_scope(LLVMBuilderRef Builder, LLVMAtomicOrdering Order, KerfText Scope) {
  auto *Fence = unwrap<FenceInst>(LLVMBuildFence(Builder, Order, /*singleThread=*/false, ""));
  Fence->setSyncScopeID(Fence->getContext().getOrInsertSyncScopeID(Scope.ref()));
}
}
