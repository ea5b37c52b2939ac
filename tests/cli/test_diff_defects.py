"""Each known defect of MXNet's exporter, on a file that is written as the exporter would."""

import json
import re
from pathlib import Path

import numpy as np
import onnx
import pytest
from files import symbol, write_params
from onnx_text import saved

IMAGE = "2,3,6,6"
NORM = {"g": (3,), "b": (3,), "m": (3,), "v": (3,)}


def read_as(**attributes):
    """The exporter takes the node to have these attributes."""

    def write(mxviz, op, own, weights, shape):
        model = model_of(op, own | attributes, weights)
        mxviz("export", model, "--shape", f"data={shape}", "-o", "net.onnx")

    return write


def written_as(body, opset=17):
    def write(_mxviz, _op, _own, weights, shape):
        model = onnx.load(saved("net.onnx", f"float[{shape}] data", body, opset))
        model.graph.initializer.extend(onnx.numpy_helper.from_array(array, name) for name, array in weights.items())
        onnx.save(model, "net.onnx")

    return write


def without_last_outputs(count):
    def write(mxviz, *arguments):
        read_as()(mxviz, *arguments)
        model = onnx.load("net.onnx")
        del model.graph.output[-count:]
        onnx.save(model, "net.onnx")

    return write


def with_square_input_weights(mxviz, *arguments):
    read_as()(mxviz, *arguments)
    model = onnx.load("net.onnx")
    name = next(node for node in model.graph.node if node.op_type == "LSTM").input[1]
    weights = next(tensor for tensor in model.graph.initializer if tensor.name == name)
    weights.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weights)[:, :, :2].copy(), name))
    onnx.save(model, "net.onnx")


AVERAGE = {"kernel": (3, 3), "pool_type": "avg"}
CONVOLUTION = {"kernel": (3, 3), "num_filter": 3, "no_bias": True}
DENSE = {"num_hidden": 4, "no_bias": True}
LSTM = {"mode": "lstm", "num_layers": 2, "state_size": 2}
RESIZE = {"height": 9, "width": 9}

# The operator, its attributes, the shapes of its weights and of its input, and how the file comes out.
DEFECTS = {
    "fix-gamma": ("BatchNorm", {}, NORM, IMAGE, read_as(fix_gamma=False)),
    "fix-gamma, one channel": ("BatchNorm", {}, dict.fromkeys(NORM, (1,)), "2,1,6,6", read_as(fix_gamma=False)),
    "batchnorm-axis": ("BatchNorm", {"axis": 3}, NORM, "2,3,6,3", read_as(axis=1)),
    "lrn-bias": ("LRN", {"nsize": 3}, {}, IMAGE, read_as(knorm=1)),
    "prelu-slopes": ("LeakyReLU", {"act_type": "prelu"}, {"g": (3,)}, "2,3,6,3", written_as("y = PRelu(data, g)")),
    "flatten-default": ("FullyConnected", DENSE, {"w": (4, 108)}, IMAGE, written_as("y = Gemm<transB=1>(data, w)")),
    "flatten-ignored": (
        "FullyConnected",
        DENSE | {"flatten": False},
        {"w": (4, 6)},
        IMAGE,
        written_as("f = Flatten(data); y = Gemm<transB=1>(f, w)"),
    ),
    "count-include-pad": ("Pooling", AVERAGE | {"pad": (1, 1)}, {}, IMAGE, read_as(count_include_pad=False)),
    "pooling-convention": (
        "Pooling",
        {"kernel": (3, 3), "stride": (2, 2), "pooling_convention": "full"},
        {},
        IMAGE,
        read_as(pooling_convention="valid"),
    ),
    "bracketed-tuple": ("Convolution", CONVOLUTION | {"pad": [1, 1]}, {"w": (3, 3, 3, 3)}, IMAGE, read_as(pad=(0, 0))),
    "target-shape": (
        "Deconvolution",
        CONVOLUTION | {"stride": (2, 2), "target_shape": (11, 11)},
        {"w": (3, 3, 3, 3)},
        IMAGE,
        read_as(target_shape=()),
    ),
    "softmax-output-axis": (
        "SoftmaxOutput",
        {"multi_output": True},
        {},
        IMAGE,
        written_as("y = Softmax<axis=1>(data)", opset=11),
    ),
    "softmax-merged-axes": ("softmax", {"axis": 1}, {}, IMAGE, written_as("y = Softmax<axis=1>(data)", opset=11)),
    "softmax-temperature": ("softmax", {"temperature": 2}, {}, IMAGE, read_as(temperature=None)),
    "reduction-exclude": ("mean", {"axis": 1, "exclude": True}, {}, IMAGE, read_as(exclude=False)),
    "reversed-scalar": ("_rminus_scalar", {"scalar": 3}, {}, IMAGE, written_as("y = Sub(data, {float 3})")),
    "dot-rank": ("dot", {}, {"w": (3, 3, 3)}, "3,3,3", written_as("y = MatMul(data, w)")),
    "align-corners": (
        "_contrib_BilinearResize2D",
        RESIZE | {"align_corners": False},
        {},
        IMAGE,
        read_as(align_corners=True),
    ),
    "broadcast-zeros": ("broadcast_to", {"shape": (0, 3)}, {}, "2,1", written_as("y = Expand(data, {int64[2] 0, 3})")),
    "l2-epsilon": (
        "L2Normalization",
        {"mode": "channel", "eps": 0.1},
        {},
        IMAGE,
        written_as("y = LpNormalization<axis=1>(data)"),
    ),
    "rnn-input-width": ("RNN", LSTM, {"p": (104,), "h": (2, 1, 2), "c": (2, 1, 2)}, "4,1,3", with_square_input_weights),
    "tenth-output": ("SliceChannel", {"num_outputs": 12}, {}, "1,12", without_last_outputs(2)),
    "last-output-only": ("SliceChannel", {"num_outputs": 3}, {}, "1,12", without_last_outputs(2)),
}


def model_of(op, attributes, weights):
    names = list(weights) + ["label"] * (op == "SoftmaxOutput")
    path = Path(symbol("data", *names, (op, "node", list(range(len(names) + 1)), attributes)))
    graph = json.loads(path.read_text())
    graph["heads"] = [[len(names) + 1, index, 0] for index in range(attributes.get("num_outputs", 1))]
    path.write_text(json.dumps(graph))
    return path


def defects_found(mxviz, case, producer):
    op, attributes, shapes, shape, write = case
    numbers = np.random.default_rng(0)
    weights = {name: numbers.uniform(0.5, 2, size).astype("float32") for name, size in shapes.items()}
    if weights:
        write_params("net-0000.params", {f"arg:{name}": array for name, array in weights.items()})
    write(mxviz, op, attributes, weights, shape)
    file = onnx.load("net.onnx")
    file.producer_name = producer
    onnx.save(file, "net.onnx")
    done = mxviz("diff", model_of(op, attributes, weights), "net.onnx", "--json", status=1)
    return {finding["defect"] for finding in json.loads(done.stdout)["findings"] if finding["severity"] == "error"}


@pytest.mark.parametrize("name", DEFECTS)
def test_a_defect_is_named_only_for_a_file_that_mxnet_may_have_written(mxviz, name):
    assert defects_found(mxviz, DEFECTS[name], producer="") == {name.partition(",")[0]}
    assert defects_found(mxviz, DEFECTS[name], producer="pytorch") == {None}


def test_every_known_defect_has_a_test_and_is_in_the_manual():
    root = Path(__file__).resolve().parents[2]
    table = (root / "src/analysis/diff/explain/defects.cpp").read_text(encoding="utf-8").partition("kDefects[]")[2]
    names = set(re.findall(r'^    \{"([\w-]+)"', table, re.MULTILINE))
    manual = (root / "docs/diff.md").read_text(encoding="utf-8")
    assert names == {name.partition(",")[0] for name in DEFECTS}
    assert {name for name in names if f"`{name}`" not in manual} == set()
