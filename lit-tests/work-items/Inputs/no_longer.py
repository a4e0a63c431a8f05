"""usage: no_longer.py KERNEL PEER FILE...: in each file of IR or assembly, KERNEL has at most PEER's instructions."""

import re
import sys
from pathlib import Path


def length(kernel, text):
    body = re.search(rf"^(?:define .*@|\.visible \.entry )?{kernel}[(:](?s:(.*?))^(?:}}|\s*s_endpgm)", text, re.M)[1]
    instructions = re.findall(r"^\s+[%a-z].*", body, re.M)
    assert not any(re.search(r"\bcall(?!.*@llvm\.)|s_swappc", each) for each in instructions), f"{kernel} makes a call"
    return len(instructions)


kernel, peer, *files = sys.argv[1:]
for file in map(Path, files):
    own, bound = (length(name, file.read_text()) for name in (kernel, peer))
    print(f"{file.name}: {own} instructions against {bound}")
    assert 3 < own <= bound
