"""An ONNX file gets an error if ONNX Runtime refuses it, and what mxviz cannot read is never taken for equal."""

import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper

IMAGE = "float[1,2,4,4] x"
CHOICE = "float[2,4] x, bool c"
FOUR = "float[4] w = {1,2,3,4}"
FIVE = "int64[1] five = {5}"
LEAKY = "y = LeakyRelu<alpha=0.5>(x)"


def net(body, opset=17, inputs="float[2,4] x", outputs="y", stored="", functions="", stamps=None, edit=None):
    stamps = stamps or f'"": {opset}, "my": 1'
    graph = f"net ({inputs}) => ({outputs}) {f'<{stored}>' if stored else ''} {{ {body} }}"
    model = onnx.parser.parse_model(f"<ir_version: 10, opset_import: [{stamps}]> {graph} {functions}")
    if edit:
        edit(model.graph)
    return model


def function(body, opset=17, overload=""):
    return f'<domain: "my", overload: "{overload}", opset_import: ["": {opset}]> F (a) => (b) {{ {body} }}'


def choice(then, otherwise="e = Identity(x)", result="t"):
    return f"y = If(c) <then_branch = t () => ({result}) {{ {then} }}, else_branch = e () => (e) {{ {otherwise} }}>"


def loop(step, carried="float[2,4]"):
    return f'y = Loop(n, "", x) <body = b (int64 i, bool go, {carried} v) => (on, r) {{ on = Identity(go) {step} }}>'


def runs_in_runtime(model):
    """The shapes of the outputs, or None if it refuses the model."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    dtypes = {"tensor(float)": "float32", "tensor(bool)": "bool", "tensor(int32)": "int32"}
    try:
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    except Exception:  # noqa: BLE001 - its errors have no common base
        return None
    feeds = {port.name: np.zeros(port.shape, dtypes[port.type]) for port in session.get_inputs()}
    try:
        return [list(array.shape) for array in session.run(None, feeds)]
    except Exception:  # noqa: BLE001
        return None


def read(mxviz, model, status):
    onnx.save(model, "net.onnx")
    answer = json.loads(mxviz("outputs", "net.onnx", "--json", status=status).stdout)
    return {tensor["name"]: tensor["shape"] for tensor in answer["tensors"]}, answer["findings"]


# With the warning that it gets, if any.
RUNS = {
    "stale output": (net("y = Relu(x)", outputs="float[8] y"), "declared-shape"),
    "stale inner shape": (net("t = Relu(x) y = Neg(t)", stored="float[1,4] t"), "declared-shape"),
    "unread damaged tensor": (net("y = Relu(x)", stored="float[4] w = {1,2,3}"), None),
    "constant twice": (net("w = Constant<value_float=1.0>() " * 2 + "y = Add(x, w)"), "duplicate-name"),
    "constant after its reader": (net("y = Add(x, w) w = Constant<value_float=1.0>()", 9), None),
    "early LayerNormalization": (net("y = LayerNormalization(x, w)", 13, stored=FOUR), None),
    "early ThresholdedRelu": (net("y = ThresholdedRelu(x)", 8), None),
    "experimental operator": (net("y = MeanVarianceNormalization<across_channels=1>(x)", 8, IMAGE), "unknown-operator"),
    "private attribute": (net("y = Relu<__note=1>(x)"), "unknown-operator"),
    "float mask": (net("y, m = Dropout(x)", 9, outputs="y, float[2,4] m"), "unknown-operator"),
    "unread float mask": (net("y, m = Dropout(x)", 9, stored="float[2,4] m"), None),
    "odd flag": (net("y = ReduceMax<keepdims=2>(x)"), "unknown-operator"),
    "repeated axis": (net("y = ReduceMax<axes=[1,-1]>(x)"), "unknown-operator"),
    "empty auto_pad": (net('y = MaxPool<auto_pad="", kernel_shape=[2,2]>(x)', inputs=IMAGE), None),
    "pooling with no position": (net("y = MaxPool<kernel_shape=[5,2]>(x)", inputs=IMAGE), None),
    "slope that enlarges": (net("y = PRelu(x, w)", inputs="float[2,4,1,1] x", stored=FOUR), None),
    "branch that fails": (net(choice("t = Reshape(x, five)"), inputs=CHOICE, stored=FIVE), "failing-subgraph"),
    "loop that never runs": (net(loop("r = Reshape(v, five)"), stored=f"int64 n = {{0}}, {FIVE}"), "failing-subgraph"),
    "stamp only in a function": (net("y = my.F(x)", stamps='"my": 1', functions=function("b = Neg(a)")), None),
    "no stamp for ONNX": (net("y = Relu(x)", stamps='"my": 1'), "unknown-opset"),
    "name like a function's": (
        net('"y/t" = Neg(x) y = my.F("y/t")', functions=function("t = Neg(a) b = Neg(t)")),
        None,
    ),
}


@pytest.mark.parametrize(("model", "code"), RUNS.values(), ids=RUNS)
def test_what_the_runtime_runs_is_no_error(mxviz, model, code):
    shapes, findings = read(mxviz, model, status=0)
    true_shape = runs_in_runtime(model)[0]
    assert [finding["code"] for finding in findings] == ([code] if code else [])
    is_unknown = code in ("unknown-operator", "unknown-opset", "failing-subgraph")
    assert shapes["y"] == (None if is_unknown else true_shape)


def first_attribute(change):
    return lambda graph: change(graph.node[0].attribute[0])


REFUSED = {
    "stale dtype after a stale shape": (
        net("t = Relu(x) y = Neg(t)", outputs="int32[2,4] y", stored="float[8] t"),
        "declared-dtype",
    ),
    "declared as text": (net("y = Relu(x)", outputs="string[2,4] y"), "declared-dtype"),
    "input without a type": (net("y = Relu(x)", inputs="x"), "dtype"),
    "constant listed otherwise": (
        net("y = Add(x, w)", inputs="float[2,4] x, float[1] w", stored=FOUR),
        "declared-shape",
    ),
    "constants that clash": (net("y = Add(x, w)", stored=f"float[1] w = {{1}}, {FOUR}"), "duplicate-name"),
    "constant without a value": (net("w = Constant() y = Add(x, w)"), "attribute"),
    "damaged tensor": (net("y = Add(x, w)", stored="float[4] w = {1,2,3}"), "bad-tensor"),
    "nodes of one name": (net("[a] t = Relu(x) [a] y = Neg(t)"), "duplicate-name"),
    "attribute twice": (net("y = LeakyRelu<alpha=0.5, alpha=0.1>(x)"), "attribute"),
    "attribute without a type": (net(LEAKY, edit=first_attribute(lambda a: a.ClearField("type"))), "attribute"),
    "attribute of two types": (net(LEAKY, edit=first_attribute(lambda a: a.ints.append(1))), "attribute"),
    "too few outputs": (net("y = TopK(x, k)", stored="int64[1] k = {1}"), "attribute"),
    "operator of a later opset": (net("y = Gelu(x)", 18), "opset"),
    "operator that was removed": (net("y = Crop<border=[0,0,1,1]>(x)", 11, IMAGE), "opset"),
    "dtype in a late opset": (net("y = Sqrt(x)", 19, "int32[2] x"), "dtype"),
    "cast to no type": (net("y = Cast<to=99>(x)"), "attribute"),
    "unknown choice": (net('y = Gelu<approximate="TANH">(x)', 20), "attribute"),
    "axes that are no list": (net("y = ReduceSum(x, a)", stored="int64 a = {1}"), "shape"),
    "scales for another axis": (net("y = QuantizeLinear<axis=0>(x, w)", stored=FOUR), "shape"),
    "index outside": (net("y = GatherElements(x, i)", stored="int64[1,1] i = {2}"), "shape"),
    "matrix that is not square": (net("y = Det(x)"), "shape"),
    "outer tensor as a result": (net(choice("t = Neg(x)", result="x"), inputs=CHOICE), "dangling-output"),
    "two branches that fail": (
        net(choice("t = Reshape(x, five)", "e = Reshape(x, five)"), inputs=CHOICE, stored=FIVE),
        "shape",
    ),
    "loop that fails": (net(loop("r = Reshape(v, five)"), stored=f"int64 n = {{1}}, {FIVE}"), "shape"),
    "loop of another dtype": (net(loop("r = Neg(v)", "double[2,4]"), stored="int64 n = {1}"), "declared-dtype"),
    "call with too many inputs": (net("y = my.F(x, x)", functions=function("b = Neg(a)")), "wiring"),
    "function twice": (net("y = my.F(x)", functions=function("b = Neg(a)") + function("b = Abs(a)")), "wiring"),
}


@pytest.mark.parametrize(("model", "code"), REFUSED.values(), ids=REFUSED)
def test_what_the_runtime_refuses_is_an_error(mxviz, model, code):
    _, findings = read(mxviz, model, status=1)
    assert [finding["code"] for finding in findings if finding["severity"] == "error"] == [code]
    assert runs_in_runtime(model) is None


def test_an_overflow_with_named_sizes_is_a_fault_of_the_file(mxviz):
    def padded(rows):
        return net("y = Pad(x, p)", inputs="float[N,4] x", stored=f"int64[4] p = {{{rows},0,0,0}}")

    _, (finding,) = read(mxviz, padded(2**62), status=1)
    assert "does not fit in 64 bits" in finding["message"]
    assert verdict(mxviz, padded(1), padded(2**62)) == "different"


@pytest.mark.parametrize("word", ["?", "None", "unk", "unk__12", "-1"])
def test_a_placeholder_is_no_name(mxviz, word):
    shapes, _ = read(mxviz, net("y = Relu(x)", inputs=f'float["{word}", N] x'), status=0)
    assert shapes["y"] == [None, "N"]


def verdict(mxviz, first, second):
    onnx.save(first, "first.onnx")
    onnx.save(second, "second.onnx")
    return json.loads(mxviz("diff", "first.onnx", "second.onnx", "--json", status=None).stdout)["verdict"]


def with_sparse_weight(value):
    values = helper.make_tensor("w", TensorProto.FLOAT, [1], [value])
    sparse = helper.make_sparse_tensor(values, helper.make_tensor("", TensorProto.INT64, [1], [0]), [4])
    return net("y = Add(x, w)", edit=lambda graph: graph.sparse_initializer.append(sparse))


def with_future_field(value):
    field_100 = bytes([0xA0, 0x06, value])
    return net("y = Relu(x)", edit=lambda graph: graph.node[0].MergeFromString(field_100))


OVERLOADS = function("b = Relu(a)", overload="relu") + function("b = Neg(a)", overload="neg")
PASSES_A_GRAPH = "y = my.F<g = g () => (r) { r = Neg(x) }>(x)"
# Each makes a file from the one thing in which two differ.
UNREAD = {
    "tensor of strings": (lambda word: net(f'y = my.Op<t = string[1] {{"{word}"}}>(x)'), "cat", "dog"),
    "constant string": (lambda word: net(f'w = Constant<value_string="{word}">() y = my.Op(x, w)'), "cat", "dog"),
    "sparse weight": (with_sparse_weight, 1, 2),
    "field of the future": (with_future_field, 1, 2),
    "inputs of strings": (lambda pair: net(f"y = StringConcat({pair})", 20, "string[2] a, string[2] b"), "a,b", "b,a"),
    "8-bit float": (lambda flag: net(f"t = Cast<to=17, saturate={flag}>(x) y = Cast<to=1>(t)", 19), 0, 1),
    "changed default": (lambda opset: net("y = DFT(x)", opset, "float[1,4,4,1] x"), 17, 20),
    "opset of the future": (lambda opset: net("y = Relu(x)", opset), 17, 99),
    "old default": (lambda opset: net("y = Selu(x)", opset), 5, 6),
    "version of a domain": (lambda version: net("y = my.Op(x)", stamps=f'"": 17, "my": {version}'), 1, 2),
    "overload": (lambda name: net(f"y = my.F:{name}(x)", functions=OVERLOADS), "relu", "neg"),
    "function that stays a call": (lambda op: net(PASSES_A_GRAPH, functions=function(f"b = {op}(a)")), "Relu", "Neg"),
    "function of another opset": (
        lambda opset: net("y = my.F(x)", functions=function("b = Softmax(a)", opset)),
        11,
        17,
    ),
}


@pytest.mark.parametrize(("make", "first", "second"), UNREAD.values(), ids=UNREAD)
def test_what_is_not_read_is_not_taken_for_equal(mxviz, make, first, second):
    assert verdict(mxviz, make(first), make(second)) != "equivalent"


def test_branches_go_by_name(mxviz):
    def branches(first, second):
        body = (
            f"y = If(c) <{first}_branch = a () => (a) {{ a = Neg(x) }}, {second}_branch = b () => (b) {{ b = Abs(x) }}>"
        )
        return net(body, inputs=CHOICE)

    reordered = branches("then", "else")
    reordered.graph.node[0].attribute.reverse()
    assert verdict(mxviz, branches("then", "else"), reordered) == "equivalent"
    assert verdict(mxviz, branches("then", "else"), branches("else", "then")) != "equivalent"


def nodes_of_every_operator(blank):
    """With the required input number `blank` left out, where there is one."""
    nodes = []
    for schema in sorted(onnx.defs.get_all_schemas(), key=lambda schema: schema.name):
        if schema.domain == "" and schema.min_input > 0:
            inputs = ["" if index == blank else "x" for index in range(schema.min_input)]
            nodes.append(helper.make_node(schema.name, inputs, [schema.name]))
    return nodes


@pytest.mark.parametrize("place", ["graph", "subgraph", "function"])
@pytest.mark.parametrize("blank", [0, 1])
def test_a_missing_input_is_an_error_in_every_command(mxviz, place, blank):
    for path, nodes in (("bad.onnx", nodes_of_every_operator(blank)), ("other.onnx", nodes_of_every_operator(None))):
        names = [node.output[0] for node in nodes]
        results = [helper.make_empty_tensor_value_info(name) for name in names]
        model = net("y = Relu(x)", 21, f"{IMAGE}, bool c")
        outer = nodes
        if place == "subgraph":
            body = helper.make_graph(nodes, "body", [], results)
            outer = [helper.make_node("If", ["c"], names, then_branch=body, else_branch=body)]
        if place == "function":
            model.functions.append(helper.make_function("my", "F", ["x"], names, nodes, model.opset_import))
            outer = [helper.make_node("F", ["x"], names, domain="my")]
        model.graph.node.extend(outer)
        model.graph.output.extend(results)
        Path(path).write_bytes(model.SerializeToString())
    assert "needs its input" in mxviz("check", "bad.onnx", status=1).stderr
    for words in (("summary",), ("plot", "-o", "bad.html"), ("diff", "other.onnx"), ("diff", "bad.onnx")):
        mxviz(words[0], "bad.onnx", *words[1:], status=1)
    mxviz("diff", "other.onnx", "bad.onnx", status=1)
