"""Pairs that give other results, although a rule of the normal form comes close to making them one."""

import json

import pytest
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
