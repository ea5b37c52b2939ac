"""The evaluator against ONNX Runtime, on seeded random nodes. `diff` takes its numbers for proof."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from kernel_cases import CASES, Draw
from runtimes import onnxruntime

EVALUATOR = Path(os.environ.get("MXVIZ", Path(__file__).parents[2] / "build/dev/mxviz")).with_name("evaluate_onnx")
DRAWS = int(os.environ.get("MXVIZ_KERNEL_DRAWS", "16"))


def reference_outputs(path):
    try:
        return onnxruntime(str(path))({})
    except Exception:  # its errors have no common class
        return None


def evaluated_outputs(paths):
    lines = subprocess.run([EVALUATOR, *paths], check=True, capture_output=True, text=True).stdout.splitlines()
    for outputs in map(json.loads, lines):
        yield outputs and [np.frombuffer(bytes.fromhex(o["bytes"]), o["dtype"]).reshape(o["shape"]) for o in outputs]


def assert_same(ours, theirs, description):
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), description
    if ours.dtype.kind == "f":
        tolerance = 1e-2 if ours.dtype == np.float16 else 1e-4
        np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance, err_msg=description)
    else:
        np.testing.assert_array_equal(ours, theirs, err_msg=description)


def count_agreeing(op, folder, count, extremes):
    """Of the drawn nodes, those that both have a result for. It must be the same."""
    paths = [folder / f"{seed}.onnx" for seed in range(count)]
    for seed, path in enumerate(paths):
        onnx.save(CASES[op](Draw(op, seed, extremes)), path)
    agreeing = 0
    for path, ours in zip(paths, evaluated_outputs(paths), strict=True):
        theirs = ours and reference_outputs(path)
        if theirs:
            description = f"{path}\n{onnx.printer.to_text(onnx.load(path).graph)}"
            for our_output, their_output in zip(ours, theirs, strict=True):
                assert_same(our_output, their_output, description)
            agreeing += 1
    return agreeing


@pytest.mark.parametrize("op", CASES)
def test_most_nodes_have_the_result_of_onnx_runtime(op, tmp_path):
    assert count_agreeing(op, tmp_path, DRAWS, extremes=False) >= DRAWS / 2


@pytest.mark.parametrize("op", CASES)
def test_extreme_values_have_the_result_of_onnx_runtime_or_none(op, tmp_path):
    count_agreeing(op, tmp_path, DRAWS // 2, extremes=True)
