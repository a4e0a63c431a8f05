#include "bridge.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace {

/// Keeps the linker's complaints from the host, which would exit on them.
struct ErrorCollector final : DiagnosticHandler {
  KerfTextSink Sink;

  explicit ErrorCollector(KerfTextSink Sink) : Sink(Sink) {}

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() == DS_Error) {
      std::string Text;
      raw_string_ostream Stream(Text);
      DiagnosticPrinterRawOStream Printer(Stream);
      Info.print(Printer);
      Sink.append(Text);
    }
    return true;
  }
};

} // namespace

extern "C" {

LLVMModuleRef kerf_read_module(LLVMContextRef C, KerfText Path, KerfTextSink Failure) {
  // Clang's context drops the names of values, and the text parser refuses to work that way.
  LLVMContext &Context = *unwrap(C);
  bool Discards = Context.shouldDiscardValueNames();
  Context.setDiscardValueNames(false);
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIRFile(Path.ref(), Problem, Context);
  Context.setDiscardValueNames(Discards);
  if (Problem.getLineNo() > 0)
    Failure.append("line " + std::to_string(Problem.getLineNo()) + ": ");
  Failure.append(Problem.getMessage());
  return wrap(M.release());
}

bool kerf_link_module(LLVMModuleRef Into, LLVMModuleRef From, bool OnlyNeeded, KerfTextSink Failure) {
  LLVMContext &Context = unwrap(Into)->getContext();
  std::unique_ptr<DiagnosticHandler> Host = Context.getDiagnosticHandler();
  Context.setDiagnosticHandler(std::make_unique<ErrorCollector>(Failure));
  bool Failed = Linker::linkModules(*unwrap(Into), std::unique_ptr<Module>(unwrap(From)),
                                    OnlyNeeded ? Linker::LinkOnlyNeeded : Linker::None);
  Context.setDiagnosticHandler(std::move(Host), /*RespectFilters=*/true);
  return !Failed;
}

/// The C API would unwrap a tuple of one constant.
LLVMMetadataRef kerf_named_metadata(LLVMModuleRef M, KerfText Name, unsigned Index) {
  NamedMDNode *List = unwrap(M)->getNamedMetadata(Name.ref());
  return wrap(List && Index < List->getNumOperands() ? List->getOperand(Index) : nullptr);
}

void kerf_clear_named_metadata(LLVMModuleRef M, KerfText Name) {
  unwrap(M)->getOrInsertNamedMetadata(Name.ref())->clearOperands();
}

void kerf_erase_named_metadata(LLVMModuleRef M, KerfText Name) {
  if (NamedMDNode *Node = unwrap(M)->getNamedMetadata(Name.ref()))
    Node->eraseFromParent();
}

LLVMValueRef kerf_named_global(LLVMModuleRef M, KerfText Name) { return wrap(unwrap(M)->getNamedValue(Name.ref())); }

void kerf_keep_alive(LLVMModuleRef M, LLVMValueRef Global) {
  appendToCompilerUsed(*unwrap(M), unwrap<GlobalValue>(Global));
}

void kerf_stop_keeping_alive(LLVMModuleRef M, LLVMValueRef *Globals, size_t Count) {
  SmallPtrSet<Value *, 16> Chosen(unwrap(Globals), unwrap(Globals) + Count);
  removeFromUsedLists(*unwrap(M), [&](Constant *C) { return Chosen.contains(C); });
}
}
