// Stands in for llvm/Passes/PassPlugin.h, the last of LLVM's headers that llvm-plugin includes. See README.md.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

#if LLVM_VERSION_MAJOR >= 20
// Three extension points gained an LTO-phase parameter, which the crate's callbacks do not take.
template <typename Callback> auto kerfIgnorePhase(Callback Inner) {
  return [Inner](llvm::ModulePassManager &Passes, llvm::OptimizationLevel Level, llvm::ThinOrFullLTOPhase) {
    Inner(Passes, Level);
  };
}

#define registerOptimizerEarlyEPCallback(...) registerOptimizerEarlyEPCallback(kerfIgnorePhase(__VA_ARGS__))
#define registerOptimizerLastEPCallback(...) registerOptimizerLastEPCallback(kerfIgnorePhase(__VA_ARGS__))
#define registerPipelineEarlySimplificationEPCallback(...)                                                             \
  registerPipelineEarlySimplificationEPCallback(kerfIgnorePhase(__VA_ARGS__))
#endif
