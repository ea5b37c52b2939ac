"""A count of parameters is right or unknown, and the same in the summary as in a picture."""

import json

import numpy as np
import onnx
import pytest
from files import symbol
from onnx import TensorProto, helper, numpy_helper
from onnx.helper import make_node


def value(name, shape=None, dtype=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, dtype, shape)


def save(nodes, *initializers, **more):
    inputs = [value("x", [1, 4]), value("c", [], TensorProto.BOOL)]
    graph = helper.make_graph(nodes, "g", inputs, [value("y")], initializers, **more)
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("ai.onnx.ml", 1)]
    onnx.save(helper.make_model(graph, opset_imports=opsets), "net.onnx")
    return "net.onnx"


def total(mxviz, *words, key="parameters"):
    answer = json.loads(mxviz("summary", *words, "--json", status=None).stdout)
    words = [finding["message"] for finding in answer["findings"] if finding["code"] == "incomplete-total"]
    assert (answer[key] is None) == any(f"total of {key}" in message for message in words)
    return answer[key]


def branches(output, inner):
    return make_node("If", ["c"], [output], then_branch=inner, else_branch=inner)


def test_weights_in_subgraphs_count(mxviz):
    weight = numpy_helper.from_array(np.ones((4, 5), "float32"), "w")
    product = helper.make_graph([make_node("MatMul", ["x", "w"], ["p"])], "product", [], [value("p")], [weight])
    assert total(mxviz, save([branches("y", product)])) == 40
    assert total(mxviz, save([branches("y", helper.make_graph([branches("q", product)], "g", [], [value("q")]))])) == 80


def test_arrays_that_cannot_be_read_leave_the_total_open(mxviz):
    product = make_node("MatMul", ["x", "w"], ["y"])
    values, places = numpy_helper.from_array(np.ones(2, "float32"), "w"), numpy_helper.from_array(np.array([0, 3]))
    sparse = helper.make_sparse_tensor(values, places, [4, 2])
    assert total(mxviz, save([product], sparse_initializer=[sparse])) is None
    assert total(mxviz, save([make_node("Constant", [], ["w"], sparse_value=sparse), product])) is None

    small = helper.make_tensor("q", TensorProto.INT4, [4, 2], [1] * 8)
    scale = numpy_helper.from_array(np.array(1, "float32"), "s")
    assert total(mxviz, save([make_node("DequantizeLinear", ["q", "s"], ["w"]), product], small, scale)) is None

    regressor = make_node("LinearRegressor", ["x"], ["y"], domain="ai.onnx.ml", coefficients=[1.0] * 4)
    assert total(mxviz, save([regressor])) is None


@pytest.mark.parametrize(("second", "count"), [("kernel", None), ("label", 0)])
def test_what_an_unknown_operator_reads_may_be_a_weight(mxviz, second, count):
    assert total(mxviz, symbol("data", second, ("Fancy", "f", [0, 1], {})), "--shape", "data=1,4") == count


def test_what_an_unknown_operator_reads_may_be_a_state(mxviz):
    model = symbol("data", "f_moving_mean", ("FancyNorm", "f", [0, 1], {}))
    assert total(mxviz, model, "--shape", "data=1,4", key="auxiliary") is None


def test_a_weight_that_passes_for_an_input_leaves_the_total_open(mxviz):
    model = symbol("data", ("null", "v", [], {"__shape__": (4, 5)}), ("dot", "y", [0, 1], {}))
    assert total(mxviz, model) is None
    assert total(mxviz, model, "--shape", "data=1,4") == 20


def test_variables_of_one_name_count_once_in_a_picture_too(mxviz):
    nodes = ["data"]
    for layer in range(60):
        last = len(nodes) - 1
        dense = ("FullyConnected", f"fc{layer}", [last, last + 1], {"num_hidden": 10, "no_bias": True})
        nodes += ["w", dense, ("relu", f"r{layer}", [last + 2], {})]
    assert total(mxviz, symbol(*nodes), "--shape", "1,10") == 100
    assert ">100 parameters" in mxviz("plot", "net-symbol.json", "--shape", "1,10", "-o", "-").stdout
