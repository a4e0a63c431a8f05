import re
import subprocess

from kerfdev import toolchain


def printed(pipeline):
    flags = ["-print-pipeline-passes", "-disable-verify", "-disable-output", f"-passes={pipeline}"]
    return toolchain.run(*toolchain.opt(), *flags, stdin="").strip()


command = [*toolchain.opt(), "-disable-output", "-passes=print<kerf-help>"]
listing = subprocess.run(command, input="", capture_output=True, text=True, check=True).stderr
for name in re.findall(r"^(\S*kerf-\S+)", listing, re.MULTILINE):
    once = printed(name)
    assert "kerf-" in once and "anonymous" not in once and printed(once) == once, (name, once)
    print(once)
