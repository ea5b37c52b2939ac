"""Exports give the same answers in OpenVINO and OpenCV as in MXNet, but for what docs/runtimes.md lists."""

import json
import os
import subprocess
import sys
from pathlib import Path

import cases
import conform
import numpy as np
import onnx
import pytest
from runtimes import RUNTIMES

MXVIZ = os.environ["MXVIZ"]
RECORDED = sorted(Path(__file__).parent.glob("recorded/*.xz"))
CORNERS = Path(__file__).parent / "recorded/corners.jsonl.xz"
DRAWS = 4000


@pytest.mark.parametrize("runtime", ["openvino", "opencv"])
@pytest.mark.parametrize("suite", RECORDED, ids=lambda path: path.name.split(".")[0])
def test_recorded_cases(suite, runtime):
    """In a process of its own, since a runtime may crash. The lists in tests/ name the cases that do not pass."""
    command = [sys.executable, conform.__file__, "export", MXVIZ, suite, "--runtime", runtime, "--jobs", "1"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def export(folder, nodes, *flags):
    """Each node is (op, attributes, inputs), where an input is the name of a variable. All nodes are heads."""
    names = sorted({name for _, _, inputs in nodes for name in inputs})
    entries = [{"op": "null", "name": name, "inputs": []} for name in names]
    for index, (op, attrs, inputs) in enumerate(nodes):
        attrs = {key: str(value) for key, value in attrs.items()}
        sources = [[names.index(name), 0, 0] for name in inputs]
        entries.append({"op": op, "name": f"n{index}", "attrs": attrs, "inputs": sources})
    heads = [[index, 0, 0] for index in range(len(names), len(entries))]
    symbol = {"nodes": entries, "arg_nodes": [], "heads": heads, "attrs": {"mxnet_version": ["int", 10901]}}
    (folder / "net-symbol.json").write_text(json.dumps(symbol))
    command = [MXVIZ, "export", "net-symbol.json", "-o", "net.onnx", *flags]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def verdict(folder):
    command = [MXVIZ, "diff", "net-symbol.json", "net.onnx", "--json"]
    return json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout)["verdict"]


def run(folder, runtime, **inputs):
    path = str(folder / "net.onnx")
    return RUNTIMES[runtime](path, [output.name for output in onnx.load(path).graph.output])(inputs)


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("axis", [0, 1, 2])
@pytest.mark.parametrize("count", [0, 9])
@pytest.mark.parametrize("ascends", [False, True])
def test_the_earlier_of_equals_comes_first(tmp_path, runtime, axis, count, ascends):
    data = np.random.default_rng(0).integers(0, 8, (40, 30, 50)).astype("float32")
    export(tmp_path, [("topk", {"axis": axis, "k": count, "is_ascend": ascends}, "x")], "--shape", "40,30,50")
    order = np.argsort(data if ascends else -data, axis, kind="stable")
    np.testing.assert_array_equal(run(tmp_path, runtime, x=data)[0], order.take(range(count or data.shape[axis]), axis))


@pytest.mark.parametrize("runtime", ["onnxruntime", "openvino"])
def test_samplers_are_independent(tmp_path, runtime):
    """Every two samplers fill the cells of a grid of their quartiles evenly."""
    kinds = ["_random_normal", "_random_uniform", "_random_exponential"] * 3
    export(tmp_path, [(kind, {"shape": (DRAWS,)}, []) for kind in kinds])
    draws = run(tmp_path, runtime)
    assert np.mean(draws[0] <= 0.524) == pytest.approx(0.7, abs=0.03)
    quarters = [np.searchsorted(np.quantile(each, [0.25, 0.5, 0.75]), each) for each in draws]
    for index, first in enumerate(quarters):
        for second in quarters[:index]:
            assert np.bincount(4 * first + second, minlength=16) / DRAWS == pytest.approx(1 / 16, abs=0.02)


@pytest.mark.parametrize("runtime", ["onnxruntime", "openvino"])
def test_each_run_draws_anew(tmp_path, runtime):
    laplace = {"size": (DRAWS,), "loc": 0, "scale": 1}
    export(tmp_path, [("_random_exponential", {"shape": (DRAWS,)}, []), ("_npi_laplace", laplace, [])])
    draw = RUNTIMES[runtime](str(tmp_path / "net.onnx"), [])
    for first, second, share_below_1 in zip(draw({}), draw({}), [1 - np.exp(-1), 1 - np.exp(-1) / 2]):
        assert np.mean(first == second) < 0.01
        assert np.mean(second < 1) == pytest.approx(share_below_1, abs=0.03)
    assert verdict(tmp_path) == "equivalent"


def test_seeds_are_the_same_in_every_export(tmp_path):
    files = []
    for _ in range(2):
        export(tmp_path, [("_random_normal", {"shape": (3,)}, [])] * 2)
        files.append((tmp_path / "net.onnx").read_bytes())
    assert files[0] == files[1]
    assert verdict(tmp_path) == "equivalent"


@pytest.mark.parametrize("case", cases.read_suite(CORNERS), ids=lambda case: case["id"])
def test_diff_sees_through_the_detours(case):
    outcome, line = conform.attempt(conform.Options(mode="self", mxviz=MXVIZ), case, CORNERS.parent)
    assert outcome == "pass", line


@pytest.mark.parametrize(
    ("op", "attrs", "dtype", "words"),
    [
        ("sum", {}, "int64", "above 2^53"),
        ("prod", {}, "int32", "does not wrap around"),
        ("nansum", {}, "float32", "MXNet may give NaN"),
        ("moments", {"axes": (0,)}, "float32", "MXNet may give NaN"),
        ("norm", {"ord": 1}, "float32", "MXNet may give NaN"),
        ("norm", {}, "float32", "square of 1e25"),
        ("norm", {}, "int32", "true norm of integers"),
        ("sqrt", {}, "int64", "computed in float32"),
        ("square", {}, "int32", "squares above 2^24"),
        ("abs", {}, "int64", "which MXNet rounds"),
        ("sort", {}, "float32", "holds NaN"),
        ("sum", {}, "float32", None),
        ("abs", {}, "int32", None),
    ],
)
def test_a_corner_that_differs_has_a_caveat(tmp_path, op, attrs, dtype, words):
    done = export(tmp_path, [(op, attrs, "x")], "--shape", "4", "--dtype", f"x={dtype}")
    assert done.returncode == 0
    assert words in " ".join(done.stderr.split()) if words else "export-caveat" not in done.stderr


@pytest.mark.parametrize(("images", "status", "words"), [("2", 1, "takes one image, not 2"), ("N", 0, "where N is 1")])
def test_proposal_takes_one_image(tmp_path, images, status, words):
    shapes = [f"--shape=cls={images},24,4,4", f"--shape=box={images},48,4,4", f"--shape=info={images},3"]
    done = export(tmp_path, [("_contrib_Proposal", {}, ["cls", "box", "info"])], *shapes)
    assert done.returncode == status
    assert words in done.stderr
    checked = subprocess.run([MXVIZ, "check", "net-symbol.json", *shapes], cwd=tmp_path, capture_output=True, text=True)
    assert words in checked.stdout + checked.stderr
