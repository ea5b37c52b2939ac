"""Pairs that give other results, although a rule of the normal form comes close to making them one."""

import json
import math
from pathlib import Path

import onnx
import onnx.parser
import pytest
from files import symbol
from onnx_text import saved

ROWS = "float[2,3] x"
IMAGE = "float[1,2,4,4] x"


def verdict(mxviz, *words):
    return json.loads(mxviz("diff", *words, "--json", status=None).stdout)["verdict"]


def verdict_on(mxviz, inputs, first, second, write=saved):
    return verdict(mxviz, write("a.onnx", inputs, first), write("b.onnx", inputs, second))


@pytest.mark.parametrize(("bias", "expected"), [("1.0", "equivalent"), ("-1.0", "different")])
def test_an_lrn_keeps_signs_only_with_a_positive_bias(mxviz, bias, expected):
    start = f"r = Relu(x); n = LRN<size=1, beta=1.0, bias={bias}>(r);"
    assert verdict_on(mxviz, IMAGE, start + "y = Relu(n)", start + "y = Identity(n)") == expected


def test_a_pad_shows_in_a_window_that_has_no_data(mxviz):
    body = """r = Relu(x); p = Pad(r, {int64[8] 0,0,0,0,0,0,1,1}, {float VALUE});
              y = MaxPool<kernel_shape=[2,2], strides=[2,2], ceil_mode=1>(p)"""
    assert verdict_on(mxviz, IMAGE, body.replace("VALUE", "0"), body.replace("VALUE", "-5")) == "different"


@pytest.mark.parametrize(("stride", "expected"), [(2, "equivalent"), (4, "undecided")])
def test_same_padding_below_zero_is_not_no_padding(mxviz, stride, expected):
    body = f'y = Conv<strides=[{stride},{stride}], auto_pad="MODE">(x, {{float[1,2,1,1] 2,3}})'
    assert verdict_on(mxviz, IMAGE, body.replace("MODE", "SAME_UPPER"), body.replace("MODE", "VALID")) == expected


PRODUCT = "m = MatMul(x, {float[3,3] 1,2,3,-4,5,6,7,-8,9});"


@pytest.mark.parametrize(
    "body",
    [
        PRODUCT + "f = Floor(m); s = Mul(f, ONE); y = Floor(s)",
        PRODUCT + "a = ArgMax<axis=1>(m); f = Cast<to=1>(a); s = Mul(f, ONE); y = Floor(s)",
        PRODUCT + "r = Relu(m); s = Add(r, ONE); y = Floor(s)",
        PRODUCT + "c = Clip(m, {float 0}, {float 1}); s = Sub(ONE, c); y = Log(s)",
        PRODUCT + "c = Concat<axis=0>(m, x); s = Mul(c, ONE); y = Floor(s)",
        "b = Mul(x, {float 1000000}); s = Mul(b, ONE); y = Sin(s)",
    ],
)
def test_a_small_error_in_exact_numbers_can_grow(mxviz, body):
    first, second = (body.replace("ONE", one) for one in ["{float 0.9999995}", "{float 1.0000001}"])
    assert verdict_on(mxviz, ROWS, first, second) != "equivalent"


@pytest.mark.parametrize(("back", "is_undone"), [("700", True), ("699.999", False)])
def test_shifts_that_nearly_cancel_leave_a_shift(mxviz, back, is_undone):
    there_and_back = f"a = Add(x, {{float 700}}); y = Sub(a, {{float {back}}})"
    assert (verdict_on(mxviz, ROWS, there_and_back, "y = Identity(x)") == "equivalent") == is_undone


def saved_plainly(path, inputs, body):
    """For subgraphs, whose braces `saved` would take for constants, and for a vendor's operators."""
    header = '<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]>'
    onnx.save(onnx.parser.parse_model(f"{header} net ({inputs}) => (float[2] y) {{ {body} }}"), path)
    return path


def branches(result, if_true, if_false):
    """The first branch makes t, and the second makes e."""
    then_branch = f"then_branch = yes () => (float[2] t) {{ {if_true} }}"
    else_branch = f"else_branch = no () => (float[2] e) {{ {if_false} }}"
    return f"{result} = If(c) <{then_branch}, {else_branch}> "


def test_an_unused_capture_does_not_stand_in_for_that_of_the_other_branch(mxviz):
    first = branches("y", "t = Abs(a) unused = Abs(b)", "e = Abs(d)")
    second = branches("y", "t = Abs(a)", "e = Abs(b) unused = Abs(d)")
    inputs = "float[2] a, float[2] b, float[2] d, bool c"
    assert verdict_on(mxviz, inputs, first, second, saved_plainly) != "equivalent"


def test_a_small_error_can_grow_after_a_branch(mxviz):
    body = branches("i", "k = Constant<value_float=HALF>() t = Mul(x, k)", "e = Abs(x)") + "y = Floor(i)"
    first, second = body.replace("HALF", "0.5"), body.replace("HALF", "0.4999998")
    assert verdict_on(mxviz, "float[2] x, bool c", first, second, saved_plainly) != "equivalent"


def test_two_branches_that_draw_numbers_are_not_one(mxviz):
    a, b = (branches(name, "t = RandomNormal<shape=[2]>()", "e = RandomUniform<shape=[2]>()") for name in "ab")
    twice = a + b + "y = Sub(a, b)"
    assert verdict_on(mxviz, "bool c", twice, a + "y = Sub(a, a)", saved_plainly) != "equivalent"
    assert verdict_on(mxviz, "bool c", twice, twice, saved_plainly) == "equivalent"


def test_two_shuffles_are_not_one(mxviz):
    nodes = ["data", ("_shuffle", "a", [0], {}), ("_shuffle", "b", [0], {})]
    twice = Path(symbol(*nodes, ("elemwise_sub", "y", [1, 2], {}))).rename("twice-symbol.json")
    once = symbol(*nodes, ("elemwise_sub", "y", [1, 1], {}))
    assert verdict(mxviz, twice, once, "--shape", "data=3,3") != "equivalent"
    assert verdict(mxviz, twice, twice, "--shape", "data=3,3") == "equivalent"


def test_the_type_of_a_zero_point_counts(mxviz):
    body = """s = Constant<value_float=0.1>() z = Constant<value=TYPE {0}>()
              q = com.microsoft.QuantizeLinear(x, s, z) y = com.microsoft.DequantizeLinear(q, s, z)"""
    first, second = body.replace("TYPE", "int8"), body.replace("TYPE", "uint8")
    assert verdict_on(mxviz, "float[2] x", first, second, saved_plainly) != "equivalent"


@pytest.mark.parametrize(("shape", "other_shape"), [((1, 1, 4, 1), (1, 1, 1, 4)), ((2, 1, 4, 4), (2, 4, 1, 4))])
def test_the_axes_of_an_absent_bias_count(mxviz, shape, other_shape):
    def with_bias(shape):
        bias = ("null", "b", [], {"__init__": "zeros", "__shape__": (math.prod(shape),)})
        return symbol("data", bias, ("Reshape", "r", [1], {"shape": shape}), ("broadcast_add", "y", [0, 2], {}))

    first = Path(with_bias(shape)).rename("first-symbol.json")
    assert verdict(mxviz, first, with_bias(other_shape), "--shape", "data=2,4,4,4") != "equivalent"
    assert verdict(mxviz, first, with_bias(shape), "--shape", "data=2,4,4,4") == "equivalent"


def test_a_fill_at_two_sizes_is_not_taken_for_data(mxviz):
    fills = "".join(f"f{size} = ConstantOfShape<value=int64[1] HUGE>(s{size}) " for size in (2, 4))
    start = "s2 = Constant<value_ints=[2]>() s4 = Constant<value_ints=[4]>() " + fills
    start = start.replace("HUGE", f"{{{2**53 + 1}}}")
    end = "k = Constant<value_int=12345678>() e = Equal(c, k) y = Cast<to=1>(e)"
    first, second = (f"{start} c = Concat<axis=0>({parts}) {end}" for parts in ["f2, x, f4", "f2, x, f2, x"])
    assert verdict_on(mxviz, "int64[2] x", first, second, saved_plainly) != "equivalent"


@pytest.mark.parametrize(
    "of_nothing",
    [
        "s = Slice(c, {int64[1] 0}, {int64[1] 0}); n = ReduceMax<axes=[0]>(s);",
        "s = Slice(c, {int64[1] 0}, {int64[1] 0}); n = ReduceMean<axes=[0]>(s);",
        "n = MaxPool<kernel_shape=[2], dilations=[2], pads=[1,1]>(c);",
    ],
)
def test_a_result_of_no_elements_leaves_their_bounds(mxviz, of_nothing):
    start = "c = Clip(x, {float 1});" + of_nothing
    clipped_again = start + "y = Clip(n, {float 1})"
    assert verdict_on(mxviz, "float[1,1,1] x", clipped_again, start + "y = Identity(n)") != "equivalent"


def test_same_padding_of_a_dilated_pool_is_not_worked_out(mxviz):
    pool = "y = MaxPool<kernel_shape=[2,2], dilations=[2,2], PADDING>(x)"
    first, second = pool.replace("PADDING", 'auto_pad="SAME_UPPER"'), pool.replace("PADDING", "pads=[1,1,1,1]")
    assert verdict_on(mxviz, IMAGE, first, second) == "undecided"
