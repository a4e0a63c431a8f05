import os
import subprocess
import sys
from pathlib import Path

from kerfdev import docs, toolchain

CARGO = """mkdir -p "$CARGO_TARGET_DIR/release"
ln -sf "$KERF_PLUGIN" "$(dirname "$KERF_PLUGIN")/kerf-clspv" "$CARGO_TARGET_DIR/release"
"""
MAKEFILE = "made: app.c; clang -O2 $(shell pkg-config --cflags kerf) app.c -o made\n"

home = Path(sys.argv[1])
for name, text in {"bin/cargo": CARGO, "scripts/setup": "", "scripts/install": 'exec "$INSTALL" "$@"'}.items():
    (home / name).parent.mkdir(parents=True, exist_ok=True)
    (home / name).write_text(f"#!/bin/sh\n{text}\n")
    (home / name).chmod(0o755)

blocks = docs.read_blocks(toolchain.ROOT / "docs/install.md")
example = next(block for block in docs.read_blocks(toolchain.ROOT / "README.md") if "file=app.c" in block.words)
(home / "app.c").write_text(example.text)
(home / "CMakeLists.txt").write_text(next(block.text for block in blocks if block.words == ["cmake"]))
(home / "Makefile").write_text(MAKEFILE)

commands = [block.text.replace("-22", "") for block in blocks if block.words == ["console"]]
script = f"""{"".join(commands)}
mv .local "a prefix" && PKG_CONFIG_PATH="$HOME/a prefix/lib/pkgconfig"
{commands[-1]}
make --silent && ./made
source "$(dirname "$INSTALL")/common.sh" && (PATH=/nowhere kerf_cargo build) || true
"""
environment = {
    "HOME": str(home),
    "PATH": f"{home / 'bin'}:{os.environ['PATH']}",
    "INSTALL": str(toolchain.ROOT / "scripts/install"),
    "CARGO_TARGET_DIR": "relative",  # To the caller's folder, which is not the checkout.
}
sys.exit(subprocess.call(["bash", "-euc", script], cwd=home, env={**os.environ, **environment}))
