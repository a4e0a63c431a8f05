"""Validates a module, and prints its header and its reflection with their values: records.py MODULE [ENV]"""

import re
import sys
from pathlib import Path

from kerfdev import vulkan
from kerfdev.toolchain import run
from kerfdev.vulkan import tools

vulkan.validate(Path(sys.argv[1]), *sys.argv[2:])
text = run(tools.validator().with_name("spirv-dis"), sys.argv[1])
values = dict(re.findall(r"(%\w+) = Op(?:String|Constant %uint) (.*)", text))
for line in text.splitlines():
    if re.search(r"; Version|Op(Capability|Extension|MemoryModel|EntryPoint|ExecutionMode)\b", line):
        print(line.strip())
    elif record := re.search(r"OpExtInst %void %\w+ (.*)", line):
        print(re.sub(r"%\w+", lambda name: values.get(name[0], "_"), record[1]))
