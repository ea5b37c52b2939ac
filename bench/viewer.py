"""Times the way from the command to the first picture in a browser that is already open, beside Netron's.

Also times panning and search in ResNet-1001 with every block open. Needs `npm ci`, Chromium, and Netron from PyPI,
which is served on loopback with its telemetry and update check off.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import harness
import models

LARGEST = "gluoncv2/preresnet1001_cifar10"
BESIDE_NETRON = ["gluoncv2/nasnet_4a1056", "symbol/lstm_unrolled_2x35", LARGEST]
SUITES = {"zoo": [*BESIDE_NETRON, "symbol/lstm_unrolled_2x100"], "public": ["gluonts-deepar"]}
QUERY = "stage3_preresunit78"
PEER_RUNS = 3


def in_browser(kind: str, **job: object) -> Any:
    """Each job has a browser of its own, so nothing is cached."""
    job |= {"kind": kind, "chromium": os.environ.get("CHROMIUM") or shutil.which("chromium")}
    command = ["node", str(models.HERE / "browser.js"), json.dumps(job, default=str)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def our_seconds(options: argparse.Namespace, model: models.Model, page: Path) -> float:
    command = [options.mxviz.resolve(), "plot", *model.arguments, "-o", page]
    times: list[float] = [in_browser("mxviz", command=command, file=page) for _ in range(max(options.runs, 1))]
    return statistics.median(times)


def netron_seconds(options: argparse.Namespace, model: models.Model) -> tuple[float, str]:
    """And "> " where it was stopped. A slow model runs only once."""
    times: list[float] = []
    for _ in range(max(min(options.runs, PEER_RUNS), 1)):
        seconds = in_browser("netron", program=options.netron, file=model.symbol, limit=options.limit)
        if seconds is None:
            return options.limit, "> "
        times.append(seconds)
        if seconds > harness.SLOW_SECONDS:
            break
    return statistics.median(times), ""


def report_fully_open(report: harness.Report, page: Path) -> None:
    frames = in_browser("frames", file=page, query=QUERY)
    pan = frames["pan"]
    search = frames["search"]
    slow_frame = statistics.quantiles(pan, n=20)[-1]
    print(f"\n{LARGEST}, fully open:")
    print(f"- a frame of panning: median {statistics.median(pan):.0f} ms, 95th percentile {slow_frame:.0f} ms")
    print(f"- a key of a search: median {statistics.median(search):.0f} ms, slowest {max(search):.0f} ms")
    report.target("ResNet-1001's page is under 10 MB", [page.stat().st_size < 10e6])
    report.target("fully open, 95% of the frames of a pan take under 34 ms", [slow_frame < 34])
    report.target("fully open, each key of a search is answered in 100 ms", [max(search) < 100])


def main() -> int:
    flags = harness.parser(__doc__)
    models.add_corpus_flags(flags, mxnet=False)
    flags.add_argument("--netron", default="netron", metavar="PROGRAM", help="Netron's command (default: %(default)s)")
    flags.add_argument("--limit", type=float, default=30, help="seconds after which Netron is stopped (default: 30)")
    options = flags.parse_args()
    chosen = {suite: [name for name in names if re.search(options.only, name)] for suite, names in SUITES.items()}
    if not any(chosen.values()):
        flags.error("--only matches no model")

    report = harness.Report("Model", "Operators", "mxviz", "Page", "Netron", "Ratio")
    gains: list[float] = []  # over Netron
    alone: list[float] = []  # the seconds of the models that Netron is not tried on
    pages: dict[str, Path] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for suite, names in chosen.items():
            for model in models.recorded(options.corpus / f"{suite}.jsonl.xz", names, Path(scratch)):
                page = model.symbol.with_suffix(".html")
                pages[model.name] = page
                ours = our_seconds(options, model, page)
                against_peer = ["", ""]
                if model.name in BESIDE_NETRON:
                    peer, bound = netron_seconds(options, model)
                    gains.append(peer / ours)
                    against_peer = [f"{bound}{peer:.1f} s", harness.ratio(gains[-1], bound)]
                else:
                    alone.append(ours)
                size = f"{page.stat().st_size / 1e6:.1f} MB"
                report.row(model.name, model.operators, f"{ours:.2f} s", size, *against_peer)
        if LARGEST in pages:
            report_fully_open(report, pages[LARGEST])

    if gains:
        report.target("under a fifth of Netron's time on each model", (gain > 5 for gain in gains))
    if alone:
        most = options.limit / 5
        report.target(f"under {most:g} s, a fifth of Netron's limit, on the others", (time < most for time in alone))
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
