"""Reads PTX, SASS or AMDGPU assembly, and checks that the kernels `apart_*` have no fma and that `together` has one."""

import re
import sys

KERNEL = r"^(?:\.visible \.entry )?([a-z]\w*)[:(]"
CONTRACTION = r"\b(?:fma\.rn|[FDH]FMA|v_(?:pk_)?(?:fma|mad|mac|fmac)(?:_legacy)?_(?:f\d|mix)).*"
# ptxas also spells constants and lone sums and products of halves as an fma, with a zero or a one.
NO_CONTRACTION = r"HFMA2.*(-RZ|, 1, 1,)"

_, *parts = re.split(KERNEL, sys.stdin.read(), flags=re.MULTILINE)
found = {
    name: [line for line in re.findall(CONTRACTION, code) if not re.match(NO_CONTRACTION, line)]
    for name, code in zip(parts[::2], parts[1::2], strict=True)
}
apart = {name: lines for name, lines in found.items() if name.startswith("apart_")}
assert len(apart) >= 28, list(found)
assert found["together"]
assert not any(apart.values()), {name: lines[0] for name, lines in apart.items() if lines}
