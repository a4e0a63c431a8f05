#include "bridge.h"

#include <llvm-c/Target.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/DerivedTypes.h>
#include <llvm/Support/OptimizedStructLayout.h>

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

bool kerf_is_scalable(LLVMTypeRef T) { return unwrap(T)->isScalableTy(); }

unsigned kerf_index_bits(LLVMTargetDataRef Layout, LLVMTypeRef T) {
  return unwrap(Layout)->getIndexTypeSizeInBits(unwrap(T));
}
}
