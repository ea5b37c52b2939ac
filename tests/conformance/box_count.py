#!/usr/bin/env python3
"""Check that the default picture of every model in some suites has few enough boxes to read."""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cases
import conform
import pictures

MOST_BOXES = 100


def judge(options: argparse.Namespace, case: dict[str, Any], corpus: Path) -> tuple[int, str]:
    """The number of boxes, and what is wrong with the picture, if anything."""
    with tempfile.TemporaryDirectory() as scratch:
        trial = conform.Trial(options, case, corpus, Path(scratch))
        path = trial.folder / "model.svg"
        try:
            done = trial.mxviz("plot", trial.model, "-o", path)
        except conform.Wrong as crash:
            return 0, str(crash)
        if not path.exists():
            return 0, "" if "error" in case else conform.first_line(done.stderr)
        picture = pictures.Svg(path)
    if not 0 < len(picture.boxes) <= MOST_BOXES:
        return len(picture.boxes), f"{len(picture.boxes)} boxes"
    return len(picture.boxes), f"{picture.overlaps()} pairs of boxes overlap" if picture.overlaps() else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mxviz")
    parser.add_argument("suites", nargs="+", type=Path)
    parser.add_argument("--jobs", type=int, default=2)
    parser.set_defaults(keep=None)
    options = parser.parse_args()
    work = [(case, suite.parent) for suite in options.suites for case in cases.read_suite(suite)]
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda item: judge(options, *item), work))
    faults = [f"WRONG {case['id']}: {fault}" for (case, _), (_, fault) in zip(work, results, strict=True) if fault]
    most = max((count for count, _ in results), default=0)
    print(*faults, f"boxes: {len(work) - len(faults)} of {len(work)} right, at most {most} in a picture", sep="\n")
    return 0 if work and not faults else 1


if __name__ == "__main__":
    sys.exit(main())
