"""Drives one process of examples/vulkan-host. Needs no LLVM."""

import json
import os
import select
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from kerfdev.toolchain import TOOLS, ToolError
from kerfdev.vulkan import tools


@dataclass(frozen=True)
class Buffer:
    """The first contents of a global or constant buffer."""

    data: bytes


@dataclass(frozen=True)
class Local:
    """The size of a `local` pointer argument."""

    size: int


@dataclass(frozen=True)
class Same:
    """The buffer of an earlier argument, bound a second time."""

    index: int


@dataclass(frozen=True)
class Image:
    """The order and the data type are OpenCL's names without `CL_`. The layers come last in the size."""

    data: bytes = field(repr=False)
    shape: str
    size: Sequence[int]
    order: str
    data_type: str


@dataclass(frozen=True)
class Sampler:
    normalized: bool
    addressing: str
    filter: str


# Plain bytes are a scalar, vector or struct. None is a null buffer.
Argument = Buffer | Same | Local | Image | Sampler | bytes | None


@dataclass(frozen=True)
class Result:
    buffers: dict[int, bytes]  # By argument index.
    seconds: list[float]  # Of each run, by the device's clock.
    printed: str = ""
    printed_all: bool = True


class LaunchError(ToolError):
    """The host refused the launch, crashed or ran out of time. The Host remains usable."""


class Host:
    """Runs on lavapipe, or with `device` on the installed device that has this text in its name."""

    def __init__(self, device: str | None = None, timeout: float = 300) -> None:
        self._command = [str(tools.HOST), "--device", device or ""]
        self._environment = dict(os.environ)
        if device is None:
            driver = tools.lavapipe()
            if not driver:
                raise ToolError(tools.missing())
            self._environment |= {"VK_DRIVER_FILES": str(driver), "MESA_SHADER_CACHE_DIR": str(TOOLS / "mesa-cache")}
        self._timeout = timeout
        self._files = tempfile.TemporaryDirectory()
        self._start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        self._files.cleanup()

    def launch(
        self,
        layout: Path,
        kernel: str,
        arguments: Sequence[Argument],
        global_size: Sequence[int],
        local_size: Sequence[int] | None = None,
        global_offset: Sequence[int] | None = None,
        repeat: int = 1,
        **others: object,
    ) -> Result:
        request = {
            "layout": str(layout),
            "kernel": kernel,
            "args": [self._describe(index, argument) for index, argument in enumerate(arguments)],
            "global_size": global_size,
            "local_size": local_size,
            "global_offset": global_offset,
            "repeat": repeat,
            **others,
        }
        if self._process.poll() is not None:
            self._start()
        print(json.dumps(request), file=self._process.stdin, flush=True)
        answer = self._answer()
        indices = [index for index, argument in enumerate(arguments) if isinstance(argument, Buffer | Image)]
        return Result({index: self._file(index).read_bytes() for index in indices}, **answer)

    def _file(self, index: int) -> Path:
        return Path(self._files.name) / str(index)

    def _describe(self, index: int, argument: Argument) -> dict[str, object]:
        if argument is None:
            return {"buffer": None}
        if isinstance(argument, Same):
            return {"buffer": str(self._file(argument.index))}
        if isinstance(argument, Sampler):
            return {"sampler": asdict(argument)}
        if isinstance(argument, Image):
            self._file(index).write_bytes(argument.data)
            described = {"size": argument.size, "order": argument.order, "data_type": argument.data_type}
            return {"image": {"file": str(self._file(index)), **described}}
        if isinstance(argument, Buffer):
            self._file(index).write_bytes(argument.data)
            return {"buffer": str(self._file(index))}
        return {"local": argument.size} if isinstance(argument, Local) else {"bytes": list(argument)}

    def _start(self) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, text=True, env=self._environment)
        self.device: str = self._answer()["device"]

    def _stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def _answer(self) -> Any:
        output = self._process.stdout
        assert output
        if not select.select([output], [], [], self._timeout)[0]:
            self._stop()
            raise LaunchError(f"no answer within {self._timeout} s")
        line = output.readline()
        if not line:
            raise LaunchError(f"the host exited with {self._process.wait()}")
        answer = json.loads(line)
        if "error" in answer:
            raise LaunchError(answer["error"])
        return answer
