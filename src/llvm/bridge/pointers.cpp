#include "bridge.h"

#include <llvm/IR/InstrTypes.h>

using namespace llvm;

extern "C" {

bool kerf_is_scalable(LLVMTypeRef T) { return unwrap(T)->isScalableTy(); }

bool kerf_may_capture(LLVMValueRef Call, unsigned Argument) {
  const CallBase &Site = *unwrap<CallBase>(Call);
  return !Site.doesNotCapture(Argument) && !Site.isByValArgument(Argument);
}
}
