"""Times diff beside export of the same model, and its growth with depth, faults and width."""

import itertools
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import harness
import models
import numpy as np
import onnx
from onnx import helper, numpy_helper

MODELS = ["vision/resnet50_v1", "gluonnlp/bert_12_768_12"]
DEPTHS = [2_000, 8_000, 32_000]
FAULT_SPACING = 50  # nodes
FAULTS_IN_A_ROW = [250, 1_000, 4_000]
READERS = [1_250, 5_000, 20_000]  # of one tensor


def with_faults(model: models.Model) -> Path:
    """A copy with a tanh for a relu every so often."""
    symbol = json.loads(model.symbol.read_text(encoding="utf-8"))
    for start in range(0, len(symbol["nodes"]) - FAULT_SPACING, FAULT_SPACING):
        next(node for node in symbol["nodes"][start : start + FAULT_SPACING] if node["op"] == "relu")["op"] = "tanh"
    path = model.symbol.with_name("faulty-symbol.json")
    path.write_text(json.dumps(symbol, indent=2), encoding="utf-8")
    return path


def onnx_file(path: Path, nodes: list[onnx.NodeProto], weights: list[onnx.TensorProto]) -> Path:
    ends = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, None]) for name in ("x", "y")]
    ends[0].type.tensor_type.shape.dim[1].dim_value = 8
    graph = helper.make_graph(nodes, path.stem, ends[:1], ends[1:], weights)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), path)
    return path


def chain(path: Path, count: int, op: str) -> Path:
    """`count` times: add the input, and apply `op`."""
    names = ["x", *(f"t{index}" for index in range(1, count)), "y"]
    nodes = []
    for before, after in itertools.pairwise(names):
        nodes += [
            helper.make_node("Add", [before, "x"], [f"{after}_sum"]),
            helper.make_node(op, [f"{after}_sum"], [after]),
        ]
    return onnx_file(path, nodes, [])


def fan(path: Path, count: int, seed: int) -> Path:
    """`count` dense layers that read the input."""
    arrays = np.random.default_rng(seed).normal(size=(count, 8, 2)).astype("float32")
    nodes = [helper.make_node("MatMul", ["x", f"w{index}"], [f"t{index}"]) for index in range(count)]
    nodes.append(helper.make_node("Concat", [node.output[0] for node in nodes], ["y"], axis=1))
    return onnx_file(path, nodes, [numpy_helper.from_array(array, f"w{index}") for index, array in enumerate(arrays)])


def stresses(folder: Path) -> Iterator[tuple[str, int, Path, Path, int]]:
    """What is stressed, how much, the two files, and the exit status."""
    first, second = folder / "first.onnx", folder / "second.onnx"
    for count in FAULTS_IN_A_ROW:
        yield "faults in a row", count, chain(first, count, "Tanh"), chain(second, count, "Relu"), 1
    for count in READERS:
        yield "readers of one tensor", count, fan(first, count, 0), first, 0
        yield "readers, all with other weights", count, first, fan(second, count, 1), 1


def main() -> int:
    flags = harness.parser(__doc__)
    models.add_corpus_flags(flags)
    options = flags.parse_args()
    names = [name for name in MODELS if re.search(options.only, name)]

    report = harness.Report("Model", "Against", "Files", "diff", "export", "Ratio", "Memory")
    costs, lean = [], []
    per_operator: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = Path(scratch) / "ours.onnx", Path(scratch) / "theirs.onnx"
        for model in models.recorded(options.corpus / "zoo.jsonl.xz", names, Path(scratch), weights=True):
            assert model.params
            export = harness.measure([options.mxviz, "export", *model.arguments, "-o", ours], options.runs)
            peer = [options.mxnet, models.PEER, "export", model.symbol, theirs, model.params, *model.shape_words]
            subprocess.run(peer, check=True, capture_output=True)
            for label, other, statuses in (("our export", ours, (0,)), ("MXNet's export", theirs, (0, 1, 3))):
                diff = harness.measure(
                    [options.mxviz, "diff", *model.arguments, other], options.runs, statuses=statuses
                )
                files = model.params.stat().st_size + other.stat().st_size
                costs.append(diff.seconds / export.seconds)
                lean.append(diff.peak_bytes < 2 * files)
                cells = [f"{files / 2**20:.0f} MiB", diff.time, export.time, harness.ratio(costs[-1]), diff.memory]
                report.row(model.name, label, *cells)

        for depth in DEPTHS:
            model = models.repeated(depth, Path(scratch))
            for label, other, status in (("itself", model.symbol, 0), ("a copy with faults", with_faults(model), 1)):
                diff = harness.measure(
                    [options.mxviz, "diff", *model.arguments, other], options.runs, statuses=[status]
                )
                per_operator.setdefault(label, []).append(diff.seconds / model.operators)
                report.row(model.name, label, "", diff.time, "", "", diff.memory)

        for label, count, first, second, status in stresses(Path(scratch)):
            diff = harness.measure([options.mxviz, "diff", first, second], options.runs, statuses=[status])
            per_operator.setdefault(label, []).append(diff.seconds / count)
            report.row(f"{count:,} {label}", "", "", diff.time, "", "", diff.memory)

    report.target("at most 3 times as long as export", (cost <= 3 for cost in costs))
    report.target("memory under twice the size of the two files", lean)
    growth = (times[-1] <= 2 * times[0] for times in per_operator.values())
    report.target("at 16 times the size, at most twice the time for each operator", growth)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
