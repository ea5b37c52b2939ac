"""What `equivalent` and `different` claim, on pairs that come close to deserving the other word."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from files import symbol, write_params
from onnx import numpy_helper
from onnx_text import saved

FAULTS = Path(__file__).parent / "faults"


def answer_of(mxviz, *words):
    return json.loads(mxviz("diff", *words, "--json", status=None).stdout)


def needing(index):
    """Relu(x), in a model that runs only if x has an element of that index."""
    return f"f = Reshape(x, {{int64[1] -1}}); g = Gather(f, {{int64 {index}}}); y = Relu(x)"


def outcome(answer):
    return " ".join([answer["verdict"], *sorted({finding["code"] for finding in answer["findings"]})])


X = "float[8] x"
ROWS = "float[N,8] x"
IN_FIFTIES = "w = Reshape(x, {int64[2] -1, 400});"
LARGE = "float[1,16,64,64] x"

PAIRS = {
    # Exact numbers.
    "integer bound": ("int64[4] x", "y = Min(x, {int64 250001})", "y = Min(x, {int64 250002})", "different attribute"),
    "integer past doubles": (
        "int64[4] x",
        "y = Add(x, {int64 1152921504606846976})",
        "y = Add(x, {int64 1152921504606846977})",
        "different attribute",
    ),
    "integers through floats": (
        "int64[4] x",
        "f = Cast<to=1>(x); y = Cast<to=7>(f)",
        "f = Cast<to=11>(x); y = Cast<to=7>(f)",
        "undecided unproven",
    ),
    "threshold": (X, "y = Greater(x, {float 16000000})", "y = Greater(x, {float 16000001})", "undecided unproven"),
    "token": (X, "y = Equal(x, {float 250001})", "y = Equal(x, {float 250002})", "different attribute"),
    "third before a floor": (
        X,
        "t = Div(x, {float 3}); y = Floor(t)",
        "t = Mul(x, {float 0.33333334}); y = Floor(t)",
        "undecided unproven",
    ),
    "there and back before a floor": (
        X,
        "s = Add(x, {float 0.1}); t = Sub(s, {float 0.1}); y = Floor(t)",
        "y = Floor(x)",
        "undecided unproven",
    ),
    "bias lost in a fold": (
        "float[8,1] x",
        "y = BatchNormalization<epsilon=0.0>(x, {float[1] 1}, {float[1] 0.5}, {float[1] 4000000}, {float[1] 1})",
        "s = Sub(x, {float 2000000}); y = Sub(s, {float 2000000})",
        "different weights",
    ),
    "third alone": (X, "y = Div(x, {float 3})", "y = Mul(x, {float 0.33333334})", "equivalent"),
    "nearly one before a log": (
        X,
        "t = Sub({float 1}, x); y = Log(t)",
        "s = Mul(x, {float 0.9999999}); t = Sub({float 1}, s); y = Log(t)",
        "undecided unproven",
    ),
    "bias beside a mean": (
        "float[8,1] x",
        "y = BatchNormalization(x, {float[1] 1}, {float[1] 0}, {float[1] 4000000}, {float[1] 4})",
        "y = BatchNormalization(x, {float[1] 1}, {float[1] 0.5}, {float[1] 4000000}, {float[1] 4})",
        "different attribute",
    ),
    "far bound": (X, "y = Clip(x, {float 0}, {float 255})", "y = Relu(x)", "different attribute"),
    # True in real numbers only.
    "rounding by a large sum": (
        X,
        "t = Add(x, {float 12582912}); y = Sub(t, {float 12582912})",
        "y = Identity(x)",
        "different missing",
    ),
    "naive softmax": (X, "y = Softmax(x)", "e = Exp(x); s = ReduceSum(e); y = Div(e, s)", "equivalent edge-case"),
    "naive softplus": (X, "y = Softplus(x)", "e = Exp(x); s = Add(e, {float 1}); y = Log(s)", "equivalent edge-case"),
    "naive log of a sum": (
        X,
        "y = ReduceLogSumExp(x)",
        "e = Exp(x); s = ReduceSum(e); y = Log(s)",
        "equivalent edge-case",
    ),
    "square in halves": (
        "float16[8] x",
        "f = Cast<to=1>(x); y = Mul(f, f)",
        "h = Mul(x, x); y = Cast<to=1>(h)",
        "equivalent edge-case",
    ),
    "through halves": (X, "y = Identity(x)", "h = Cast<to=10>(x); y = Cast<to=1>(h)", "different dtype edge-case"),
    "huge and back": (
        X,
        "y = Identity(x)",
        "t = Mul(x, {float 1e30}); y = Mul(t, {float 1e-30})",
        "undecided unproven",
    ),
    # What a rule would drop.
    "training mode": (
        "float[2,1] x",
        "y = BatchNormalization(x, {float[1] 1}, {float[1] 0}, {float[1] 1}, {float[1] 4})",
        "y, m, v = BatchNormalization<training_mode=1>(x, {float[1] 1}, {float[1] 0}, {float[1] 1}, {float[1] 4})",
        "undecided unproven",
    ),
    "seeds of their own": (
        X,
        "a = RandomNormalLike(x); b = RandomNormalLike(x); y = Sub(a, b)",
        "a = RandomNormalLike<seed=1.0>(x); b = RandomNormalLike<seed=2.0>(x); y = Sub(a, b)",
        "equivalent",
    ),
    "one seed twice": (
        X,
        "a = RandomNormalLike(x); b = RandomNormalLike(x); y = Sub(a, b)",
        "a = RandomNormalLike<seed=1.0>(x); b = RandomNormalLike<seed=1.0>(x); y = Sub(a, b)",
        "undecided unproven",
    ),
    # Inputs that look like weights.
    "transposed input": (
        "float[3,4] x, float[4,4] w",
        "y = Gemm(x, w)",
        "y = Gemm<transB=1>(x, w)",
        "different wiring",
    ),
    # Named sizes.
    "baked-in batch": (
        ROWS,
        "y = Relu(x)",
        "s = Shape(x); a = Reshape(x, {int64[2] 2, 8}); b = Reshape(a, s); y = Relu(b)",
        "different shape",
    ),
    "even batch": (
        ROWS,
        "y = Relu(x)",
        "a = Reshape(x, {int64[3] 2, -1, 8}); b = Reshape(a, {int64[2] -1, 8}); y = Relu(b)",
        "different shape",
    ),
    "far end of a slice": (ROWS, "y = Identity(x)", "y = Slice(x, {int64[1] 0}, {int64[1] 512})", "different shape"),
    "restricted alike": (
        ROWS,
        "a = Reshape(x, {int64[2] 2, 8}); y = Relu(a)",
        "a = Reshape(x, {int64[1] 16}); b = Relu(a); y = Reshape(b, {int64[2] 2, 8})",
        "equivalent restricted-size",
    ),
    "bound on a multiple": (ROWS, needing(799), needing(935), "different shape"),
    "bound that only some multiples break": (
        ROWS,
        f"{IN_FIFTIES} {needing(599)}",
        f"{IN_FIFTIES} {needing(935)}",
        "different shape",
    ),
    "bounds that come to the same": (ROWS, needing(793), needing(799), "equivalent restricted-size"),
    "bound beside a size that is hard to find": (
        f"{ROWS}, float[M,3] z",
        "r = Reshape(z, {int64[1] 300}); y = Relu(x)",
        f"r = Reshape(z, {{int64[1] 300}}); {needing(39)}",
        "undecided unproven",
    ),
    "mean of four": (
        ROWS,
        "y = ReduceMean<axes=[0]>(x)",
        "s = ReduceSum(x, {int64[1] 0}); y = Div(s, {float 4})",
        "different operator",
    ),
    # Only moves.
    "gather for a transpose": (
        "float[2,3] x",
        "t = Transpose(x); y = Reshape(t, {int64[1] 6})",
        "f = Reshape(x, {int64[1] 6}); y = Gather(f, {int64[6] 0, 3, 1, 4, 2, 5})",
        "equivalent",
    ),
    "one index off": (
        "float[2,3] x",
        "t = Transpose(x); y = Reshape(t, {int64[1] 6})",
        "f = Reshape(x, {int64[1] 6}); y = Gather(f, {int64[6] 0, 3, 1, 4, 5, 2})",
        "different operator",
    ),
    "zeros for padding": (X, "y = Pad(x, {int64[2] 0, 2})", "y = Concat<axis=0>(x, {float[2] 0, 0})", "equivalent"),
    # No witness.
    "hidden by what follows": (X, "t = Add(x, {float 3}); y = Softmax(t)", "y = Softmax(x)", "undecided unproven"),
    # Equal, but not on a small piece of the input.
    "norm for a mean square": (
        LARGE,
        "n = LpNormalization<axis=-1>(x); y = Mul(n, {float 8})",
        "s = Mul(x, x); m = ReduceMean<axes=[-1]>(s); r = Sqrt(m); y = Div(x, r)",
        "undecided unproven",
    ),
    "softmax for a mean": (
        LARGE,
        "n = Softmax<axis=2>(x); y = Mul(n, {float 64})",
        "e = Exp(x); m = ReduceMean<axes=[2]>(e); y = Div(e, m)",
        "undecided unproven",
    ),
    "product for a mean": (
        "float[1,2,128,128] x",
        "k = Transpose<perm=[0,1,3,2]>(x); p = MatMul(x, k); y = Div(p, {float 128})",
        "a = Unsqueeze(x, {int64[1] 3}); b = Unsqueeze(x, {int64[1] 2}); p = Mul(a, b);"
        "y = ReduceMean<axes=[-1], keepdims=0>(p)",
        "undecided unproven",
    ),
    "softmax on another axis of a huge input": (
        "float[1,64,4000,4000] x",
        "y = Softmax<axis=1>(x)",
        "y = Softmax<axis=2>(x)",
        "different attribute",
    ),
    "argmax by top one": (X, "y = ArgMax(x)", "v, y = TopK(x, {int64[1] 1})", "undecided unproven"),
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_close_pair(mxviz, name):
    inputs, first, second, expected = PAIRS[name]
    assert outcome(answer_of(mxviz, saved("a.onnx", inputs, first), saved("b.onnx", inputs, second))) == expected


def test_the_verdict_says_how_both_are_restricted(mxviz):
    inputs, first, second, _ = PAIRS["restricted alike"]
    report = mxviz("diff", saved("a.onnx", inputs, first), saved("b.onnx", inputs, second)).stdout
    assert report.startswith("equivalent: every output is proven equal at x N×8, where N is 2\n")


@pytest.mark.parametrize("others", [0, 25])
def test_a_restriction_is_found_among_many_names(mxviz, others):
    inputs = ", ".join(["float[A,2] x", "float[B,2] z", *(f"float[N{index}] u{index}" for index in range(others))])
    model = saved("a.onnx", inputs, "y = Concat<axis=1>(x, z)")
    assert outcome(answer_of(mxviz, model, model)) == "equivalent restricted-size"


def two_layers(path, size, first, second, between="Relu"):
    saved(path, f"float[1,16,{size},{size}] x", f"a = Conv<pads=[1,1,1,1]>(x, u); b = {between}(a); y = Conv(b, v)")
    model = onnx.load(path)
    model.graph.initializer.extend([numpy_helper.from_array(first, "u"), numpy_helper.from_array(second, "v")])
    onnx.save(model, path)
    return path


@pytest.mark.parametrize("size", [5, 56, 4000])
def test_the_verdict_does_not_depend_on_size(mxviz, size):
    first, second = np.random.default_rng(0).normal(size=(2, 16, 16, 3, 3)).astype("float32")
    order = np.random.default_rng(1).permutation(16)
    model = two_layers("a.onnx", size, first, second)
    changes = {
        "undecided unproven": (first[order], second[:, order]),
        "different weights": (first[order], second),
        "different operator": (first, second, "Abs"),
    }
    for expected, change in changes.items():
        assert outcome(answer_of(mxviz, model, two_layers("b.onnx", size, *change))) == expected


def dense_with(op):
    """Without weights: a dense layer whose weights first go through `op`."""
    weights = [("null", "w", [], {"__lr_mult__": 1}), (op, "prepared", [1], {})]
    path = symbol("data", *weights, ("FullyConnected", "fc", [0, 2], {"num_hidden": 4, "no_bias": True}))
    return Path(path).rename(f"{op}-symbol.json")


@pytest.mark.parametrize(("op", "verdict"), [("relu", "equivalent"), ("tanh", "undecided"), ("_copy", "undecided")])
def test_what_is_done_to_absent_weights_is_compared(mxviz, op, verdict):
    answer = answer_of(mxviz, dense_with("relu"), dense_with(op), "--shape", "data=1,4")
    assert (answer["verdict"], answer["weights_compared"]) == (verdict, False)


def dense_with_transposes(name, *views):
    """Without weights: a dense layer whose 12 weights are first transposed in each of these views."""
    nodes = ["data", ("null", "w", [], {"__lr_mult__": 1, "__shape__": (2, 6)})]
    for view in views:
        nodes.append(("Reshape", f"view{len(nodes)}", [len(nodes) - 1], {"shape": view}))
        nodes.append(("transpose", f"transposed{len(nodes)}", [len(nodes) - 1], {}))
    nodes.append(("Reshape", "prepared", [len(nodes) - 1], {"shape": (2, 6)}))
    nodes.append(("FullyConnected", "fc", [0, len(nodes) - 1], {"num_hidden": 2, "no_bias": True}))
    return Path(symbol(*nodes)).rename(f"{name}-symbol.json")


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ([(2, 6)], [(3, 4)], "undecided"),
        ([], [(3, 4), (3, 4)], "undecided"),
        ([], [(3, 4), (4, 3)], "equivalent"),
        ([], [(12, 1)], "equivalent"),
        ([(2, 6), (3, 4)], [(3, 4), (2, 6)], "equivalent"),
    ],
)
def test_a_transpose_of_absent_weights_depends_on_their_shape(mxviz, first, second, verdict):
    models = dense_with_transposes("a", *first), dense_with_transposes("b", *second)
    assert answer_of(mxviz, *models, "--shape", "data=1,6")["verdict"] == verdict


def test_a_file_without_the_weights_is_undecided(mxviz):
    model = ["samples/resnet-symbol.json", "--shape", "1,3,32,32"]
    mxviz("export", *model, "--no-params", "-o", "bare.onnx")
    assert outcome(answer_of(mxviz, *model, "bare.onnx")) == "undecided unproven"
    assert outcome(answer_of(mxviz, *model, "bare.onnx", "--no-params")) == "equivalent one-translation structure-only"
    mxviz("export", *model, "-o", "whole.onnx")
    assert answer_of(mxviz, "whole.onnx", "bare.onnx")["verdict"] == "undecided"
    assert outcome(answer_of(mxviz, "bare.onnx", "whole.onnx")) == "equivalent structure-only"


@pytest.mark.parametrize(
    ("folder", "words", "expected"),
    [
        ("second-input", "a-symbol.json b.onnx --shape data=2,4", "different extra"),
        ("if-branches", "cond-symbol.json cond-swapped.onnx", "different operator"),
        ("if-branches", "cond-symbol.json cond-right.onnx", "equivalent one-translation"),
        ("caveat", "m-symbol.json m.onnx", "equivalent export-caveat one-translation"),
        ("crash", "a.onnx b.onnx", "different attribute"),
        ("overflow", "a.onnx b.onnx", "different attribute shape"),
        ("mixed-precision", "f32 f16 --shape 1,3,8,8", "different dtype edge-case"),
        ("int8", "f32 net --shape 1,3,8,8", "different dtype export-caveat"),
    ],
)
def test_a_reported_fault(mxviz, monkeypatch, folder, words, expected):
    monkeypatch.chdir(FAULTS / folder)
    assert outcome(answer_of(mxviz, *words.split())) == expected


def test_merged_axes_are_named(mxviz):
    (finding, *_) = answer_of(mxviz, *sorted((FAULTS / "merged-axes").iterdir()))["findings"]
    assert finding["message"].endswith(
        "axis 1 of 2×3×4, but the other model's 's' (Softmax) works along axes 1 and 2 together"
    )


def test_no_exporter_is_blamed_for_a_file_of_ours(mxviz):
    mxviz("export", FAULTS / "two-heads", "--shape", "1,4", "--head", "a_output", "-o", "one.onnx")
    (finding,) = answer_of(mxviz, FAULTS / "two-heads", "one.onnx")["findings"]
    assert (finding["code"], finding["defect"]) == ("missing-output", None)


def test_a_slice_to_the_size_of_the_input_equals_its_export(mxviz):
    model = symbol("data", "table", ("slice_like", "cut", [1, 0], {"axes": (2, 3)}), ("Flatten", "flat", [2], {}))
    write_params("net-0000.params", {"arg:table": np.arange(128, dtype="float32").reshape(1, 2, 8, 8)})
    mxviz("export", model, "--shape", "data=N,3,H,W", "-o", "net.onnx")
    assert answer_of(mxviz, model, "net.onnx")["verdict"] == "equivalent"


def test_an_epsilon_is_recognised_in_folded_weights(mxviz):
    numbers = np.random.default_rng(0)
    kernel, variance = numbers.normal(size=(4, 2, 3)).astype("f"), numbers.uniform(0.01, 1, 4).astype("f")
    ones, zeros = np.ones(4, "f"), np.zeros(4, "f")
    convolution = ("Convolution", "conv", [0, 1], {"kernel": (3,), "num_filter": 4, "no_bias": True})
    model = symbol("data", "w", convolution, "g", "b", "m", "v", ("BatchNorm", "bn", [2, 3, 4, 5, 6], {}))
    write_params("net-0000.params", {"arg:w": kernel, "arg:g": ones, "arg:b": zeros, "aux:m": zeros, "aux:v": variance})
    port = onnx.load(saved("port.onnx", "float[1,2,8] data", "y = Conv(data, folded)"))
    port.graph.initializer.append(numpy_helper.from_array(kernel / np.sqrt(variance + 1e-5)[:, None, None], "folded"))
    onnx.save(port, "port.onnx")
    (finding,) = answer_of(mxviz, model, "port.onnx")["findings"]
    assert finding["nodes"][0] == "bn"
    assert finding["values"] == [{"subject": "epsilon", "value": "0.001", "other_value": "1e-05"}]


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_two_constants_of_one_shape_are_not_contrasted_by_it(mxviz, dtype):
    saved("a.onnx", "uint8[2,3] x", "y = MatMulInteger(x, {int8[3,3] -1, 2, 3, 4, 5, 6, 7, 8, 9})")
    saved("b.onnx", "uint8[2,3] x", f"y = MatMulInteger(x, {{{dtype}[3,3] 100, 2, 3, 4, 5, 6, 7, 8, 9}})")
    (finding,) = answer_of(mxviz, "a.onnx", "b.onnx")["findings"]
    assert finding["message"].endswith("has another one of that shape")
