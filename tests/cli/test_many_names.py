"""Names are found as well when there are many to find, and mxviz has sorted them."""

import json

from files import symbol

COUNT = 100


def test_each_of_many_flags_finds_its_own_tensor(mxviz):
    inputs = [f"x{index}" for index in range(COUNT)]
    net = symbol(*inputs, *[("relu", "same", [index], {}) for index in range(COUNT)], heads=range(COUNT, 2 * COUNT))
    shapes = [f"--shape=x{index}={index + 1}" for index in range(COUNT)]
    heads = [f"--head=same_output@{number}" for number in range(COUNT, 0, -1)]

    tensors = json.loads(mxviz("outputs", net, *shapes, *heads, "--op", "relu", "--json").stdout)["tensors"]

    assert [tensor["shape"] for tensor in tensors] == [[size] for size in range(COUNT, 0, -1)]
    assert "no input named 'x'" in mxviz("outputs", net, *shapes, "--shape=x=1", status=1).stderr
