"""Runs spir64 and nvptx64 IR on the host, through runtime.c."""

import array
import ctypes
import re
from pathlib import Path

from kerfdev.toolchain import llvm_tool, run

ORDERS = {"forward": 0, "backward": 1, "shuffled": 2}

# What has to change in a device's IR for the host's back end to take it.
RETARGETING = [
    (r"^target (triple|datalayout).*", ""),
    (r"\b(spir_kernel|spir_func|ptx_kernel) ", ""),
    (r'"target-(cpu|features)"="[^"]*"', ""),
    (r"llvm\.nvvm\.read\.ptx\.sreg\.(\w+)\.(\w)", r"sreg_\1_\2"),
    (r"llvm\.nvvm\.barrier[\w.]*", "_Z7barrierj"),
]


class Program:
    def __init__(self, ir, library):
        for pattern, replacement in RETARGETING:
            ir = re.sub(pattern, replacement, ir, flags=re.MULTILINE)
        # On the host a barrier runs the other work-items, so its attributes must not promise anything.
        ir = re.sub(r"^(declare .*@_Z7barrierj\([^)]*\)).*", r"\1", ir, flags=re.MULTILINE)
        bodies = dict(re.findall(r"^define [^@]*@(\w+)(.*?)^}", ir, flags=re.MULTILINE | re.DOTALL))
        waiting = {name.removeprefix("__clang_ocl_kern_imp_") for name, body in bodies.items() if "barrier" in body}
        runtime = Path(__file__).with_name("runtime.c")
        run(llvm_tool("clang"), "-w", "-shared", "-fPIC", runtime, "-x", "ir", "-", "-o", library, stdin=ir)
        self.library, self.waiting = ctypes.CDLL(str(library)), waiting

    def launch(self, kernel, arguments, size, groups, order):
        """An argument is an array, which is changed in place, or an int."""
        words = [each.buffer_info()[0] if isinstance(each, array.array) else each for each in arguments]
        shape = (ctypes.c_uint * 4)(*size, *groups)
        function, has_barriers = self.library[kernel], kernel in self.waiting
        if not self.library.launch(function, (ctypes.c_size_t * 16)(*words), shape, ORDERS[order], has_barriers):
            raise AssertionError(f"the work-items of {kernel} met different barriers")
