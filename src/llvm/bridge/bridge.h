// Shared by the bridge, which exposes what LLVM's C API lacks. Rust declares each function where it calls it.
// The files are compiled as one, so their private names must differ.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Config/llvm-config.h>

#include <cstddef>

/// Borrowed text, in either direction: `Text` in text.rs.
struct KerfText {
  const char *Data;
  size_t Size;

  static KerfText of(llvm::StringRef S) { return {S.data(), S.size()}; }
  llvm::StringRef ref() const { return {Data, Size}; }
};

/// Where the bridge sends text that it does not keep: `TextSink` in text.rs.
struct KerfTextSink {
  void *Target;
  void (*Append)(void *, KerfText);

  void append(llvm::StringRef S) const { Append(Target, KerfText::of(S)); }
};

namespace llvm {
class Module;
class PassBuilder;
class TargetMachine;
} // namespace llvm

/// The default machine for the module's triple, made once for each thread. Null if the host lacks that target.
llvm::TargetMachine *kerfTargetMachine(const llvm::Module &M);

void kerfRegisterLinearInstCombine(llvm::PassBuilder &Builder);
