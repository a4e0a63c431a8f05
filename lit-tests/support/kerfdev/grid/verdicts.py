"""Compiles a file in several forms, and checks that kerf gives each of the file's plans the same verdict in all.

    // FUSES: PLAN                         with no barrier and no condition on the launch
    // FUSES: PLAN => TEXT                 the remark has TEXT
    // REFUSES: PLAN => TEXT               the error has TEXT

A line that starts with `//   ` continues the one before. A form is a language, with a level such as `-O2`, and perhaps
the pass that runs before kerf-fuse. The language `toolkit` is CUDA with its real headers.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from kerfdev.toolchain import ROOT, clang, cuda_flags, opt, run

Form = tuple[str, str, str]
Case = tuple[str, str, str]  # The verdict, the plan and the text.

DIALECTS_H = ROOT / "lit-tests/grid-fusion/Inputs/dialects.h"
PTX = "--cuda-feature=+ptx80"
LANGUAGES = {
    "spir": "-x cl -target spir",
    "spir64": "-x cl -target spir64",
    "spirv64": "-x cl -target spirv64",
    "nvptx64": f"-x cl -target nvptx64-nvidia-cuda -march=sm_90 {PTX} -nogpulib",
    "amdgcn": "-x cl -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib",
    "cuda": f"-x cuda --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_90 {PTX}",
    "hip": "-x hip --cuda-device-only -nogpuinc -nogpulib --offload-arch=gfx90a",
}
OPENCL = [
    ("spir64", "-O2", ""),
    ("spir", "-O0 -g", ""),
    ("spirv64", "-O0", "kerf-work-items"),
    ("nvptx64", "-O2 -g", "kerf-work-items"),
    ("amdgcn", "-O0", "kerf-work-items"),
]
CUDA = [("cuda", "-O2", ""), ("cuda", "-O0 -g", "")]
TOOLKIT = [("toolkit", "-O2 -Xclang -disable-llvm-passes", ""), ("toolkit", "-O2 -gline-tables-only", "")]
HIP = [("hip", "-O2 -g", ""), ("hip", "-O0", "")]
FORMS = {"opencl": OPENCL, "cuda": CUDA, "toolkit": TOOLKIT, "hip": HIP, "all": [*OPENCL, *CUDA, *HIP]}


def cases(source: Path) -> list[Case]:
    text = re.sub(r"\n//   +", " ", source.read_text())
    return re.findall(r"^// (FUSES|REFUSES): (.*?)(?: => (.*))?$", text, re.MULTILINE)


def compile_form(source: str, form: Form, module: str) -> None:
    language, level, before = form
    if language == "toolkit":
        flags = [*cuda_flags(), "--cuda-device-only"]
    else:
        flags = [*LANGUAGES[language].split(), "-include", str(DIALECTS_H)]
    run(*clang(), *flags, *level.split(), "-w", "-c", "-emit-llvm", source, "-o", module)
    if before:
        run(*opt(), f"-passes={before}", module, "-o", module)


def fuse(module: str, plans: list[str]) -> subprocess.CompletedProcess[str]:
    flags = ["-passes=kerf-fuse", "-pass-remarks=kerf", "-disable-output", *(f"-kerf-plan={plan}" for plan in plans)]
    return subprocess.run([*opt(), *flags, module], capture_output=True, text=True)


def faults(module: str, all_cases: list[Case]) -> Iterator[str]:
    """The plans that fuse go into one run."""
    good = [(plan, text) for verdict, plan, text in all_cases if verdict == "FUSES"]
    done = fuse(module, [plan for plan, _ in good])
    remarks = [line for line in done.stderr.splitlines() if "fused" in line]
    if done.returncode != 0:
        yield f"refused or crashed: {done.stderr}"
    else:
        for (plan, text), remark in zip(good, remarks, strict=True):
            if not (text in remark if text else remark.endswith(")'")):
                yield f"{plan}\n  wanted '{text}' in {remark}"
    for _, plan, text in (case for case in all_cases if case[0] == "REFUSES"):
        done = fuse(module, [plan])
        if done.returncode != 1 or not text or text not in done.stderr:
            yield f"{plan}\n  wanted '{text}' in {done.stderr}"


def main(forms: str, source: str, module: str) -> None:
    all_cases, failed = cases(Path(source)), False
    assert all_cases
    for form in FORMS[forms]:
        compile_form(source, form, module)
        for fault in faults(module, all_cases):
            print(f"{' '.join(form)}: {fault}")
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main(*sys.argv[1:])
