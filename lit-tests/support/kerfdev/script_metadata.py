"""Adds RenderScript metadata to a module, so that a test can say in one line what takes many in IR.

An argument is a file of IR to copy first (- for standard input), an entry, or a file of entries as @FILE:
    NAME=SIGNATURE                                    a kernel, after a dummy root in slot 0
    reduce=NAME,SIZE,ACCUMULATOR,SIGNATURE[,INITIALIZER[,COMBINER[,OUTCONVERTER]]]
    fold=NAME                                         a simple reduction
    invoke=NAME
    variable=NAME
"""

import sys

ONE_NAME = {"fold": "reduce", "invoke": "func", "variable": "var"}


def node(*fields: str) -> str:
    return (
        "!{"
        + ", ".join(field if field.startswith("!") else f'!"{field}"' if field else "null" for field in fields)
        + "}"
    )


entries = []
for argument in sys.argv[1:]:
    if argument.startswith("@"):
        with open(argument[1:]) as listing:
            entries += listing.read().split()
    elif "=" in argument:
        entries.append(argument)
    else:
        with open(0 if argument == "-" else argument) as module:
            print(module.read())

lists: dict[str, list[str]] = {}
for key, value in (entry.split("=") for entry in entries):
    if key == "reduce":
        name, size, accumulator, signature, *helpers = value.split(",")
        lists.setdefault("reduce", []).append(node(name, size, node(accumulator, signature), *helpers))
    elif key in ONE_NAME:
        lists.setdefault(ONE_NAME[key], []).append(node(value))
    else:
        lists.setdefault("foreach_name", [node("root")]).append(node(key))
        lists.setdefault("foreach", [node("0")]).append(node(value))

number = 9000
for name, nodes in lists.items():
    print(f"!\\23rs_export_{name} = !{{{', '.join(f'!{number + index}' for index in range(len(nodes)))}}}")
    for text in nodes:
        print(f"!{number} = {text}")
        number += 1
