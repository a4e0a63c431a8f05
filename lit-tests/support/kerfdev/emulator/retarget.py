"""Edits a device's textual IR so that the host's back end takes it."""

import re

_EDITS = [
    (r"^(target (triple|datalayout)|!nvvm\.annotations).*", ""),
    (r"^(attributes #\d+ = ).*", r"\1{ nounwind }"),
    (r'\b(spir_func|spir_kernel|ptx_kernel|amdgpu_kernel) |\bimmarg\b|syncscope\("[\w-]+"\)', ""),
    # The host reaches kernels and variables by name.
    (r"\b(hidden|protected|dso_local) ", ""),
    ("externally_initialized constant", "global"),
    # Dynamic shared memory gets a fixed size.
    (r"external (\w+ )?addrspace\(3\) global \[0 x .*", "global [65536 x i8] zeroinitializer, align 256"),
    # There is one address space. LLVM's parser corrects the names of the intrinsics that this changes.
    (r",? addrspace\(\d+\)", ""),
    (r"\baddrspacecast\b", "bitcast"),
    ("PU3AS0", "P"),  # Clang 19 spells out AMDGPU's generic address space in a symbol, which C cannot.
    # kerf's assembly only copies a register, to hide its value from the optimiser.
    (r'asm "(add.u\d+ [^"]*|[^"]*opaque \d+)", "[^"]*"', 'asm "", "=r,0"'),
]


def for_the_host(ir: str) -> str:
    """A device's intrinsic becomes a plain function: `llvm.nvvm.barrier0` is `nvvm_barrier0`."""
    ir = _pass_structs_by_address(ir)
    ir = re.sub(r"@llvm\.((nvvm|amdgcn)\.[\w.]*)", lambda found: "@" + found[1].replace(".", "_"), ir)
    for pattern, replacement in _EDITS:
        ir = re.sub(pattern, replacement, ir, flags=re.MULTILINE)
    return ir


def _pass_structs_by_address(ir: str) -> str:
    """Every argument of a kernel is then one word."""
    annotated = re.findall(r'ptr @([\w.]+), !"kernel"', ir)  # How LLVM 19 marks NVPTX's kernels.

    def edit(header: re.Match[str]) -> str:
        is_kernel = "_kernel " in header[1] or header[2] in annotated
        return re.sub(r"\bby(val|ref)\([^)]*\)", "", header[0]) if is_kernel else header[0]

    return re.sub(r"^define ([^@]*)@([\w.]+).*", edit, ir, flags=re.MULTILINE)
