"""ONNX files as MODEL: valid ones of every opset, and the faults that exporters leave."""

import json
import random
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.helper import make_node

FLOAT = TensorProto.FLOAT


def value(name, shape=None, dtype=FLOAT):
    return helper.make_tensor_value_info(name, dtype, shape)


def constant(name, data, dtype="float32"):
    return numpy_helper.from_array(np.asarray(data, dtype), name)


def model(*nodes, x=(2, 4, 6), opset=17, constants=(), y=None, functions=()):
    """Writes net.onnx, which has the input x and the output y."""
    graph = helper.make_graph(nodes, "net", [value("x", x)], [y or helper.make_empty_tensor_value_info("y")], constants)
    stamps = [helper.make_opsetid("", opset)]
    Path("net.onnx").write_bytes(
        helper.make_model(graph, opset_imports=stamps, functions=functions).SerializeToString()
    )
    return "net.onnx"


def read(mxviz, path, status=0):
    """The visible tensors by name, and the findings."""
    answer = json.loads(mxviz("outputs", path, "--json", status=status).stdout)
    return {tensor["name"]: tensor for tensor in answer["tensors"] if not tensor["hidden"]}, answer["findings"]


OLD_AND_NEW = {
    "broadcast axis": (6, make_node("Add", ["x", "four"], ["y"], broadcast=1, axis=1), [2, 4, 6]),
    "slope by channel": (6, make_node("PRelu", ["x", "four"], ["y"]), [2, 4, 6]),
    "clip": (6, make_node("Clip", ["x"], ["y"], max=6.0), [2, 4, 6]),
    "dropout": (6, make_node("Dropout", ["x"], ["y"], ratio=0.1, is_test=1), [2, 4, 6]),
    "upsample": (7, make_node("Upsample", ["x"], ["y"], scales=[1.0, 1.0, 1.5]), [2, 4, 9]),
    "slice": (9, make_node("Slice", ["x"], ["y"], starts=[1], ends=[-1], axes=[2]), [2, 4, 4]),
    "top k": (9, make_node("TopK", ["x"], ["y", "i"], k=2), [2, 4, 2]),
    "pad": (10, make_node("Pad", ["x"], ["y"], pads=[0, 0, 1, 0, 0, 2], value=1.0), [2, 4, 9]),
    "merging softmax": (11, make_node("Softmax", ["x"], ["y"]), [2, 4, 6]),
    "unsqueeze": (12, make_node("Unsqueeze", ["x"], ["y"], axes=[0]), [1, 2, 4, 6]),
    "split": (12, make_node("Split", ["x"], ["z", "y"], axis=1, split=[1, 3]), [2, 3, 6]),
    "axes as input": (18, make_node("ReduceMean", ["x", "one"], ["y"], keepdims=0), [2, 6]),
    "uneven split": (18, make_node("Split", ["x"], ["a", "b", "c", "y"], axis=2, num_outputs=4), [2, 4, 0]),
}


@pytest.mark.parametrize(("opset", "node", "shape"), OLD_AND_NEW.values(), ids=OLD_AND_NEW)
def test_reads_every_opset(mxviz, opset, node, shape):
    constants = [constant("four", [1, 2, 3, 4]), constant("one", [1], "int64")]
    tensors, findings = read(mxviz, model(node, opset=opset, constants=constants))
    assert (tensors["y"]["shape"], tensors["y"]["dtype"], findings) == (shape, "float32", [])
    assert set(tensors) == {*node.input, *node.output}


def test_follows_shape_arithmetic(mxviz):
    nodes = [
        make_node("Shape", ["x"], ["shape"]),
        make_node("Gather", ["shape", "zero"], ["n"]),
        make_node("Gather", ["shape", "one"], ["t"]),
        make_node("Mul", ["n", "t"], ["rows"]),
        make_node("Constant", [], ["rest"], value_ints=[2, -1]),
        make_node("Concat", ["rows", "rest"], ["target"], axis=0),
        make_node("Reshape", ["x", "target"], ["y"]),
    ]
    constants = [constant("zero", [0], "int64"), constant("one", [1], "int64")]
    for order, codes in ((nodes, []), (nodes[::-1], ["unsorted-nodes"])):
        tensors, findings = read(mxviz, model(*order, x=["N", "T", 6], constants=constants))
        assert tensors["y"]["shape"] == ["N*T", 2, 3]
        assert [finding["code"] for finding in findings] == codes


def test_sizes_and_factors_are_no_parameters(mxviz):
    nodes = [
        make_node("Reshape", ["x", "sizes"], ["a"]),
        make_node("Mul", ["a", "half"], ["b"]),
        make_node("Add", ["b", "bias"], ["y"]),
    ]
    constants = [constant("sizes", [-1, 3], "int64"), constant("half", 0.5), constant("bias", [1, 2, 3])]
    assert json.loads(mxviz("summary", model(*nodes, constants=constants), "--json").stdout)["parameters"] == 3


def test_subgraphs_read_outer_tensors(mxviz):
    def branch(op):
        return helper.make_graph([make_node(op, ["row", "late"], [op])], op, [], [value(op)])

    choice = make_node("If", ["go"], ["chosen"], then_branch=branch("Add"), else_branch=branch("Mul"))
    go, step = value("go", [], TensorProto.BOOL), value("step", [], TensorProto.INT64)
    nodes = [make_node("Gather", ["x", "step"], ["row"]), choice]
    body = helper.make_graph(nodes, "body", [step, go], [go, value("chosen")])
    loop = make_node("Loop", ["two", ""], ["y"], body=body)
    constants = [constant("two", 2, "int64"), constant("bias", np.ones((5, 1, 6)))]
    tensors, _ = read(mxviz, model(loop, make_node("Neg", ["bias"], ["late"]), constants=constants))
    assert tensors["y"]["shape"] == [2, 5, 4, 6]


def function(name, *nodes):
    return helper.make_function("my", name, ["a"], ["b"], nodes, [helper.make_opsetid("", 17)], ["at"])


def test_functions_are_written_out(mxviz):
    flatten = make_node("Flatten", ["inner"], ["b"])
    flatten.attribute.add(name="axis", ref_attr_name="at", type=onnx.AttributeProto.INT)
    functions = [function("Flat", make_node("Relu", ["a"], ["inner"]), flatten)]
    tensors, findings = read(
        mxviz, model(make_node("Flat", ["x"], ["y"], "call", domain="my", at=2), functions=functions)
    )
    assert (tensors["call/inner"]["op"], tensors["y"]["shape"], findings) == ("Relu", [8, 6], [])


def test_an_unknown_operator_is_a_warning(mxviz):
    tensors, findings = read(mxviz, model(make_node("Relu", ["x"], ["y"], domain="my")))
    assert (tensors["y"]["op"], tensors["y"]["shape"], tensors["y"]["dtype"]) == ("my.Relu", None, None)
    assert [(finding["severity"], finding["code"]) for finding in findings] == [("warning", "unknown-operator")]


def bad(*arguments, **attributes):
    return make_node(*arguments, name="bad", **attributes)


SPLIT = make_node("Split", ["x"], [f"split_output{index}" for index in range(4)], "split", axis=1)
FAULTS = {
    "dropped index": (
        17,
        [SPLIT, bad("Relu", ["split"], ["y"])],
        "dangling-input",
        "'split_output0' to 'split_output3'",
    ),
    "float64 scalar": (
        17,
        [bad("Mul", ["double", "x"], ["y"])],
        "dtype",
        "the constant 'double' is float64 beside 'x'",
    ),
    "int32 shape": (
        17,
        [bad("Reshape", ["x", "narrow"], ["y"])],
        "dtype",
        "'narrow' is int32, but as the input 'shape'",
    ),
    "float indices": (17, [bad("Gather", ["four", "x"], ["y"])], "dtype", "must be int32 or int64"),
    "spatial": (8, [bad("BatchNormalization", ["x", *["four"] * 4], ["y"], spatial=0)], "attribute", "spatial=0"),
    "stamp too new": (13, [bad("Unsqueeze", ["x"], ["y"], axes=[0])], "opset", "written for opset 12"),
    "stamp too old": (12, [bad("HardSwish", ["x"], ["y"])], "opset", "written for opset 14"),
    "type by name": (8, [bad("Cast", ["x"], ["y"], to="FLOAT")], "opset", "takes 'to' as int, not as string"),
    "2-D defaults": (17, [bad("MaxPool", ["x"], ["y"], kernel_shape=[2], strides=[1, 1])], "attribute", "is 1-D"),
    "unknown attribute": (17, [bad("Relu", ["x"], ["y"], slope=1.0)], "attribute", "has no attribute 'slope'"),
    "name used twice": (17, [make_node("Neg", ["x"], ["y"]), bad("Abs", ["y"], ["y"])], "duplicate-name", "named 'y'"),
    "slope by channel": (17, [bad("PRelu", ["x", "four"], ["y"])], "shape", "'four' is 4, but has to be 4×1"),
}


@pytest.mark.parametrize(("opset", "nodes", "code", "cause"), FAULTS.values(), ids=FAULTS)
def test_a_fault_has_one_finding_and_is_repaired(mxviz, opset, nodes, code, cause):
    constants = [constant("four", [1, 2, 3, 4]), constant("double", 2, "float64"), constant("narrow", [-1], "int32")]
    tensors, (finding,) = read(mxviz, model(*nodes, opset=opset, constants=constants), status=1)
    assert (finding["code"], finding["nodes"][0]) == (code, "bad")
    assert cause in finding["message"]
    assert tensors["y"]["shape"] is not None
    assert tensors["y"]["dtype"] == "float32"


BEYOND_REPAIR = {
    "zero stride": bad("MaxPool", ["x"], ["y"], kernel_shape=[2], strides=[0]),
    "weight of the wrong rank": bad("Conv", ["x", "list"], ["y"]),
    "other number of elements": bad("Reshape", ["x", "sizes"], ["y"]),
    "overflow": bad("Tile", ["x", "huge"], ["y"]),
    "no input": bad("Relu", [], ["y"]),
    "nothing of that name": bad("Relu", ["nowhere"], ["y"]),
    "no body": bad("Loop", ["", ""], ["y"]),
}


@pytest.mark.parametrize("node", BEYOND_REPAIR.values(), ids=BEYOND_REPAIR)
def test_a_fault_beyond_repair_leaves_the_result_unknown(mxviz, node):
    constants = [constant("list", [1, 2]), constant("sizes", [7, 7], "int64"), constant("huge", [2**62] * 3, "int64")]
    tensors, (finding,) = read(mxviz, model(node, constants=constants), status=1)
    assert (finding["nodes"][0], tensors["y"]["shape"]) == ("bad", None)


def test_declarations_are_checked_but_not_believed(mxviz):
    tensors, (finding,) = read(mxviz, model(bad("Relu", ["x"], ["y"]), y=value("y", [2, 24])))
    assert (finding["severity"], finding["code"], tensors["y"]["shape"]) == ("warning", "declared-shape", [2, 4, 6])


def test_a_cycle_is_named(mxviz):
    path = model(bad("Add", ["x", "z"], ["y"]), make_node("Neg", ["y"], ["z"]))
    assert "'bad' (Add) depends on its own result" in mxviz("check", path, status=1).stderr


def test_external_data_stays_inside_the_folder(mxviz, scratch):
    def check(location, status, offset="0"):
        weight = TensorProto(name="w", data_type=FLOAT, dims=[6], data_location=TensorProto.EXTERNAL)
        weight.external_data.add(key="location", value=str(location))
        weight.external_data.add(key="offset", value=offset)
        Path(model(make_node("Add", ["x", "w"], ["y"]), constants=[weight])).rename("folder/net.onnx")
        return mxviz("outputs", "folder/net.onnx", status=status).stderr

    (scratch / "folder").mkdir()
    for path in ("outside.bin", "folder/inside.bin"):
        (scratch / path).write_bytes(bytes(24))
    (scratch / "folder/link.bin").symlink_to("../outside.bin")
    check("inside.bin", 0)
    for location in ("../outside.bin", scratch / "outside.bin", "link.bin"):
        assert "outside its folder" in check(location, 2)
    assert "missing" in check("absent.bin", 2)
    assert "cut short" in check("inside.bin", 2, offset="4")


def test_a_huge_constant_is_not_computed(mxviz):
    path = model(make_node("ConstantOfShape", ["size"], ["y"]), constants=[constant("size", [2**20, 2**20], "int64")])
    assert read(mxviz, path)[0]["y"]["shape"] == [2**20, 2**20]


def test_damaged_files_never_crash(mxviz):
    mxviz("export", "samples/split-symbol.json", "--shape", "1,8,4", "-o", "good.onnx")
    good, choose = Path("good.onnx").read_bytes(), random.Random(0)
    Path("net.onnx").write_bytes(good[:-5])
    assert "cut short" in mxviz("check", "net.onnx", status=2).stderr
    for _ in range(60):
        damaged = bytearray(good)
        damaged[choose.randrange(1, len(good))] = choose.randrange(256)
        Path("net.onnx").write_bytes(damaged)
        assert mxviz("check", "net.onnx", status=None).returncode in (0, 1, 2)


def specification_examples():
    """ONNX's own example of each operator, with its inputs as constants. Those of one opset make one graph."""
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings(action="ignore"):
        examples = collect_testcases()
    graphs, results = defaultdict(onnx.GraphProto), defaultdict(dict)
    for example in examples:
        inputs, outputs = example.data_sets[0]
        stamp = example.model.opset_import[0]
        plain = all(isinstance(a, np.ndarray | np.generic) and a.dtype.isbuiltin == 1 for a in (*inputs, *outputs))
        if stamp.domain or not plain or any(array.dtype.kind not in "fiub" for array in (*inputs, *outputs)):
            continue
        graph = onnx.compose.add_prefix_graph(example.model.graph, f"{example.name}/")
        graph.initializer.extend(constant(v.name, a, a.dtype) for v, a in zip(graph.input, inputs, strict=True))
        graphs[stamp.version].MergeFrom(graph)
        results[stamp.version] |= {v.name: array for v, array in zip(graph.output, outputs, strict=True)}
    return [(opset, graph, results[opset]) for opset, graph in graphs.items()]


def test_agrees_with_the_specification(mxviz):
    known = 0
    for opset, graph, results in specification_examples():
        onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)]), "net.onnx")
        tensors, _ = read(mxviz, "net.onnx")
        for name, array in results.items():
            shape, dtype = tensors[name]["shape"], tensors[name]["dtype"]
            assert dtype in (None, array.dtype.name), name
            if shape is not None:
                assert all(size in (None, true) for size, true in zip(shape, array.shape, strict=True)), name
            known += shape == list(array.shape)
    assert known > 1500
