#include "bridge.h"

#include <llvm-c/Core.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>
#include <llvm/Target/TargetMachine.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace {

/// The child's end of the pipe. Each message is a `Header` and so many bytes: an object, or else why there is none.
int ToParent;

struct Header {
  size_t Size;
  size_t IsObject;
};

void send(StringRef Bytes) {
  while (!Bytes.empty()) {
    ssize_t Count = write(ToParent, Bytes.data(), Bytes.size());
    if (Count < 0 && errno != EINTR)
      _exit(1);
    Bytes = Bytes.drop_front(Count < 0 ? 0 : Count);
  }
}

void sendMessage(StringRef Bytes, bool IsObject) {
  Header Head{Bytes.size(), IsObject};
  send({reinterpret_cast<const char *>(&Head), sizeof Head});
  send(Bytes);
}

[[noreturn]] void fail(const char *Reason) {
  sendMessage(Reason, /*IsObject=*/false);
  _exit(1);
}

/// The host's handlers would delete its output files, or recover and carry on as a second host.
void forgetHostHandlers(LLVMContextRef Context) {
  for (int Signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, SIGINT, SIGTERM, SIGPIPE})
    signal(Signal, SIG_DFL);
  LLVMResetFatalErrorHandler();
  LLVMInstallFatalErrorHandler(fail);
  auto Diagnose = [](LLVMDiagnosticInfoRef Info, void *) {
    if (LLVMGetDiagInfoSeverity(Info) == LLVMDSError)
      fail(LLVMGetDiagInfoDescription(Info));
  };
  LLVMContextSetDiagnosticHandler(Context, Diagnose, nullptr);
}

/// Frees no machine function, so that no later one can have the address of an earlier one.
struct HoardingPassManager final : legacy::PassManager {
  void add(Pass *P) override {
    static const AnalysisID Freeing = std::unique_ptr<Pass>(createFreeMachineFunctionPass())->getPassID();
    if (P->getPassID() != Freeing)
      legacy::PassManager::add(P);
  }
};

void compileAndSend(Module &M) {
  std::unique_ptr<TargetMachine> Machine = kerfCreateTargetMachine(M);
  if (!Machine)
    fail("this LLVM was built without it");
  Machine->setOptLevel(CodeGenOptLevel::None);
  M.setDataLayout(Machine->createDataLayout());
  SmallString<0> Object;
  raw_svector_ostream Stream(Object);
  auto &Passes = *new HoardingPassManager; // It owns the machine functions.
  if (Machine->addPassesToEmitFile(Passes, Stream, nullptr, CodeGenFileType::ObjectFile))
    fail("it cannot write objects");
  Passes.run(M);
  sendMessage(Object, /*IsObject=*/true);
}

std::string receive(int FromChild) {
  std::string Bytes;
  char Chunk[4096];
  while (ssize_t Count = read(FromChild, Chunk, sizeof Chunk)) {
    if (Count > 0)
      Bytes.append(Chunk, Count);
    else if (errno != EINTR)
      break;
  }
  return Bytes;
}

} // namespace

/// Fills `Objects` in order, and returns how many it made. If that is not all, `Failure` says why.
extern "C" size_t kerf_emit_objects(LLVMModuleRef *Modules, size_t Count, LLVMMemoryBufferRef *Objects,
                                    KerfTextSink Failure) {
  int Pipe[2];
  if (pipe(Pipe) != 0) {
    Failure.append(strerror(errno));
    return 0;
  }
  pid_t Child = fork();
  if (Child == 0) {
    close(Pipe[0]);
    ToParent = Pipe[1];
    forgetHostHandlers(LLVMGetModuleContext(Modules[0]));
    for (LLVMModuleRef M : ArrayRef(Modules, Count))
      compileAndSend(*unwrap(M));
    _exit(0);
  }
  if (Child < 0)
    Failure.append(strerror(errno));
  close(Pipe[1]);
  std::string Answer = receive(Pipe[0]);
  close(Pipe[0]);
  int Status = 0;
  while (Child > 0 && waitpid(Child, &Status, 0) < 0 && errno == EINTR)
    continue;
  if (WIFSIGNALED(Status))
    Failure.append(strsignal(WTERMSIG(Status)));

  size_t Made = 0;
  Header Head;
  for (StringRef Rest = Answer; Made < Count && Rest.size() >= sizeof Head; Rest = Rest.drop_front(Head.Size)) {
    memcpy(&Head, Rest.data(), sizeof Head);
    Rest = Rest.drop_front(sizeof Head);
    if (!Head.IsObject)
      Failure.append(Rest);
    if (!Head.IsObject || Rest.size() < Head.Size)
      break;
    Objects[Made++] = LLVMCreateMemoryBufferWithMemoryRangeCopy(Rest.data(), Head.Size, "");
  }
  return Made;
}
