"""Validates the layout report on standard input, and prints it one fact to a line, for FileCheck."""

import json
import sys

from kerfdev import layout


def text(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def show(label: str, value: object) -> None:
    if value and isinstance(value, list) and isinstance(value[0], dict):
        for item in value:
            print(f"{label}:", *(f"{key}={text(field)}" for key, field in item.items()))
    else:
        print(f"{label}: {text(value)}")


report = json.load(sys.stdin)
layout.validate(report)
for kernel in report.pop("kernels"):
    print("kernel", text(kernel.pop("name")))
    for key, value in kernel.items():
        show(f"  {key}", value)
print("module")
for key, value in report.items():
    show(f"  {key}", value)
