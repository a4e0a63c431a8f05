#include "bridge.h"

#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>

using namespace llvm;

static std::unique_ptr<TargetMachine> createTargetMachine(const Module &M) {
  std::string Ignored;
  const Target *Found = TargetRegistry::lookupTarget(M.getTargetTriple(), Ignored);
  return std::unique_ptr<TargetMachine>(
      Found ? Found->createTargetMachine(M.getTargetTriple(), "", "", TargetOptions(), std::nullopt) : nullptr);
}

TargetMachine *kerfTargetMachine(const Module &M) {
  // A machine keeps its subtargets, each of which takes milliseconds to make. ThinLTO runs passes on several threads.
  thread_local StringMap<std::unique_ptr<TargetMachine>> Machines;
  auto [Entry, IsNew] = Machines.try_emplace(Triple(M.getTargetTriple()).str());
  if (IsNew)
    Entry->second = createTargetMachine(M);
  return Entry->second.get();
}

/// A pass builder of kerf's own, so that the host's instrumentation and extension points see nothing of its runs.
struct KerfOptimizer {
  PassBuilder Builder;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;

  explicit KerfOptimizer(const Module &M) : Builder(kerfTargetMachine(M)) {
    Builder.registerModuleAnalyses(Modules);
    Builder.registerCGSCCAnalyses(Components);
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerLoopAnalyses(Loops);
    Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
    kerfRegisterLinearInstCombine(Builder);
#if LLVM_VERSION_MAJOR < 20
    // LLVM 19 has the option, but no way to write it in a pipeline.
    Builder.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &Passes, auto) {
      if (Name != "scalarizer<load-store>")
        return false;
      ScalarizerPass Scalarizer;
      Scalarizer.setScalarizeLoadStore(true);
      Passes.addPass(std::move(Scalarizer));
      return true;
    });
#endif
  }

  template <typename Unit> bool run(Unit &IR, AnalysisManager<Unit> &Analyses, StringRef Text, KerfTextSink Failure) {
    PassManager<Unit> Passes;
    if (Error Problem = Builder.parsePassPipeline(Passes, Text)) {
      Failure.append(toString(std::move(Problem)));
      return false;
    }
    Passes.run(IR, Analyses);
    Analyses.clear(); // The caller edits the IR between runs.
    return true;
  }
};

extern "C" {

KerfOptimizer *kerf_optimizer_new(LLVMModuleRef M) { return new KerfOptimizer(*unwrap(M)); }
void kerf_optimizer_delete(KerfOptimizer *Optimizer) { delete Optimizer; }

bool kerf_optimize_function(KerfOptimizer *Optimizer, LLVMValueRef F, KerfText Text, KerfTextSink Failure) {
  return Optimizer->run(*unwrap<Function>(F), Optimizer->Functions, Text.ref(), Failure);
}

bool kerf_optimize_module(KerfOptimizer *Optimizer, LLVMModuleRef M, KerfText Text, KerfTextSink Failure) {
  return Optimizer->run(*unwrap(M), Optimizer->Modules, Text.ref(), Failure);
}
}
