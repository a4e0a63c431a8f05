"""Reads layout reports, and checks them against docs/schema."""

import functools
import json
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator
from referencing import Registry, Resource
from referencing.jsonschema import DRAFT202012

from kerfdev import toolchain

SCHEMAS = toolchain.ROOT / "docs" / "schema"

Report = dict[str, Any]


@functools.cache
def _validator(reference: str) -> Draft202012Validator:
    registry: Registry[Any] = Registry()
    for path in SCHEMAS.glob("*.json"):
        resource: Resource[Any] = DRAFT202012.create_resource(json.loads(path.read_text()))
        registry = registry.with_resource(path.name, resource)
    return Draft202012Validator({"$ref": reference}, registry=registry.crawl())


def validate(report: Report) -> None:
    """Raises jsonschema's ValidationError. Each section is checked too, whether or not layout.json names it."""
    _validator("layout.json").validate(report)
    for key in report["sections"]:
        for kernel in report["kernels"]:
            if key in kernel:
                _validator(f"{key}.json").validate(kernel[key])
            for argument in kernel["args"]:
                if key in argument:
                    _validator(f"{key}.json#/$defs/argument").validate(argument[key])


def load(path: Path | str) -> Report:
    report: Report = json.loads(Path(path).read_text())
    validate(report)
    return report


def report_on(module: Path | str, *options: str) -> Report:
    """Runs kerf-layout on a file of IR."""
    passes = f"-passes=kerf-layout<{';'.join(['json=-', *options])}>"
    report: Report = json.loads(toolchain.run(*toolchain.opt(), passes, "-disable-output", module))
    validate(report)
    return report
