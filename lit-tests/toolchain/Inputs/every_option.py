import re
import sys

from kerfdev.robustness.passes import listed
from kerfdev.toolchain import ROOT

ROWS = [line for line in (ROOT / "README.md").read_text().splitlines() if line.startswith("|")]


def pages_of(name):
    links = [link for row in ROWS if f"`{name}`" in row for link in re.findall(r"\((docs/[\w-]+\.md)", row)]
    return "".join((ROOT / link).read_text() for link in links)


def options_of(name):
    return {re.split(r"[=\[]", usage)[0] for usage in listed()[name]}


# The steps of kerf-vulkan share its page. A pipeline also takes the options of its passes, which have their own.
names = [name for name in listed() if not re.match(r"kerf-vulkan-|print<kerf-help>|kerf-reflect", name)]
described = {
    option for name in names for option in options_of(name) if re.search(rf"[`<;]{option}[`=\[;>]", pages_of(name))
}
missing = [name for name in names if not pages_of(name)]
missing += [f"{name}<{option}>" for name in names for option in sorted(options_of(name) - described)]
if missing:
    sys.exit(f"the manual lacks {', '.join(missing)}")
print(f"the manual has {len(names)} passes and {len(described)} options")
