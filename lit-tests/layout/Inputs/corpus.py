"""Every piglit program that clang accepts gets a valid report, with one entry for each of its kernels."""

import json
import re

from kerfdev import corpus, layout, toolchain

programs = kernels = 0
for suite in corpus.PIGLIT_SUITES:
    for program, bitcode in corpus.compiled(suite, "spir64"):
        # One run prints the report and then the module with its layout applied, which opt verifies.
        output = toolchain.run(*toolchain.opt(), "-passes=kerf-layout<json=-;apply>", "-S", bitcode)
        report, end = json.JSONDecoder().raw_decode(output)
        layout.validate(report)
        defined = re.findall(r"^define [^@]*spir_kernel [^@]*@([\w.]+)", output[end:], re.MULTILINE)
        assert [kernel["name"] for kernel in report["kernels"]] == defined, program
        programs += 1
        kernels += len(defined)
print(f"{programs} programs, {kernels} kernels")
assert programs > 600
