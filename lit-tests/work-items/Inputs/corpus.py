"""Checks that no work-item function is left in any of piglit's files that clang accepts for a triple."""

import re
import sys

from kerfdev import corpus
from kerfdev.toolchain import opt, run

NAMES = "(local|group|global)_(id|size|offset|linear_id)|enqueued_\\w+|num_(sub_)?groups|work_dim|(max_)?sub_group_\\w+"
BUILTIN = re.compile(rf"@_Z\d+get_({NAMES})[jv]\b")

triple = sys.argv[1]
accepted = with_builtins = 0
for program, bitcode in corpus.compiled("piglit", triple):
    after = run(*opt(), "-passes=kerf-work-items", "-S", bitcode)
    if left := BUILTIN.search(after):
        sys.exit(f"{program} still has {left[0]}")
    accepted += 1
    with_builtins += bool(re.search(rf"get_({NAMES})", bitcode.read_text(errors="replace")))
print(f"{triple}: {accepted} files, of which {with_builtins} had work-item calls, and none has now")
