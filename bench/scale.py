"""Shows how CPU time grows with ten times the inputs, and how memory grows with ten times the weights."""

import itertools
import re
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import harness
import models

INPUTS = 500
WEIGHT_BYTES = 100 * 2**20
MOST_TIME_GROWTH = 13
MOST_MEMORY_GROWTH = 1.5


def without_weights(count: int, folder: Path) -> models.Model:
    return replace(models.many_inputs(count, folder), params=None)


# Each with the exit status of its runs.
KINDS_OF_INPUTS: dict[str, tuple[Callable[[int, Path], models.Model], int]] = {
    "given shapes": (models.many_inputs, 0),
    "no weights": (without_weights, 0),
    "open sizes": (partial(models.many_inputs, batches=[0]), 0),
    "open sizes that add up": (partial(models.many_inputs, batches=[0], axis=0), 0),
    "shapes in conflict": (partial(models.many_inputs, batches=[1, 2, 3]), 1),
}


def time_growths(options: Namespace, report: harness.Report, folder: Path) -> Iterator[float]:
    for command, kind in itertools.product(["check", "summary"], KINDS_OF_INPUTS):
        name = f"{command}, {kind}"
        if not re.search(options.only, name):
            continue
        generate, status = KINDS_OF_INPUTS[kind]
        small, large = (
            harness.measure(
                [options.mxviz, command, *generate(count, folder).arguments], options.runs, statuses=[status]
            )
            for count in (INPUTS, 10 * INPUTS)
        )
        growth = large.cpu_seconds / small.cpu_seconds
        times = [f"{run.cpu_seconds * 1000:.0f} ms" for run in (small, large)]
        report.row(name, f"{INPUTS} inputs", *times, harness.ratio(growth, large.bound))
        yield growth


def reading_weights(command: str, model: models.Model) -> harness.Command:
    assert model.params
    commands: dict[str, harness.Command] = {
        "check": ["check", *model.arguments],
        "page": ["plot", *model.arguments, "-o", model.symbol.with_suffix(".html")],
        "export": ["export", *model.arguments, "-o", "-"],
        "list of arrays": ["summary", model.params],
    }
    return commands[command]


def memory_growths(options: Namespace, report: harness.Report, folder: Path) -> Iterator[float]:
    for command, arrays in itertools.product(["check", "page", "export", "list of arrays"], [1, 1000]):
        name = f"{command}, {'one array' if arrays == 1 else f'{arrays} arrays'}"
        if not re.search(options.only, name):
            continue
        small, large = (
            harness.measure([options.mxviz, *reading_weights(command, models.heavy(size, arrays, folder))], runs=0)
            for size in (WEIGHT_BYTES, 10 * WEIGHT_BYTES)
        )
        growth = large.peak_bytes / small.peak_bytes
        report.row(name, f"{WEIGHT_BYTES // 2**20} MiB", small.memory, large.memory, harness.ratio(growth, large.bound))
        yield growth


def main() -> int:
    options = harness.parser(__doc__).parse_args()
    report = harness.Report("Run", "Size", "At that size", "At ten times", "Growth")
    with tempfile.TemporaryDirectory() as scratch:
        times = list(time_growths(options, report, Path(scratch)))
        memories = list(memory_growths(options, report, Path(scratch)))
    if times:
        report.target(f"at most {MOST_TIME_GROWTH} times the time", (each <= MOST_TIME_GROWTH for each in times))
    if memories:
        claim = f"at most {MOST_MEMORY_GROWTH} times the memory"
        report.target(claim, (each <= MOST_MEMORY_GROWTH for each in memories))
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
