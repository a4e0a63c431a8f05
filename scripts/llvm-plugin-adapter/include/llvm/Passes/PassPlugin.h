// Stands in for the header that llvm-plugin includes and LLVM 22 moved. See ../../../README.md.
#pragma once

#if __has_include(<llvm/Plugins/PassPlugin.h>)
#include <llvm/Plugins/PassPlugin.h>
#endif

#include <llvm/Config/llvm-config.h>
#include <llvm/Passes/PassBuilder.h>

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
