"""Times the export of models with their weights beside MXNet's own exporter, and beside `cp` of the weights file."""

import sys
import tempfile
from pathlib import Path

import harness
import models

MODELS = ["vision/resnet50_v1", "gluonnlp/bert_12_768_12"]
PEER_RUNS = 3
SPARE_BYTES = 60_000_000


def main() -> int:
    options, names = models.race_options(__doc__, MODELS, limit=300)

    report = harness.Report("Model", "Weights", "mxviz", "MXNet", "Ratio", "cp", "Against cp", "Memory", "Peer's")
    gains, against_copy, lean = [], [], []
    with tempfile.TemporaryDirectory() as scratch:
        target = Path(scratch) / "result"
        for model in models.recorded(options.corpus / "zoo.jsonl.xz", names, Path(scratch), weights=True):
            assert model.params
            weights = model.params.stat().st_size
            ours = harness.measure([options.mxviz, "export", *model.arguments, "-o", target], options.runs)
            copy = harness.measure(["cp", "--reflink=never", model.params, target], options.runs)
            peer_command = [options.mxnet, models.PEER, "export", model.symbol, target, model.params]
            peer = harness.measure([*peer_command, *model.shape_words], min(options.runs, PEER_RUNS), options.limit)
            gains.append(peer.seconds / ours.seconds)
            against_copy.append(ours.seconds / copy.seconds)
            lean.append(ours.peak_bytes < 1.5 * weights + SPARE_BYTES)
            peers = [peer.time, harness.ratio(gains[-1], peer.bound), copy.time, harness.ratio(against_copy[-1])]
            report.row(model.name, f"{weights / 2**20:.0f} MiB", ours.time, *peers, ours.memory, peer.memory)

    report.target("10 times as fast as MXNet on each model", (gain >= 10 for gain in gains))
    report.target("at most 3 times as long as cp", (cost <= 3 for cost in against_copy))
    report.target("memory under 1.5 times the weights plus 60 MB", lean)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
