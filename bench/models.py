"""The models that benchmarks run on: recorded ones from the corpus, and generated ones of any size."""

import argparse
import importlib
import itertools
import json
import lzma
import math
import os
import random
import re
import struct
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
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


def _write_zeros(path: Path, shapes: dict[str, list[int]]) -> Path:
    """A weights file of float32 arrays. Their zeros are holes in the file, so they take no room on the disk."""
    with path.open("wb") as file:
        file.write(struct.pack("<QQQ", 0x112, 0, len(shapes)))
        for shape in shapes.values():
            file.write(struct.pack(f"<Iii{len(shape)}qiii", 0xF993FAC9, 0, len(shape), *shape, 1, 0, 0))
            file.seek(4 * math.prod(shape), os.SEEK_CUR)
        file.write(struct.pack("<Q", len(shapes)))
        file.writelines(struct.pack("<Q", len(name)) + name.encode() for name in shapes)
    return path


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


def many_inputs(count: int, folder: Path, *, batches: Sequence[int] = (1,), axis: int = 1) -> Model:
    """Inputs that each pass a dense layer into one Concat. They take their batch sizes from `batches` in turn.

    A batch size of 0 is left open, and the file declares the rest of that shape.
    """
    net = _Builder()
    shapes = {}
    weights = {}
    ends = []
    for batch in itertools.islice(itertools.cycle(batches), count):
        source = net.add("null", __shape__=(0, 4))
        weight = net.add("null")
        ends.append(net.add("FullyConnected", source, weight, num_hidden=4, no_bias=True))
        weights[net.nodes[weight]["name"]] = [4, 4]
        if batch:
            shapes[net.nodes[source]["name"]] = [batch, 4]
    net.add("Concat", *ends, num_args=count, dim=axis)
    model = net.write(f"inputs {count}", folder)
    return replace(model, shapes=shapes, params=_write_zeros(folder / "inputs.params", weights))


def heavy(size: int, arrays: int, folder: Path) -> Model:
    """Dense layers side by side, whose weights have `size` bytes in all."""
    net = _Builder()
    units = size // (arrays * 16 * 4)
    ends = [net.dense(0, units) for _ in range(arrays)]
    net.add("Concat", *ends, num_args=arrays, dim=1)
    weights = {node["name"]: [units, 16] for node in net.nodes[1:] if node["op"] == "null"}
    return replace(net.write(f"heavy {size}", folder), params=_write_zeros(folder / "heavy.params", weights))
