#include "bridge.h"

#include <llvm-c/Target.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/InstrTypes.h>

using namespace llvm;

extern "C" {

bool kerf_is_scalable(LLVMTypeRef T) { return unwrap(T)->isScalableTy(); }

unsigned kerf_index_bits(LLVMTargetDataRef Layout, LLVMTypeRef T) {
  return unwrap(Layout)->getIndexTypeSizeInBits(unwrap(T));
}

bool kerf_may_capture(LLVMValueRef Call, unsigned Argument) {
  const CallBase &Site = *unwrap<CallBase>(Call);
  return !Site.doesNotCapture(Argument) && !Site.isByValArgument(Argument);
}
}
