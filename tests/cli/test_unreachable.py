"""`--head` on nodes that are in the file, but that none of its heads needs."""

import json
from pathlib import Path

import pytest

MODEL = ("net-symbol.json", "--shape", "data=2,4")


def node(op, name, *inputs, **attrs):
    return {"op": op, "name": name, "attrs": attrs, "inputs": [[source, 0, 0] for source in inputs]}


@pytest.fixture(autouse=True)
def symbol_file(scratch):
    nodes = [
        node("null", "data"),
        node("relu", "used", 0),
        node("null", "spare_fc_weight"),
        node("FullyConnected", "spare_fc", 1, 2, num_hidden="6", no_bias="True"),
        node("SliceChannel", "spare_split", 3, num_outputs="2"),
        node("Convolution", "spare", 0, kernel="nonsense"),
        node("relu", "circle", 6),
        node("relu", "used", 6),
    ]
    Path(scratch, MODEL[0]).write_text(json.dumps({"nodes": nodes, "heads": [[1, 0, 0]]}), encoding="utf-8")


@pytest.mark.parametrize("head", ["spare_fc_output", "spare_fc_output@1", "spare_split_output1", "used_output"])
def test_a_head_is_exported_whatever_the_faults_of_other_unreachable_nodes(mxviz, head):
    done = mxviz("export", *MODEL, "--head", head, "-o", "part.onnx", "--json")
    assert json.loads(done.stdout)["outputs"] == [head.removesuffix("@1")]


def test_it_has_shapes_and_parameters(mxviz):
    heads = ("--head", "used_output", "--head", "spare_split_output0")
    assert json.loads(mxviz("summary", *MODEL, *heads, "--json").stdout)["parameters"] == 6 * 4
    assert "2×3" in mxviz("plot", *MODEL, *heads, "-o", "-").stdout


@pytest.mark.parametrize(("head", "words"), [("spare_output", "nonsense"), ("circle_output", "cycle")])
def test_its_own_fault_is_reported(mxviz, head, words):
    assert words in mxviz("summary", *MODEL, "--head", head, status=1).stderr


@pytest.mark.parametrize("head", ["spare_fc", "spare_fc_outptu"])
def test_a_near_miss_gets_the_right_name(mxviz, head):
    assert "--head spare_fc_output" in mxviz("summary", *MODEL, "--head", head, status=1).stderr
