"""Times unfolded SVG pictures beside MXNet's plot_network with dot, and beside dot alone on plot_network's file."""

import statistics
import sys
import tempfile
from pathlib import Path

import harness
import models

MODELS = [
    "vision/resnet50_v1",
    "vision/resnet152_v2",
    "gluoncv2/nasnet_4a1056",
    "gluonnlp/bert_12_768_12",
    "gluonnlp/bert_24_1024_16",
    "symbol/lstm_unrolled_2x35",
    "symbol/lstm_unrolled_2x100",
    "gluoncv2/preresnet1001_cifar10",
]
PEER_RUNS = 3


def main() -> int:
    options, names = models.race_options(__doc__, MODELS, limit=60)

    report = harness.Report(
        "Model", "Operators", "mxviz", "plot_network", "Ratio", "dot alone", "Ratio", "Memory", "Peer's"
    )
    gains, gains_on_dot, leaner = [], [], []
    with tempfile.TemporaryDirectory() as scratch:
        picture = Path(scratch) / "picture.svg"
        peer_runs = min(options.runs, PEER_RUNS)
        for model in models.recorded(options.corpus / "zoo.jsonl.xz", names, Path(scratch)):
            theirs = model.symbol.with_suffix(".svg")
            ours = harness.measure([options.mxviz, "plot", *model.arguments, "--no-fold", "-o", picture], options.runs)
            peer_command = [options.mxnet, models.PEER, "plot", model.symbol, theirs, *model.shape_words]
            peer = harness.measure(peer_command, peer_runs, options.limit)
            dot = harness.measure(["dot", "-q", "-Tsvg", "-o", theirs, f"{theirs}.dot"], peer_runs, options.limit)
            gains.append(peer.seconds / ours.seconds)
            gains_on_dot.append(dot.seconds / ours.seconds)
            leaner.append(ours.peak_bytes < peer.peak_bytes)
            against_peer = [peer.time, harness.ratio(gains[-1], peer.bound)]
            against_dot = [dot.time, harness.ratio(gains_on_dot[-1], dot.bound)]
            report.row(model.name, model.operators, ours.time, *against_peer, *against_dot, ours.memory, peer.memory)

    mean, mean_on_dot = statistics.geometric_mean(gains), statistics.geometric_mean(gains_on_dot)
    report.row("Geometric mean", "", "", "", harness.ratio(mean), "", harness.ratio(mean_on_dot), "", "")
    report.target("10 times as fast as plot_network on each model", (gain >= 10 for gain in gains))
    report.target("50 times as fast in the geometric mean", [mean >= 50])
    report.target("less memory on each model", leaner)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
