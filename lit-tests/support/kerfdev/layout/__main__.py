"""Checks layout reports against docs/schema: python3 -m kerfdev.layout REPORT.json..."""

import sys

from kerfdev.layout import load

for name in sys.argv[1:]:
    load(name)
