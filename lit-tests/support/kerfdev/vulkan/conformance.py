"""Runs piglit's OpenCL program tests through kerf-vulkan, and prints each file that does not pass in full.

It fails unless expected-failures.toml lists each of those for the device, with that kind of failure.
"""

import argparse
import enum
import os
import pickle
import re
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from kerfdev import corpus, piglit, vulkan
from kerfdev.toolchain import ToolError

EXPECTED_FAILURES = Path(__file__).with_name("expected-failures.toml")


class Verdict(enum.IntEnum):
    """From best to worst. A file gets the worst of its tests'."""

    PASS = 0
    WRONG = 1
    NOT_LAUNCHED = 2
    NOT_COMPILED = 3


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    detail: str = ""


@dataclass(frozen=True)
class Prepared:
    """A compiled test file. Running it takes neither LLVM nor the corpus."""

    suite: str
    name: str
    tests: tuple[piglit.Test, ...]
    error: str | None

    def layout(self, root: Path) -> Path:
        return vulkan.output(root / self.suite / self.name)


def prepare(program: corpus.Program, root: Path, triple: str, options: Sequence[str]) -> Prepared:
    error = None
    try:
        vulkan.lower(
            corpus.compile_ir(program, triple), root / program.suite / program.name, ["global-offset", *options]
        )
    except ToolError as failure:
        found = re.search(r"error: (.*)", str(failure))
        error = ("clang: " if isinstance(failure, corpus.Rejected) else "") + (found[1] if found else str(failure))
    return Prepared(program.suite, program.name, piglit.parse(program.path).tests, error)


def host_argument(argument: piglit.Argument) -> vulkan.Argument:
    if argument.kind is piglit.Kind.BUFFER:
        return vulkan.Buffer(argument.data)
    if (given := argument.settings) and argument.kind is piglit.Kind.SAMPLER:
        return vulkan.Sampler(given["normalized_coords"] == "1", given["addressing_mode"], given["filter_mode"])
    if given:
        size, form = [int(given["image_width"]), int(given["image_height"])], "image_channel_"
        return vulkan.Image(argument.data, given["image_type"], size, given[f"{form}order"], given[f"{form}data_type"])
    return vulkan.Local(len(argument.data)) if argument.kind is piglit.Kind.LOCAL else argument.data


def run_test(host: vulkan.Host, layout: Path, test: piglit.Test) -> Outcome:
    arguments = [host_argument(argument) for argument in test.arguments]
    try:
        result = host.launch(layout, test.kernel, arguments, test.global_size, test.local_size, test.global_offset)
    except vulkan.LaunchError as error:
        return Outcome(Verdict.NOT_LAUNCHED, f"{test.name}: {error}")
    problems = test.check(result.buffers)
    return Outcome(Verdict.WRONG, f"{test.name}: {problems[0]}") if problems else Outcome(Verdict.PASS)


def run_file(host: vulkan.Host, file: Prepared, root: Path) -> list[Outcome]:
    if file.error:
        return [Outcome(Verdict.NOT_COMPILED, file.error)] * len(file.tests)
    return [run_test(host, file.layout(root), test) for test in file.tests]


def run_files(files: Sequence[Prepared], root: Path, jobs: int, device: str | None) -> tuple[str, list[list[Outcome]]]:
    """Also returns the device's full name. Each job has its own host, and takes the next file when it is free."""
    outcomes: list[list[Outcome]] = [[] for _ in files]
    waiting = iter(range(len(files)))

    def job(_: int) -> str:
        with vulkan.Host(device) as host:
            for index in waiting:
                outcomes[index] = run_file(host, files[index], root)
            return host.device

    with ThreadPoolExecutor(jobs) as pool:
        (name,) = set(pool.map(job, range(jobs)))
    return name, outcomes


def report(suite: str, results: Sequence[tuple[Prepared, list[Outcome]]]) -> None:
    passed_files = passed_tests = 0
    for file, outcomes in results:
        worst = max(outcomes, key=lambda outcome: outcome.verdict)
        passed = outcomes.count(Outcome(Verdict.PASS))
        passed_tests += passed
        if worst.verdict is Verdict.PASS:
            passed_files += 1
        else:
            share = f"{len(outcomes) - passed} of {len(outcomes)}"
            print(f"{worst.verdict.name} {suite}/{file.name} ({share}): {worst.detail}")
    tests = sum(len(outcomes) for _, outcomes in results)
    print(f"{suite}: {passed_files} of {len(results)} files pass, {passed_tests} of {tests} tests")


def expected_failures(device: str) -> set[tuple[str, Verdict]]:
    tables = tomllib.loads(EXPECTED_FAILURES.read_text())
    rows = [row for name, table in tables.items() if name in ("all", *vulkan.FORM) or name in device for row in table]
    return {(file, Verdict[row["kind"].upper().replace("-", "_")]) for row in rows for file in row["files"]}


def unexpected_failures(device: str, results: Sequence[tuple[Prepared, list[Outcome]]]) -> list[str]:
    failures = {(short_name(file.name), each.verdict) for file, outcomes in results for each in outcomes}
    expected = expected_failures(device)
    unexpected = sorted(
        it for it in failures if not any(fnmatch(it[0], name) and it[1] is kind for name, kind in expected)
    )
    return [f"{name} ({verdict.name})" for name, verdict in unexpected if verdict is not Verdict.PASS]


def short_name(path: str) -> str:
    return re.sub(r"^builtin-|(-\d\.\d\.generated)?\.\w+$", "", Path(path).name)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/piglit", description=__doc__)
    add = parser.add_argument
    add("pattern", nargs="?", default="", help="take the files whose SUITE/PATH matches this regular expression")
    add("--every", type=int, default=1, metavar="N", help="take only every Nth of them")
    add("--triple", default="spir64")
    add("--option", action="append", default=[], help="pass this to kerf-vulkan; repeats")
    add("--device", metavar="NAME", help="run on the device with this in its name, instead of lavapipe")
    add("--jobs", type=int, default=os.cpu_count() or 1, metavar="N")
    add("--prepare", type=Path, metavar="DIR", help="only compile, into this folder")
    add("--prepared", type=Path, metavar="DIR", help="run what --prepare compiled, which needs no LLVM")
    return parser.parse_args()


def main(arguments: argparse.Namespace, root: Path) -> None:
    def wanted(suite: str, name: str) -> bool:
        return re.search(arguments.pattern, f"{suite}/{name}") is not None

    index = root / "index.pickle"
    if arguments.prepared:
        files = [file for file in pickle.loads(index.read_bytes()) if wanted(file.suite, file.name)][:: arguments.every]
    else:
        programs = [
            each for suite in corpus.PIGLIT_SUITES for each in corpus.programs(suite) if wanted(suite, each.name)
        ]
        with ThreadPoolExecutor(arguments.jobs) as pool:
            files = list(
                pool.map(
                    lambda each: prepare(each, root, arguments.triple, arguments.option), programs[:: arguments.every]
                )
            )
    if not files:
        raise ToolError(f"no file matches '{arguments.pattern}'")
    if arguments.prepare:
        index.write_bytes(pickle.dumps(files))
        return
    device, outcomes = run_files(files, root, arguments.jobs, arguments.device)
    print("device:", device)
    results = list(zip(files, outcomes, strict=True))
    for suite in dict.fromkeys(file.suite for file in files):
        report(suite, [(file, each) for file, each in results if file.suite == suite])
    if names := unexpected_failures(device, results):
        raise ToolError(f"{EXPECTED_FAILURES} does not expect {', '.join(names)}")


if __name__ == "__main__":
    given = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            main(given, (given.prepare or given.prepared or Path(scratch)).resolve())
        except ToolError as error:
            sys.exit(f"kerf: {error}")
