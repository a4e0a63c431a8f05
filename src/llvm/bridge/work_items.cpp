#include "bridge.h"

#include <llvm-c/Core.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

extern "C" void kerf_fence_in_scope(LLVMBuilderRef Builder, LLVMAtomicOrdering Order, KerfText Scope) {
  auto *Fence = unwrap<FenceInst>(LLVMBuildFence(Builder, Order, /*singleThread=*/false, ""));
  Fence->setSyncScopeID(Fence->getContext().getOrInsertSyncScopeID(Scope.ref()));
}
