"""Times the answer to each hostile file of the tests, beside `wc` of 64 MiB. Needs the tests' Python packages."""

import contextlib
import importlib
import re
import sys
import tempfile
from pathlib import Path

import harness


def main() -> int:
    options = harness.parser(__doc__).parse_args()
    sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "cli"))
    hostile = importlib.import_module("hostile")
    mxviz = options.mxviz.resolve()
    with tempfile.NamedTemporaryFile() as text:
        text.write(b"[0, 0], " * 2**23)
        text.flush()
        peer = harness.measure(["wc", "--words", text.name], options.runs)

    report = harness.Report("Input", "Exit status", "Time", "Against wc", "Memory")
    answers = []
    for name, case in hostile.CASES.items():
        if not re.search(options.only, name):
            continue
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            ours = harness.measure([mxviz, *case.write()], options.runs, statuses=[case.status])
        answers.append(ours)
        report.row(name, case.status, ours.time, harness.ratio(ours.seconds / peer.seconds), ours.memory)
    report.target("each within a second", (answer.seconds <= 1 for answer in answers))
    report.target("each within 1 GiB", (answer.peak_bytes <= 2**30 for answer in answers))
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
