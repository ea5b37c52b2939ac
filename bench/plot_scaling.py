"""Shows how the cost of a picture, folded and not, grows when a model gets ten times as deep or as wide."""

import itertools
import re
import sys
import tempfile
from pathlib import Path

import harness
import models

SERIES = [(models.repeated, 5_000), (models.irregular, 5_000), (models.wide, 300)]
VIEWS = {"unfolded": ["--no-fold"], "folded": []}
MOST_GROWTH = 12


def main() -> int:
    options = harness.parser(__doc__).parse_args()
    report = harness.Report("Model", "Sizes", "Time", "Ten times", "Growth", "Memory", "Ten times", "Growth")
    times, memories = [], []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for (generate, size), (view, flags) in itertools.product(SERIES, VIEWS.items()):
            name = f"{generate.__name__}, {view}"
            if not re.search(options.only, name):
                continue
            command = [options.mxviz, "plot", *flags, "-o", folder / "picture.svg"]
            small, large = (
                harness.measure([*command, *generate(count, folder).arguments], options.runs)
                for count in (size, 10 * size)
            )
            times.append(large.seconds / small.seconds)
            memories.append(large.peak_bytes / small.peak_bytes)
            time = [small.time, large.time, harness.ratio(times[-1], large.bound)]
            memory = [small.memory, large.memory, harness.ratio(memories[-1], large.bound)]
            report.row(name, f"{size:,} and {10 * size:,}", *time, *memory)
    report.target(f"at most {MOST_GROWTH} times the time", (growth <= MOST_GROWTH for growth in times))
    report.target(f"at most {MOST_GROWTH} times the memory", (growth <= MOST_GROWTH for growth in memories))
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
