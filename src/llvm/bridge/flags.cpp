#include "bridge.h"

#include <llvm/Support/CommandLine.h>

using namespace llvm;

namespace {

using Flag = cl::list<std::string>;

cl::OptionCategory Category("kerf options");

Flag flag(StringRef Name, StringRef Value, StringRef Help) {
  return Flag(Name, cl::value_desc(Value), cl::desc(Help), cl::cat(Category));
}

// In the order of `Flag` in flags.rs.
Flag Flags[] = {
    flag("kerf-passes", "pipeline", "What kerf runs inside clang or lld"),
    flag("kerf-source", "file", "A further IR file for kerf-fuse to link in"),
    flag("kerf-merge", "name:src,slot.src,slot", "Fuse the RenderScript kernels in these slots"),
    flag("kerf-invoke", "name:src,slot", "Export a RenderScript invokable under a second name"),
    flag("kerf-plan", "text", "A grid-kernel fusion plan"),
    flag("kerf-plan-file", "file", "A file of grid-kernel fusion plans"),
    flag("kerf-reflect", "file", "Write the layout JSON of the final module"),
    flag("kerf-path", "name=path", "A path that a pass's option can give as @name"),
};

} // namespace

extern "C" {
size_t kerf_flag_count(unsigned Which) { return Flags[Which].size(); }
KerfText kerf_flag_value(unsigned Which, size_t Index) { return KerfText::of(Flags[Which][Index]); }
}
