// Stops a host of another LLVM. Such a host gets kerf's libLLVM loaded beside its own, and would crash as soon as one
// of them was handed the other's objects.

#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

namespace {

/// Null unless the host has a copy of its own. Its libraries were loaded first, so a search by name finds theirs.
template <typename Function> Function *hostsOwn(const char *Name, Function *Ours) {
  auto *Found = reinterpret_cast<Function *>(dlsym(RTLD_DEFAULT, Name));
  return Found == Ours ? nullptr : Found;
}

} // namespace

/// Runs as the library is loaded: clang would reject kerf's flags before it called the entry point.
extern "C" void kerf_check_host() {
  if (!hostsOwn("LLVMContextCreate", LLVMContextCreate))
    return;

  fprintf(stderr, "error: this libkerf.so was built for LLVM %s, but is being loaded into ", LLVM_VERSION_STRING);
  unsigned Major = 0, Minor, Patch;
  if (auto *GetVersion = hostsOwn("LLVMGetVersion", LLVMGetVersion)) {
    GetVersion(&Major, &Minor, &Patch);
    fprintf(stderr, "LLVM %u.%u.%u", Major, Minor, Patch);
  } else {
    fputs("a much older one", stderr);
  }
  fprintf(stderr, "; use the tools of LLVM %d, or rebuild kerf with LLVM_CONFIG set to this host's llvm-config\n",
          LLVM_VERSION_MAJOR);

  // llvm::sys::RunInterruptHandlers deletes the output that the host has begun to write.
  if (void *CleanUp = dlsym(RTLD_DEFAULT, "_ZN4llvm3sys20RunInterruptHandlersEv"))
    reinterpret_cast<void (*)()>(CleanUp)();
  _Exit(1);
}
