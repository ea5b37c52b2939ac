"""Every operator answers, or refuses with a finding, whatever its attributes and the shapes of its inputs are.

Nodes of the recorded cases get extreme values, seeded by the operator's name. Many share one file, to save processes.
MXVIZ_VARIANTS asks for another number of them for each operator, and MXVIZ_SUITES for other cases to start from.
"""

import json
import os
import random
import re
import subprocess
from collections import defaultdict
from typing import NamedTuple

import cases
import pytest
from test_properties import SUITES

MXVIZ = os.environ["MXVIZ"]
VARIANTS = int(os.environ.get("MXVIZ_VARIANTS", "8"))
OPERATORS_A_FILE = 24
INTEGERS = [0, 1, -1, -2, 2**31 - 1, 2_000_000_000, 2**62, 2**63 - 1, -(2**63)]
FLOATS = [0, -1, 2e9, 1e308, -1e308, 1e-308, "nan", "inf", "-inf"]
SIZES = [0, 1, 2**31, 2**62, "?", "N", "M"]
DTYPES = ["bool", "uint8", "int64", "float16", "float64"]
OPERATORS = json.loads(subprocess.run([MXVIZ, "ops", "--json"], capture_output=True, check=True).stdout)["operators"]


class Node(NamedTuple):
    op: str
    attrs: dict
    shapes: list  # None leaves an input to inference
    dtypes: list


def recorded_nodes():
    """By operator, the nodes that read only variables."""
    found = defaultdict(list)
    for case in (case for suite in SUITES for case in cases.read_suite(suite) if "tensors" in case):
        nodes = case.get("symbol", {}).get("nodes", [])
        for node in nodes:
            inputs = [nodes[entry[0]] for entry in node["inputs"]]
            if "subgraphs" in node or any(each["op"] != "null" for each in inputs):
                continue
            shapes = [case["shapes"].get(each["name"]) for each in inputs]
            dtypes = [case.get("dtypes", {}).get(each["name"]) for each in inputs]
            found[node["op"]].append(Node(node["op"], node.get("attrs", {}), shapes, dtypes))
    return found


RECORDED = recorded_nodes()


def guessed_node(operator, chance):
    plain = {"int": "2", "float": "0.5", "tuple": "(2, 2)", "bool": "True", "dtype": "float32"}
    attrs = {
        each["name"]: plain.get(each["type"], chance.choice(each["type"].split(" | ")))
        for each in operator["attributes"]
        if each["default"] is None and each["name"] != "num_args"
    }
    count = len(operator["inputs"])
    return Node(operator["name"], attrs, [[2] * chance.choice([1, 2, 2, 3, 4])] * count, [None] * count)


def extreme_value(kind, usual, chance):
    words = kind.split(" | ")
    if words[0] != "tuple":
        return chance.choice({"int": INTEGERS, "float": FLOATS, "bool": [0, 1], "dtype": DTYPES}.get(words[0], words))
    items = re.findall(r"[^()\[\], ]+", usual or "") or [1] * chance.randint(1, 2)
    item = chance.choice(FLOATS if "." in str(usual) else INTEGERS)
    place = chance.randrange(len(items))
    one, each = [*items[:place], item, *items[place + 1 :]], [item] * len(items)
    return f"({', '.join(map(str, chance.choice([one, one, each, each, [], [item], [1] * 33, [0] * 1000])))})"


def extreme_shapes(shapes, chance, numpy_mode):
    """Equal sizes, or all shapes, mostly change together, since a mismatch is refused before much has happened."""
    old = chance.choice([size for shape in shapes for size in shape or ()] or [1])
    new = chance.choice(SIZES)
    change = chance.choice(
        [lambda shape: [new if size == old else size for size in shape]] * 4
        + [
            lambda shape: [new] * len(shape),
            lambda shape: [1] * (32 - len(shape)) + shape,
            lambda shape: [] if numpy_mode else [1],
            lambda shape: None,
        ]
    )
    spared = chance.randrange(4 * len(shapes) + 1)
    return [shape if shape is None or index == spared else change(shape) for index, shape in enumerate(shapes)]


def variant(operator, chance, numpy_mode):
    known = [node for name in [operator["name"], *operator["aliases"]] for node in RECORDED[name]]
    node = chance.choice(known) if known else guessed_node(operator, chance)
    for _ in range(chance.choice([1, 1, 2, 3])):
        if operator["attributes"] and chance.random() < 0.6:
            attribute = chance.choice(operator["attributes"])
            value = extreme_value(attribute["type"], node.attrs.get(attribute["name"], attribute["default"]), chance)
            node = node._replace(attrs={**node.attrs, attribute["name"]: str(value)})
        else:
            node = node._replace(shapes=extreme_shapes(node.shapes, chance, numpy_mode))
    return node if numpy_mode else node._replace(shapes=[shape or None for shape in node.shapes])


def run(command, nodes, folder, numpy_mode=False):
    """The nodes stand side by side, and are named n0, n1, ..."""
    listed, heads, flags = [], [], {"check": ["--json"], "summary": [], "export": ["-o", folder / "out.onnx"]}[command]
    for index, node in enumerate(nodes):
        inputs = []
        for shape, dtype in zip(node.shapes, node.dtypes):
            name = f"x{len(listed)}"
            inputs.append([len(listed), 0, 0])
            listed.append({"op": "null", "name": name, "inputs": []})
            flags += [] if shape is None else [f"--shape={name}={','.join(map(str, shape))}"]
            flags += [] if dtype in (None, "float32") else [f"--dtype={name}={dtype}"]
        heads.append([len(listed), 0, 0])
        listed.append({"op": node.op, "name": f"n{index}", "attrs": node.attrs, "inputs": inputs})
    attrs = {"mxnet_version": ["int", 10901], "is_np_shape": ["int", int(numpy_mode)]}
    path = folder / "model-symbol.json"
    path.write_text(json.dumps({"nodes": listed, "arg_nodes": [], "heads": heads, "attrs": attrs}))
    return subprocess.run([MXVIZ, command, path, *flags], capture_output=True, text=True, timeout=120, check=False)


def is_clear(done):
    if "out of memory" in done.stderr or "error[internal]" in done.stderr:
        return False
    if done.returncode == 1:
        return "error[" in done.stderr or '"error"' in done.stdout
    return done.returncode == 0 or (done.returncode == 2 and "error[limit]" in done.stderr)


def blamed_nodes(checked):
    if checked.returncode == 2:
        return set(re.findall(r"of node '(n\d+)'", checked.stderr))
    findings = json.loads(checked.stdout)["findings"]
    return {name for finding in findings if finding["severity"] == "error" for name in finding["nodes"][:1]}


def faults(nodes, folder, numpy_mode):
    """Each node that gets no clear answer, with what it gets. A file that gets none is halved to find them."""
    done = run("check", nodes, folder, numpy_mode)
    refused = blamed_nodes(done) if is_clear(done) else set()
    accepted = [node for index, node in enumerate(nodes) if f"n{index}" not in refused]
    if len(accepted) < len(nodes):
        return faults(accepted, folder, numpy_mode) if accepted else []
    for command in ("summary", "export"):
        if done.returncode == 0:
            done = run(command, nodes, folder, numpy_mode)
    if len(nodes) == 1:
        return [] if is_clear(done) else [(nodes[0], done.args[1], done.returncode, done.stderr[-300:])]
    if is_clear(done) and done.returncode != 2:
        return []
    half = len(nodes) // 2
    return faults(nodes[:half], folder, numpy_mode) + faults(nodes[half:], folder, numpy_mode)


@pytest.mark.parametrize("numpy_mode", [False, True])
@pytest.mark.parametrize(
    "first", range(0, len(OPERATORS), OPERATORS_A_FILE), ids=lambda first: OPERATORS[first]["name"]
)
def test_an_answer_or_a_finding(first, numpy_mode, tmp_path):
    nodes = []
    for operator in OPERATORS[first : first + OPERATORS_A_FILE]:
        chance = random.Random(f"{operator['name']} {numpy_mode}")
        nodes += [variant(operator, chance, numpy_mode) for _ in range(VARIANTS // 2)]
    assert faults(nodes, tmp_path, numpy_mode) == []


LSTM = {"mode": "lstm", "state_size": 1}
MANY = (1,) * 3000
DEFORMED = {"kernel": (1, 1), "num_filter": 1, "no_bias": True, "layout": "NHWC"}


@pytest.mark.parametrize(
    ("op", "attrs", "shapes", "status", "message"),
    [
        ("reverse", {"axis": (0,) * 400_000}, [[2]], 2, "1200000 bytes in 'axis' of node 'n0' are more than the limit"),
        ("SliceChannel", {"num_outputs": 2_000_000_000}, [[2, 2]], 2, "2000000000 inputs or outputs of node 'n0'"),
        ("Dropout", {"p": "nan"}, [[2]], 1, "it must be from 0 to 1"),
        ("_npi_percentile", {"q_scalar": -5}, [[2]], 1, "it must be from 0 to 100"),
        ("tile", {"reps": (2**62,)}, [[4]], 1, "does not fit in 64 bits"),
        ("Reshape", {"shape": MANY}, [[4]], 1, "1, 1, …)"),
        ("_contrib_index_array", {"axes": (2,)}, [[2, 2]], 1, "node 'n0' (_contrib_index_array): there is no axis 2"),
        ("_sample_multinomial", {}, [[]], 1, "needs at least 1 axis"),
        ("_sparse_retain", {}, [[], [1]], 1, "needs at least 1 axis"),
        ("_contrib_DeformableConvolution", DEFORMED, [[1, 1, 1, 1], None, None], 1, "has its channels first"),
        ("_random_randint", {"low": 3, "high": 3, "shape": (2,)}, [], 1, "from 0 whole numbers"),
        ("RNN", {**LSTM, "num_layers": 2_000_000_000}, [[1, 1, 1], None, None, None], 1, "has 2000000000 layers"),
        ("Correlation", {"max_displacement": 99}, [[1, 1, 200, 200]] * 2, 1, "has 39601 displacements"),
        ("_npi_diff", {"n": 2_000_000_000}, [["N"]], 1, "has 2000000000 steps"),
        ("_npi_polyval", {}, [[2**31], [2]], 1, "has 2147483648 coefficients"),
        ("_contrib_index_array", {"axes": MANY}, [[2, 2]], 1, "has 3000 axes"),
        ("_unravel_index", {"shape": MANY * 2}, [[2]], 1, "has 6000 axes"),
        ("_split_v2", {"indices": (), "sections": 3000}, [[1, "N"]], 1, "has 3000 parts whose size is not fixed"),
        ("_linspace", {"start": 0, "stop": 1, "num": 2_000_000_000}, [], 1, "a constant of 2000000000 elements"),
        ("_linalg_extracttrian", {}, [[2**16, 2**16]], 1, "a constant of 4294967296 elements"),
        (
            "_contrib_Proposal",
            {"scales": MANY, "ratios": MANY},
            [[1, 18_000_000, 1, 1], [1, 36_000_000, 1, 1], [1, 3]],
            1,
            "a constant of 18000000 elements",
        ),
    ],
)
def test_says_what_is_too_much(op, attrs, shapes, status, message, tmp_path):
    node = Node(op, {key: str(value) for key, value in attrs.items()}, shapes, [None] * len(shapes))
    done = run("export", [node], tmp_path, numpy_mode=True)
    assert done.returncode == status and message in done.stderr, done.stderr
