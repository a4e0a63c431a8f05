#include "bridge.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

using namespace llvm;

struct KerfLocation {
  KerfText File, Directory;
  unsigned Line, Column;
};

namespace {

/// Clang shows an "unsupported" diagnostic with a source caret. Other hosts print it, so make that readable.
class KerfError final : public DiagnosticInfoUnsupported {
public:
  using DiagnosticInfoUnsupported::DiagnosticInfoUnsupported;

  void print(DiagnosticPrinter &Printer) const override {
    if (isLocationAvailable())
      Printer << getLocationStr() << ": ";
    Printer << getMessage();
  }
};

DiagnosticLocation toDiagnosticLocation(LLVMContext &Context, KerfLocation Where) {
  if (Where.Line == 0)
    return {};
  DIFile *File = DIFile::get(Context, Where.File.ref(), Where.Directory.ref());
  auto *Scope = DISubprogram::get(Context, File, "", "", File, Where.Line, nullptr, 0, nullptr, 0, 0, DINode::FlagZero,
                                  DISubprogram::SPFlagZero, nullptr);
  return DebugLoc(DILocation::get(Context, Where.Line, Where.Column, Scope));
}

/// Debug info does not mark system headers, but CUDA's, ROCm's, clang's and the C++ library's all lie in such a folder.
bool isInIncludeFolder(const DILocation *Where) {
  StringRef File = Where->getFilename();
  return is_contained(make_range(sys::path::begin(File), sys::path::end(File)), "include");
}

} // namespace

extern "C" {

void kerf_emit_error(LLVMContextRef C, LLVMValueRef Culprit, KerfLocation Where, KerfText Message, bool IsWarning) {
  LLVMContext &Context = *unwrap(C);
  std::unique_ptr<Function> Nobody(
      Function::Create(FunctionType::get(Type::getVoidTy(Context), false), Function::ExternalLinkage, 0));
  Context.diagnose(KerfError(Culprit ? *unwrap<Function>(Culprit) : *Nobody, Message.ref(),
                             toDiagnosticLocation(Context, Where), IsWarning ? DS_Warning : DS_Error));
}

void kerf_demangle(KerfText Symbol, KerfTextSink Out) {
  std::string Name;
  bool IsMangled = nonMicrosoftDemangle(Symbol.ref(), Name, /*CanHaveLeadingDot=*/false, /*ParseParams=*/false);
  Out.append(IsMangled ? StringRef(Name) : Symbol.ref());
}

void kerf_demangle_parameters(KerfText Symbol, KerfTextSink Out) {
  std::string Name = Symbol.ref().str();
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Name.c_str()))
    return;
  if (char *List = Demangler.getFunctionParameters(nullptr, nullptr)) {
    Out.append(StringRef(List));
    std::free(List);
  }
}

void kerf_user_location(LLVMValueRef Inst, KerfText *File, KerfText *Directory, unsigned *Line, unsigned *Column) {
  const DILocation *Where = unwrap<Instruction>(Inst)->getDebugLoc().get();
  if (!Where)
    return;
  // Step out to the calls, but only to other files: the user's own kernel may be in such a header too.
  for (const DILocation *Call = Where->getInlinedAt(); Call && isInIncludeFolder(Where); Call = Call->getInlinedAt())
    if (Call->getLine() != 0 && Call->getFilename() != Where->getFilename())
      Where = Call;
  *File = KerfText::of(Where->getFilename());
  *Directory = KerfText::of(Where->getDirectory());
  *Line = Where->getLine();
  *Column = Where->getColumn();
}

bool kerf_has_errors(LLVMContextRef C) { return unwrap(C)->getDiagHandlerPtr()->HasErrors; }

void kerf_emit_remark(LLVMValueRef Fn, bool Missed, KerfText Name, KerfLocation Where, KerfText Message) {
  Function &F = *unwrap<Function>(Fn);
  DiagnosticLocation Location = toDiagnosticLocation(F.getContext(), Where);
  if (Missed)
    F.getContext().diagnose(OptimizationRemarkMissed("kerf", Name.ref(), Location, &F.front()) << Message.ref());
  else
    F.getContext().diagnose(OptimizationRemark("kerf", Name.ref(), Location, &F.front()) << Message.ref());
}
}
