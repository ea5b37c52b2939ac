"""Times a figure for one page beside the folded picture of the same model, both as SVG."""

import re
import sys
import tempfile
from pathlib import Path

import harness
import models
from plot import MODELS

PAGES = ["slide", "a4"]
MOST_SECONDS = 0.5


def main() -> int:
    flags = harness.parser(__doc__)
    models.add_corpus_flags(flags, mxnet=False)
    options = flags.parse_args()
    names = [name for name in MODELS if re.search(options.only, name)]

    report = harness.Report("Model", "Page", "Folded picture", "Figure", "Ratio")
    times = []
    with tempfile.TemporaryDirectory() as scratch:
        for model in models.recorded(options.corpus / "zoo.jsonl.xz", names, Path(scratch)):
            command = [options.mxviz, "plot", *model.arguments, "-o", "-"]
            folded = harness.measure(command, options.runs)
            for page in PAGES:
                figure = harness.measure([*command, "--page", page], options.runs)
                times.append(figure.seconds)
                report.row(model.name, page, folded.time, figure.time, harness.ratio(figure.seconds / folded.seconds))

    report.target(f"each figure in under {MOST_SECONDS} s", (seconds < MOST_SECONDS for seconds in times))
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
