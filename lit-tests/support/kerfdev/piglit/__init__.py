"""Reads piglit's OpenCL program tests and checks their results, for any back end.

for test in piglit.parse(path).tests:
    buffers = launch(test)  # Argument index to the buffer's bytes afterwards.
    problems = test.check(buffers)
"""

from kerfdev.piglit.files import Argument, Config, Kind, Test, TestFile, parse, parse_config
from kerfdev.piglit.values import Values

__all__ = ["Argument", "Config", "Kind", "Test", "TestFile", "Values", "parse", "parse_config"]
