"""Compares the kernarg segments of a layout report with the metadata in the back end's assembly.

kernarg.py REPORT.json CODE.s
"""

import re
import sys
from pathlib import Path

from kerfdev import layout

kernels = layout.load(sys.argv[1])["kernels"]
described = re.split(r"^  - \.", Path(sys.argv[2]).read_text(), flags=re.M)[1:]
for kernel, text in zip(kernels, described, strict=True):
    size = int(re.search(r"\.kernarg_segment_size: (\d+)", text)[1])
    hidden = re.search(r"\.offset: +(\d+)\n.*\n +\.value_kind: +hidden", text)
    expected = {"size": size, "hidden_offset": hidden and int(hidden[1])}
    assert kernel["kernarg_segment"] == expected, (kernel["name"], kernel["kernarg_segment"], expected)
    print(f"{kernel['name']}: {size} bytes, hidden at {expected['hidden_offset']}")
