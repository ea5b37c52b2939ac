"""Writes the small models and weights that tests need."""

import json
import struct
from pathlib import Path

import numpy as np

DTYPE_CODES = {"float32": 0, "float64": 1, "float16": 2, "int64": 6}
LIST_HEADER = struct.pack("<QQ", 0x112, 0)


def shape_bytes(shape):
    return struct.pack(f"<i{len(shape)}q", len(shape), *shape)


def dense_record(array):
    head = struct.pack("<Ii", 0xF993FAC9, 0) + shape_bytes(array.shape)
    return head + struct.pack("<iii", 1, 0, DTYPE_CODES[array.dtype.name]) + array.tobytes()


def row_sparse_record(shape, values, rows):
    head = struct.pack("<Ii", 0xF993FAC9, 1) + shape_bytes(values.shape) + shape_bytes(shape)
    head += struct.pack("<iiii", 1, 0, DTYPE_CODES[values.dtype.name], DTYPE_CODES["int64"]) + shape_bytes([len(rows)])
    return head + values.tobytes() + np.array(rows, "int64").tobytes()


def write_params(path, arrays):
    """Each of `arrays` is an array, or the bytes of a record."""
    count = struct.pack("<Q", len(arrays))
    records = b"".join(array if isinstance(array, bytes) else dense_record(array) for array in arrays.values())
    names = b"".join(struct.pack("<Q", len(name.encode())) + name.encode() for name in arrays)
    Path(path).write_bytes(LIST_HEADER + count + records + count + names)
    return path


def write_chain(path, names, op="Flatten", **attributes):
    """An input with the first name, then a node for each of the others."""
    nodes = [{"op": "null", "name": names[0], "inputs": []}]
    nodes += [{"op": op, "name": name, "attrs": attributes, "inputs": [[i, 0, 0]]} for i, name in enumerate(names[1:])]
    Path(path).write_text(json.dumps({"nodes": nodes, "arg_nodes": [0], "heads": [[len(nodes) - 1, 0, 0]]}))
    return path


def symbol(*nodes, heads=None):
    """Writes net-symbol.json. A node is a variable's name, or (op, name, inputs, attributes)."""
    entries = []
    for node in nodes:
        op, name, inputs, attrs = ("null", node, [], {}) if isinstance(node, str) else node
        inputs = [[*source, 0] if isinstance(source, tuple) else [source, 0, 0] for source in inputs]
        entries.append({"op": op, "name": name, "inputs": inputs, "attrs": {k: str(v) for k, v in attrs.items()}})
    graph = {
        "nodes": entries,
        "arg_nodes": [index for index, node in enumerate(nodes) if entries[index]["op"] == "null"],
        "heads": [[head, 0, 0] for head in heads or [len(nodes) - 1]],
        "attrs": {"mxnet_version": ["int", 10901]},
    }
    Path("net-symbol.json").write_text(json.dumps(graph))
    return "net-symbol.json"
