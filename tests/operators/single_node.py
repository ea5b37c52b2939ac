"""Graphs of one operator, written as JSON so that they can hold what MXNet's front ends would not write."""

import itertools
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from graphs import case, mx
from record import load_symbol


class Whole(NamedTuple):
    """An input of whole numbers, from `low` to below `high`."""

    shape: Sequence[int]
    low: int
    high: int
    dtype: str = "float32"


def one_node(op: str, name: str, inputs: Sequence[str], attrs: dict[str, Any]) -> dict[str, Any]:
    """The symbol file in which any operator, by the name that it has there, reads the variables `inputs`."""
    node = {
        "op": op,
        "name": name,
        "attrs": {key: str(value) for key, value in attrs.items()},
        "inputs": [[i, 0, 0] for i in range(len(inputs))],
    }
    return {
        "nodes": [*({"op": "null", "name": each, "inputs": []} for each in inputs), node],
        "arg_nodes": list(range(len(inputs))),
        "heads": [[len(inputs), 0, 0]],
    }


NODE_NUMBERS = itertools.count()
MAJOR, MINOR, PATCH = (int(part[0]) for part in mx.__version__.split("."))
VERSION = ["int", MAJOR * 10000 + MINOR * 100 + PATCH]


def apply(op: str, *inputs: Any, **attrs: Any) -> Any:
    """Any operator as a Symbol that reads the Symbols `inputs`, so that several can share one graph."""
    ports = [f"port{i}" for i in range(len(inputs))]
    graph = one_node(op, f"{op.strip('_')}_{next(NODE_NUMBERS)}", ports, attrs)
    graph["attrs"] = {"mxnet_version": VERSION}
    visible = len(load_symbol(json.dumps(graph)).get_internals()) - len(inputs)
    graph["heads"] = [[len(inputs), index, 0] for index in range(visible)]
    symbol = load_symbol(json.dumps(graph))
    return symbol(**dict(zip(ports, inputs))) if inputs else symbol


def single(
    op: str,
    variant: str,
    *inputs: Any,
    numpy_mode: bool = False,
    resized: Sequence[Sequence[int]] = (),
    refused: bool = False,
    runs: bool = True,
    blocked: bool = False,
    given: str = "float32",
    **attrs: Any,
) -> dict[str, Any]:
    """Each input is a shape or a Whole, and `resized` gives them second shapes. `given` is the dtype of the former."""
    numpy_mode = numpy_mode or MAJOR > 1 or op.startswith("_np")
    names = [f"x{i}" for i in range(len(inputs))]
    wholes = {name: entry for name, entry in zip(names, inputs) if isinstance(entry, Whole)}
    symbol = one_node(op, "y", names, attrs)
    symbol["attrs"] = {
        "mxnet_version": VERSION,
        "is_np_shape": ["int", int(numpy_mode)],
    }
    if not refused:
        visible = len(load_symbol(json.dumps(symbol)).get_internals()) - len(inputs)
        symbol["heads"] = [[len(inputs), index, 0] for index in range(visible)]
    return case(
        f"{op}-{variant}" if variant else op,
        symbol,
        numpy_mode=numpy_mode,
        refused=refused,
        runs=runs,
        blocked=blocked,
        resized=dict(zip(names, resized)),
        dtypes={name: wholes[name].dtype if name in wholes else given for name in names},
        ranges={name: (whole.low, whole.high) for name, whole in wholes.items()},
        **{name: wholes[name].shape if name in wholes else entry for name, entry in zip(names, inputs)},
    )
