"""seeds.py MXVIZ FOLDER: writes a first corpus for each fuzz target, from the samples and the recorded cases."""

import hashlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "tests/conformance"), str(ROOT / "tests/cli")]

import cases  # noqa: E402
import random_pairs  # noqa: E402

LONGEST = 16_000
RANDOM_PAIRS = 300


def sizes(shape):
    return ",".join(map(str, shape))


def single_operators(case):
    """The operators of a case that read only variables, as attributes.cpp takes them."""
    known = {name: f"{dtype} {sizes(shape)}" for name, shape, dtype in case.get("tensors", ()) if shape is not None}
    nodes = case["symbol"]["nodes"]
    for node in nodes:
        inputs = [known.get(nodes[entry[0]]["name"]) for entry in node["inputs"]]
        if node["op"] != "null" and None not in inputs:
            yield "\n".join([node["op"], *inputs, *(f"{key}={value}" for key, value in node.get("attrs", {}).items())])


def pairs_of_files():
    with tempfile.TemporaryDirectory() as scratch:
        pairs = filter(None, (random_pairs.pair_of(seed, Path(scratch)) for seed in range(RANDOM_PAIRS)))
        yield from ((first.SerializeToString(), second.SerializeToString()) for first, second, _ in pairs)
    for folder in ROOT.glob("tests/cli/faults/*"):
        if files := [path.read_bytes() for path in sorted(folder.glob("*.onnx"))]:
            yield files[0], files[-1]


def seeds(mxviz):
    yield from (("onnx", b"<<>>".join(files)) for files in pairs_of_files())
    previous = b""
    for suite in (ROOT / "tests/operators/recorded").glob("*.xz"):
        for case in cases.read_suite(suite):
            shapes = [f"{name}={sizes(shape)}" for name, shape in case["shapes"].items()]
            text = json.dumps(case["symbol"], separators=(",", ":"))
            yield "symbol", f"{' '.join(shapes)}\n{text}".encode()
            yield from (("attributes", lines.encode()) for lines in single_operators(case))
            command = [mxviz, "export", "-", "-o", "-", *(f"--shape={shape}" for shape in shapes)]
            export = subprocess.run(command, input=text.encode(), capture_output=True).stdout
            yield "onnx", export + b"<<>>" + (previous or export)  # neighbours are cases of one operator
            previous = export
    yield from (("symbol", b"\n" + path.read_bytes()) for path in ROOT.glob("samples/*-symbol.json"))
    yield from (("onnx", path.read_bytes()) for path in ROOT.glob("samples/**/*.onnx"))
    yield from (("style", path.read_bytes()) for path in ROOT.glob("styles/*"))
    for path in ROOT.glob("tests/cli/data/generations/*"):
        if path.suffix in (".params", ".npz", ".npy"):
            yield "weights", path.read_bytes()


if __name__ == "__main__":
    for target, data in seeds(sys.argv[1]):
        if 0 < len(data) <= LONGEST:
            folder = Path(sys.argv[2]) / target
            folder.mkdir(parents=True, exist_ok=True)
            (folder / hashlib.sha1(data).hexdigest()).write_bytes(data)
