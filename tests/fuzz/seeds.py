"""seeds.py MXVIZ FOLDER: writes a first corpus for each fuzz target, from the samples and the recorded cases."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/conformance"))

import cases  # noqa: E402

LONGEST = 16_000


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


def seeds(mxviz):
    for suite in (ROOT / "tests/operators/recorded").glob("*.xz"):
        for case in cases.read_suite(suite):
            shapes = [f"{name}={sizes(shape)}" for name, shape in case["shapes"].items()]
            text = json.dumps(case["symbol"], separators=(",", ":"))
            yield "symbol", f"{' '.join(shapes)}\n{text}".encode()
            yield from (("attributes", lines.encode()) for lines in single_operators(case))
            command = [mxviz, "export", "-", "-o", "-", *(f"--shape={shape}" for shape in shapes)]
            yield "onnx", subprocess.run(command, input=text.encode(), capture_output=True).stdout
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
