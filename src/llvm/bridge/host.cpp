#include "bridge.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;

// The host's copy of this is the one that identifies a module; older headers would give the plugin its own.
extern template struct llvm::Any::TypeId<const Module *>;

namespace {

using ModulePassConcept = detail::PassConcept<Module, ModuleAnalysisManager>;

/// The analysis manager of the pass that is running, which llvm-plugin keeps to itself.
thread_local ModuleAnalysisManager *CurrentAnalyses;

/// llvm-plugin gives all passes one C++ type, and so one name. This gives a pass its own, and makes it required.
class NamedPass final : public ModulePassConcept {
  std::unique_ptr<ModulePassConcept> Inner;
  std::string Name, Text;

public:
  NamedPass(std::unique_ptr<ModulePassConcept> Inner, StringRef Name, StringRef Text)
      : Inner(std::move(Inner)), Name(Name), Text(Text) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) override {
    SaveAndRestore Guard(CurrentAnalyses, &Analyses);
    return Inner->run(M, Analyses);
  }
  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)>) override { OS << Text; }
  StringRef name() const override { return Name; }
  bool isRequired() const override { return true; }
};

/// Reaches a pass manager's protected list of passes.
struct PassList : ModulePassManager {
  static auto &of(ModulePassManager &Manager) { return Manager.*&PassList::Passes; }
};

bool report(Error Failure, KerfTextSink Sink) {
  if (!Failure)
    return true;
  Sink.append(toString(std::move(Failure)));
  return false;
}

} // namespace

extern "C" {

void kerf_name_last_pass(ModulePassManager *Manager, KerfText Name, KerfText Text) {
  auto &Last = PassList::of(*Manager).back();
  Last = std::make_unique<NamedPass>(std::move(Last), Name.ref(), Text.ref());
}

void kerf_declare_pass_name(PassBuilder *Builder, KerfText Name) {
  if (auto *Callbacks = Builder->getPassInstrumentationCallbacks())
    Callbacks->addClassToPassName(Name.ref(), Name.ref());
}

/// Owns `State`, and calls `Run` when the host is about to verify or write a module that `Run` has not seen.
void kerf_before_output(PassBuilder *Builder, void *State, void (*Run)(void *, LLVMModuleRef), void (*Drop)(void *)) {
  static constexpr StringRef Outputs[] = {"VerifierPass", "PrintModulePass", "BitcodeWriterPass",
                                          "ThinLTOBitcodeWriterPass"};
  std::unique_ptr<void, void (*)(void *)> Owner(State, Drop);
  auto *Callbacks = Builder->getPassInstrumentationCallbacks();
  if (!Callbacks)
    return;
  Callbacks->registerBeforeNonSkippedPassCallback(
      [Owner = std::move(Owner), Run, Seen = false](StringRef Pass, Any IR) mutable {
        auto *M = any_cast<const Module *>(&IR);
        if (!M || !is_contained(Outputs, Pass))
          Seen = false;
        else if (!std::exchange(Seen, true))
          Run(Owner.get(), wrap(*M));
      });
}

bool kerf_parse_pipeline(PassBuilder *Builder, ModulePassManager *Manager, KerfText Text, KerfTextSink Failure) {
  return report(Builder->parsePassPipeline(*Manager, Text.ref()), Failure);
}

bool kerf_run_pipeline(PassBuilder *Builder, LLVMModuleRef M, KerfText Text, KerfTextSink Failure) {
  ModulePassManager Manager;
  if (!kerf_parse_pipeline(Builder, &Manager, Text, Failure))
    return false;
  CurrentAnalyses->invalidate(*unwrap(M), PreservedAnalyses::none());
  Manager.run(*unwrap(M), *CurrentAnalyses);
  return true;
}
}
