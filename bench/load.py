"""Times loading and inference of the largest public model beside Python's `import mxnet` alone."""

import sys
import tempfile
from pathlib import Path

import harness
import models

LARGEST = "gluonts-deepar"


def main() -> int:
    flags = harness.parser(__doc__)
    models.add_corpus_flags(flags)
    options = flags.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (model,) = models.recorded(options.corpus / "public.jsonl.xz", [LARGEST], Path(scratch))
        ours = harness.measure([options.mxviz, "outputs", *model.arguments, "--json"], options.runs)
    peer = harness.measure([options.mxnet, "-c", "import mxnet"], options.runs)

    gain = peer.seconds / ours.seconds
    report = harness.Report("Model", "Operators", "mxviz outputs", "import mxnet", "Ratio")
    report.row(model.name, model.operators, ours.time, peer.time, harness.ratio(gain))
    report.target("under a twentieth of the time of `import mxnet`", [gain > 20])
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
