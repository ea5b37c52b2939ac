"""diff on whole files: our own exports, changed copies of them, and second checkpoints."""

import json

import numpy as np
import onnx
import pytest
from files import write_params
from onnx import helper, numpy_helper

RESNET = "samples/resnet-symbol.json"
STATUS = {"equivalent": 0, "different": 1, "undecided": 3}


def diff(mxviz, verdict, *words):
    answer = json.loads(mxviz("diff", *words, "--json", status=STATUS[verdict]).stdout)
    assert answer["verdict"] == verdict
    return answer


def blamed(answer):
    return [(finding["code"], finding["nodes"][0]) for finding in answer["findings"] if finding["severity"] != "note"]


@pytest.fixture
def resnet(mxviz):
    mxviz("export", RESNET, "--shape", "data=N,3,32,32", "-o", "net.onnx")
    return onnx.load("net.onnx")


def node_named(model, name):
    return next(node for node in model.graph.node if node.name == name)


@pytest.mark.parametrize("opset", [11, 17])
@pytest.mark.parametrize(("sample", "shape"), [("resnet", "N,3,H,W"), ("lrn", "1,3,16,16"), ("split", "1,8,4")])
def test_a_model_equals_its_export(mxviz, sample, shape, opset):
    model = f"samples/{sample}-symbol.json"
    mxviz("export", model, "--shape", shape, "--opset", opset, "-o", "net.onnx")
    for pair in ((model, "net.onnx"), ("net.onnx", model), ("net.onnx", "net.onnx")):
        answer = diff(mxviz, "equivalent", *pair)
        assert answer["weights_compared"]
        assert not blamed(answer)


def test_names_and_order_do_not_matter(mxviz, resnet):
    names = {"": ""}
    for tensor in [*resnet.graph.input, *resnet.graph.output, *resnet.graph.initializer]:
        tensor.name = names.setdefault(tensor.name, f"t{len(names)}")
    for node in resnet.graph.node:
        node.name = ""
        for ports in (node.input, node.output):
            ports[:] = [names.setdefault(name, f"t{len(names)}") for name in ports]
    resnet.graph.node.reverse()
    del resnet.graph.value_info[:]
    onnx.save(resnet, "net.onnx")
    matches = diff(mxviz, "equivalent", RESNET, "net.onnx")["matches"]
    assert next(match for match in matches if match["nodes"] == ["bn0"])["other_nodes"] == [names["bn0_output"]]


def test_faults_come_in_data_flow_order_with_both_values(mxviz, resnet):
    strides = next(a for a in node_named(resnet, "stage1_unit2_conv1").attribute if a.name == "strides")
    strides.ints[:] = [2, 2]
    node_named(resnet, "stage2_unit1_relu1").op_type = "Tanh"
    weights = next(tensor for tensor in resnet.graph.initializer if tensor.name == "fc1_bias")
    weights.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights) + np.eye(10, dtype="f")[3], weights.name))
    onnx.save(resnet, "net.onnx")
    answer = diff(mxviz, "different", RESNET, "net.onnx", "--shape", "1,3,32,32")
    assert blamed(answer) == [
        ("attribute", "stage1_unit2_conv1"),
        ("operator", "stage2_unit1_relu1"),
        ("weights", "fc1"),
    ]
    assert answer["findings"][0]["values"][0] == {"subject": "strides", "value": "[1, 1]", "other_value": "[2, 2]"}
    assert answer["findings"][2]["values"][0]["subject"] == "weights[3]"


def test_an_operator_that_mxviz_does_not_know_is_undecided(mxviz, resnet):
    node_named(resnet, "relu0").domain = "vendor"
    resnet.opset_import.append(helper.make_opsetid("vendor", 1))
    onnx.save(resnet, "net.onnx")
    assert blamed(diff(mxviz, "undecided", RESNET, "net.onnx", "--shape", "1,3,32,32")) == [("unproven", "relu0")]


def test_an_output_more_does_not_disturb_the_rest(mxviz, resnet):
    resnet.graph.output.append(helper.make_tensor_value_info("conv0_output", onnx.TensorProto.FLOAT, None))
    onnx.save(resnet, "net.onnx")
    assert blamed(diff(mxviz, "different", RESNET, "net.onnx")) == [("extra-output", "conv0")]


def test_two_checkpoints(mxviz):
    shapes = {"conv_weight": (8, 3, 3, 3), "conv_bias": (8,), "fc_weight": (4, 128), "fc_bias": (4,)}
    arrays = {f"arg:{name}": np.random.default_rng(0).normal(size=shape).astype("f") for name, shape in shapes.items()}
    write_params("a.params", arrays)
    write_params("b.params", arrays | {"arg:fc_weight": np.flip(arrays["arg:fc_weight"], 0).copy()})
    both = ["samples/lrn-symbol.json"] * 2 + ["--shape", "1,3,16,16", "--params", "a.params", "--other-params"]
    diff(mxviz, "equivalent", *both, "a.params")
    assert blamed(diff(mxviz, "different", *both, "b.params")) == [("weights", "fc")]


def test_a_symbol_with_errors_is_not_compared(mxviz):
    done = mxviz("diff", "data/faults.json", "samples/lrn-mxnet-1.9.1.onnx", "--json", status=1)
    assert json.loads(done.stdout)["verdict"] == "undecided"
    assert "unknown-attribute" in done.stderr
