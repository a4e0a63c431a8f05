#include "bridge.h"

#include <llvm-c/Core.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/TargetMachine.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

using llvm::StringRef;

namespace {

/// The child's end of the pipe. It sends an object followed by `Done`, or else the reason why there is none.
int ToParent;
constexpr char Done = '\0';

void send(StringRef Bytes) {
  while (!Bytes.empty()) {
    ssize_t Count = write(ToParent, Bytes.data(), Bytes.size());
    if (Count < 0 && errno != EINTR)
      _exit(1);
    Bytes = Bytes.drop_front(Count < 0 ? 0 : Count);
  }
}

[[noreturn]] void fail(const char *Reason) {
  send(Reason);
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

[[noreturn]] void runChild(LLVMModuleRef M) {
  forgetHostHandlers(LLVMGetModuleContext(M));
  LLVMTargetRef Target;
  LLVMMemoryBufferRef Object;
  char *Reason;
  if (LLVMGetTargetFromTriple(LLVMGetTarget(M), &Target, &Reason))
    fail(Reason);
  LLVMTargetMachineRef Machine = LLVMCreateTargetMachine(Target, LLVMGetTarget(M), "", "", LLVMCodeGenLevelNone,
                                                         LLVMRelocDefault, LLVMCodeModelDefault);
  LLVMSetModuleDataLayout(M, LLVMCreateTargetDataLayout(Machine));
  if (LLVMTargetMachineEmitToMemoryBuffer(Machine, M, LLVMObjectFile, &Reason, &Object))
    fail(Reason);
  send({LLVMGetBufferStart(Object), LLVMGetBufferSize(Object)});
  send({&Done, 1});
  _exit(0);
}

std::string receive(int FromChild) {
  std::string Bytes;
  char Chunk[4096];
  while (ssize_t Count = read(FromChild, Chunk, sizeof Chunk)) {
    if (Count > 0)
      Bytes.append(Chunk, Count);
    else if (errno != EINTR)
      return strerror(errno);
  }
  return Bytes;
}

} // namespace

extern "C" bool kerf_emit_object(LLVMModuleRef M, LLVMMemoryBufferRef *Object, KerfTextSink Failure) {
  int Pipe[2];
  if (pipe(Pipe) != 0) {
    Failure.append(strerror(errno));
    return false;
  }
  pid_t Child = fork();
  if (Child == 0) {
    close(Pipe[0]);
    ToParent = Pipe[1];
    runChild(M);
  }
  std::string Answer = Child < 0 ? strerror(errno) : "";
  close(Pipe[1]);
  Answer += receive(Pipe[0]);
  close(Pipe[0]);
  int Status = 0;
  while (Child > 0 && waitpid(Child, &Status, 0) < 0 && errno == EINTR)
    continue;
  if (WIFSIGNALED(Status) || Answer.empty() || Answer.back() != Done) {
    Failure.append(WIFSIGNALED(Status) ? strsignal(WTERMSIG(Status)) : Answer.c_str());
    return false;
  }
  *Object = LLVMCreateMemoryBufferWithMemoryRangeCopy(Answer.data(), Answer.size() - 1, "");
  return true;
}
