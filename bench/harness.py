"""What every benchmark shares: its flags, the measuring of whole processes, and the report with its targets."""

import argparse
import os
import platform
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

TIMED_OUT = 124  # timeout(1)'s exit status
SLOW_SECONDS = 10.0


@dataclass(frozen=True)
class Measurement:
    """Medians over the runs. Where the process was stopped, every figure is a lower bound."""

    seconds: float
    cpu_seconds: float
    peak_bytes: int
    stopped: bool = False

    @property
    def bound(self) -> str:
        return "> " if self.stopped else ""

    @property
    def time(self) -> str:
        return self.bound + (f"{self.seconds * 1000:.0f} ms" if self.seconds < 1 else f"{self.seconds:.1f} s")

    @property
    def memory(self) -> str:
        return f"{self.bound}{self.peak_bytes / 2**20:.0f} MiB"


def parser(description: str | None) -> argparse.ArgumentParser:
    """The flags that all benchmarks take. A script may add its own."""
    flags = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    flags.add_argument("mxviz", type=Path, help="an optimised build of the program")
    flags.add_argument("--runs", type=int, default=7, help="timed runs of each command (default: %(default)s)")
    flags.add_argument("--only", default="", metavar="REGEX", help="measure only the rows whose name matches")
    return flags


def _run(command: Command, statuses: Sequence[int]) -> tuple[float, float, int]:
    """Wall time, CPU time and exit status."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=errors) as process:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            errors.seek(0)
            said = errors.read().decode(errors="replace")[-2000:]
            sys.exit(f"{shlex.join(words)}\nended with status {process.returncode}:\n{said}")
    return seconds, usage.ru_utime + usage.ru_stime, process.returncode


def measure(command: Command, runs: int, limit: float = 60, statuses: Sequence[int] = (0,)) -> Measurement:
    """Runs a command once for its memory, which also warms the caches, and then `runs` times for its time.

    A slow command runs only that once, and is stopped after `limit` seconds. Any other exit status than `statuses` ends
    the benchmark, so that a failure cannot pass for speed.
    """
    # A child's peak memory includes that of the process that started it, so GNU time starts it, not Python.
    with tempfile.NamedTemporaryFile("r") as peak:
        watched = ["time", "--quiet", "--format=%M", f"--output={peak.name}", "timeout", str(limit), *command]
        seconds, cpu_seconds, status = _run(watched, [*statuses, TIMED_OUT])
        peak_bytes = int(peak.read()) * 1024
    if status == TIMED_OUT or seconds > SLOW_SECONDS or runs == 0:
        return Measurement(seconds, cpu_seconds, peak_bytes, stopped=status == TIMED_OUT)
    walls, cpus, _ = zip(*(_run(command, statuses) for _ in range(runs)), strict=True)
    return Measurement(statistics.median(walls), statistics.median(cpus), peak_bytes)


def ratio(value: float, bound: str = "") -> str:
    return f"{bound}{value:.0f}x" if value >= 20 else f"{bound}{value:.1f}x"


def _hardware() -> str:
    lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return f"{names[0] if names else platform.machine()}, {len(os.sched_getaffinity(0))} cores"


class Report:
    """A Markdown table on standard output, a row at a time, and then the targets."""

    def __init__(self, *columns: str) -> None:
        self._targets: list[tuple[str, bool]] = []
        print(f"{_hardware()}, load {os.getloadavg()[0]:.1f}\n")
        self.row(*columns)
        self.row("---", *["---:"] * (len(columns) - 1))

    def row(self, *cells: object) -> None:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)

    def target(self, claim: str, holds: Iterable[bool]) -> None:
        """A claim about every one of some rows. With no row, it is not met."""
        outcomes = list(holds)
        self._targets.append((claim, bool(outcomes) and all(outcomes)))

    def finish(self) -> int:
        """Prints the targets, and returns the exit status: 1 when one was missed."""
        print()
        for claim, met in self._targets:
            print(f"- {'met' if met else 'MISSED'}: {claim}")
        return 0 if all(met for _, met in self._targets) else 1
