"""Finds what `scripts/setup test` installs for Vulkan."""

import ctypes.util
import functools
import os
import re
import shutil
from pathlib import Path

from kerfdev.toolchain import TOOLS, run

HOST = Path(os.environ.get("KERF_VULKAN_HOST", TOOLS / "vulkan-host/debug/vulkan-host"))

_CONDA = TOOLS / "vulkan"
_OLDEST_VALIDATOR = 2026


@functools.cache
def validator() -> Path | None:
    found = shutil.which("spirv-val", path=_CONDA / "bin") or shutil.which("spirv-val")
    year = found and re.search(r"(\d{4})\.", run(found, "--version"))
    return Path(found) if found and year and int(year[1]) >= _OLDEST_VALIDATOR else None


def lavapipe() -> Path | None:
    """The driver's manifest."""
    manifests = [path for prefix in (_CONDA, Path("/usr")) for path in prefix.glob("share/vulkan/icd.d/lvp_icd*.json")]
    return manifests[0] if manifests else None


def missing() -> str | None:
    """Says what the tests that execute Vulkan code lack and how to get it, if they lack anything."""
    needs = {
        f"spirv-val {_OLDEST_VALIDATOR} or later": validator(),
        "lavapipe": lavapipe(),
        "the Vulkan loader": ctypes.util.find_library("vulkan"),
        "the example host": HOST.exists(),
    }
    lacking = ", ".join(name for name, found in needs.items() if not found)
    return f"missing {lacking}: put micromamba on PATH and run scripts/setup test" if lacking else None
