"""Fails unless the first JSON file says all that the second does. It may have more keys."""

import json
import sys
from pathlib import Path


def check(new, old, where):
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{where}.{key} is gone"
            check(new[key], value, f"{where}.{key}")
    elif isinstance(old, list):
        for index, pair in enumerate(zip(new, old, strict=True)):
            check(*pair, f"{where}[{index}]")
    else:
        assert new == old, f"{where} was {old!r}, and is {new!r}"


check(*(json.loads(Path(name).read_text()) for name in sys.argv[1:]), "report")
