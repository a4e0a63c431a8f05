"""Downloads the Debian packages that hold the corpus and keeps only their OpenCL sources."""

import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from kerfdev.corpus import CORPUS

PACKAGES = ("piglit", "libgegl-0.4-0", "python3-silx", "python3-pyfai", "pocl-source", "darktable")


def unpack_packages(work: Path) -> Path:
    subprocess.run(["apt-get", "-qq", "-o", "APT::Sandbox::User=root", "download", *PACKAGES], cwd=work, check=True)
    for package in work.glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, work / "root"], check=True)
    return work / "root"


def extract_gegl(root: Path, out: Path) -> None:
    """GEGL's programs are C strings in its libraries. Each is named after its first kernel."""
    out.mkdir()
    libraries = [*root.glob("usr/lib/*/gegl-0.4/*.so"), *root.glob("usr/lib/*/libgegl-0.4.so.0")]
    strings = (string for library in sorted(libraries) for string in library.read_bytes().split(b"\0"))
    # The libraries come in one copy for each instruction set level.
    for program in dict.fromkeys(string for string in strings if b"get_global_id" in string):
        if kernel := re.search(rb"kernel\s+(?:__attribute__.*\s+)?void\s+(\w+)", program):
            name = kernel[1].decode()
            while (out / f"{name}.cl").exists():
                name += "_"
            (out / f"{name}.cl").write_bytes(program)


def extract_pocl(root: Path, out: Path) -> None:
    out.mkdir()
    with tarfile.open(root / "usr/src/pocl.tar.xz") as archive:
        for member in archive:
            if re.search(r"/examples/.*\.cl$", member.name) and (file := archive.extractfile(member)):
                (out / Path(member.name).name).write_bytes(file.read())


def fetch() -> None:
    CORPUS.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CORPUS.parent) as work:
        root, out = unpack_packages(Path(work)), Path(work) / "corpus"
        piglit, python = next(root.glob("usr/lib/*/piglit")), root / "usr/lib/python3/dist-packages"
        shutil.copytree(piglit / "tests/cl/program/execute", out / "piglit")
        shutil.copytree(piglit / "generated_tests/cl", out / "piglit-generated")
        shutil.copytree(python / "silx/resources/opencl", out / "silx")
        shutil.copytree(python / "pyFAI/resources/openCL", out / "pyfai")
        shutil.copytree(root / "usr/share/darktable/kernels", out / "darktable")
        extract_gegl(root, out / "gegl")
        extract_pocl(root, out / "pocl")
        # silx and pyFAI include this aid for editors, and strip the line before they compile.
        (out / "include").mkdir()
        (out / "include/for_eclipse.h").touch()
        if CORPUS.exists():
            shutil.rmtree(CORPUS)
        out.rename(CORPUS)


if __name__ == "__main__":
    fetch()
