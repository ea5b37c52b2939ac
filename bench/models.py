"""The models that benchmarks run on: recorded ones from the corpus, and generated ones of any size."""

import argparse
import importlib
import json
import lzma
import random
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness

HERE = Path(__file__).resolve().parent
PEER = HERE / "peer.py"


@dataclass(frozen=True)
class Model:
    name: str
    symbol: Path
    shapes: dict[str, list[int]]
    operators: int
    params: Path | None = None

    @property
    def shape_words(self) -> list[str]:
        """As peer.py takes them."""
        return [f"{name}={','.join(map(str, shape))}" for name, shape in self.shapes.items()]

    @property
    def arguments(self) -> list[str | Path]:
        """MODEL and its flags, as mxviz takes them."""
        weights: list[str | Path] = ["--params", self.params] if self.params else []
        return [self.symbol, *weights, *(word for shape in self.shape_words for word in ("--shape", shape))]


def add_corpus_flags(flags: argparse.ArgumentParser, *, mxnet: bool = True) -> None:
    flags.add_argument("--corpus", type=Path, required=True, help="the folder that holds zoo.jsonl.xz")
    if mxnet:
        flags.add_argument("--mxnet", type=Path, required=True, metavar="PYTHON", help="a Python with MXNet 1.9.1")


def race_options(description: str | None, names: Sequence[str], limit: float) -> tuple[argparse.Namespace, list[str]]:
    """The flags of a race against MXNet, and those of `names` that --only leaves."""
    flags = harness.parser(description)
    add_corpus_flags(flags)
    flags.add_argument("--limit", type=float, default=limit, help="seconds until a peer is stopped (%(default)s)")
    options = flags.parse_args()
    chosen = [name for name in names if re.search(options.only, name)]
    if not chosen:
        flags.error("--only matches no model")
    return options, chosen


def _write(name: str, symbol: dict[str, Any], shapes: dict[str, list[int]], folder: Path) -> Model:
    path = folder / (re.sub(r"\W+", "_", name) + "-symbol.json")
    path.write_text(json.dumps(symbol, indent=2), encoding="utf-8")
    return Model(name, path, shapes, sum(node["op"] != "null" for node in symbol["nodes"]))


def recorded(suite: Path, ids: Sequence[str], folder: Path, *, weights: bool = False) -> Iterator[Model]:
    """Writes these cases of a suite into `folder`, in this order. Seeded weights need NumPy."""
    with lzma.open(suite, "rt", encoding="utf-8") as lines:
        found = {case["id"]: case for case in map(json.loads, lines) if case["id"] in ids}
    for name in ids:
        case = found[name]
        symbol = case.get("symbol") or json.loads((suite.parent / case["symbol_file"]).read_text(encoding="utf-8"))
        model = _write(name, symbol, case["shapes"], folder)
        if weights:
            sys.path.append(str(HERE.parent / "tests" / "conformance"))
            cases = importlib.import_module("cases")
            params = model.symbol.with_suffix(".params")
            cases.write_params(params, case, cases.variables(case, suite.parent))
            model = Model(name, model.symbol, model.shapes, model.operators, params)
        yield model


class _Builder:
    def __init__(self) -> None:
        self.nodes: list[dict[str, Any]] = [{"op": "null", "name": "data", "inputs": []}]
        self.operators = 0

    def add(self, op: str, *inputs: int, **attrs: object) -> int:
        self.operators += op != "null"
        node = {"op": op, "name": f"{op.lower()}{len(self.nodes)}", "inputs": [[source, 0, 0] for source in inputs]}
        self.nodes.append(node | {"attrs": {key: str(value) for key, value in attrs.items()}})
        return len(self.nodes) - 1

    def dense(self, source: int, units: int = 16) -> int:
        return self.add("FullyConnected", source, self.add("null"), num_hidden=units, no_bias=True)

    def write(self, name: str, folder: Path) -> Model:
        variables = [index for index, node in enumerate(self.nodes) if node["op"] == "null"]
        symbol = {
            "nodes": self.nodes,
            "arg_nodes": variables,
            "heads": [[len(self.nodes) - 1, 0, 0]],
            "attrs": {"mxnet_version": ["int", 10901]},
        }
        return _write(name, symbol, {"data": [1, 16]}, folder)


def repeated(operators: int, folder: Path) -> Model:
    """One residual unit after another."""
    net, last = _Builder(), 0
    while net.operators < operators:
        last = net.add("elemwise_add", last, net.dense(net.add("relu", net.dense(last))))
    return net.write(f"repeated {operators}", folder)


def irregular(operators: int, folder: Path) -> Model:
    """Randomly wired cells, so that few stretches are alike."""
    choose = random.Random(0)
    net, last = _Builder(), 0
    while net.operators < operators:
        cell, unread = [last], {last}
        for _ in range(choose.randint(8, 24)):
            inputs = choose.sample(cell[-6:], min(len(cell), choose.randint(1, 2)))
            unary = choose.choice(["relu", "tanh", "sigmoid"])
            cell.append(net.add(unary if len(inputs) == 1 else "elemwise_add", *inputs))
            unread = unread.difference(inputs) | {cell[-1]}
        last = net.dense(net.add("add_n", *sorted(unread), num_args=len(unread)))
    return net.write(f"irregular {operators}", folder)


def wide(branches: int, folder: Path) -> Model:
    """Short branches side by side, from one input to one Concat."""
    net = _Builder()
    ends = [net.dense(net.add("relu", net.dense(0)), 4) for _ in range(branches)]
    net.add("Concat", *ends, num_args=branches, dim=1)
    return net.write(f"wide {branches}", folder)
