"""As plain_cases.py, for the operators that only MXNet 2 has, or that only it can run."""

import json
import math

import numpy as np
from graphs import case, mx
from math_cases import LEFT, RIGHT
from plain_cases import DRAWS, ROW_MASK, TABLE, each, each_with_scalars, numpy_case, shares, tenths_below, x, y, z
from single_node import apply, single

mx.npx.reset_np()


def arithmetic():
    yield numpy_case("binary", each("_npi_", "fmin logical_and logical_xor", x, y), values={"x": LEFT, "y": RIGHT})
    heads = each_with_scalars("_npi_", "logical_and logical_or logical_xor")
    yield numpy_case("scalar-logic", heads, values={"x": LEFT})
    heads = each_with_scalars("_npi_", "floor_divide rfloor_divide fmod rfmod fmax fmin logaddexp")
    yield numpy_case("scalar-arithmetic", heads, values={"x": LEFT})
    heads = each("_npi_", "all any cumsum max min prod sum", x, axis=0) + [apply("_npi_trace", x, offset=1)]
    yield numpy_case("reduce", heads, values={"x": TABLE})
    yield single("_npi_dot", "", (2, 3), (4, 3, 5))


def arrays():
    heads = each("_npi_atleast_", "1d 2d 3d", x, y, num_args=2) + [apply("_npi_copy", x)]
    heads.append(apply("_npi_moveaxis", z, source=(0,), destination=(-1,)))
    yield numpy_case("reshaping", heads, x=(3,), y=(2, 3), z=(2, 3, 4))
    heads = each("_npi_", "diag diagflat", x, k=1) + [apply("_npi_diagonal", x, offset=-1)]
    yield numpy_case("diagonals", heads, x=(3, 4))
    filled = apply("_npi_fill_diagonal", x, val=(7, 8))  # in a graph, MXNet writes nothing but the diagonal
    yield numpy_case("fill-diagonal", apply("_npi_diagonal", filled), x=(3, 4))

    indexed = apply("_npi_advanced_indexing", x, y)
    yield numpy_case("index-by-mask", indexed, values={"x": TABLE, "y": ROW_MASK}, partial=True)
    indexed = apply("_npi_advanced_indexing_multiple", x, y)
    yield numpy_case("index-by-lists", indexed, values={"x": TABLE, "y": np.int64([[0, 2], [3, 2]])}, partial=True)


def sizes_from_data():
    """The executor of MXNet 1.9 gives these as empty arrays."""
    yield numpy_case("nonzero", apply("_npx_nonzero", x), values={"x": TABLE}, partial=True)
    unique = apply("_npi_unique", x, return_index=True, return_counts=True)
    yield numpy_case("unique", unique, values={"x": TABLE}, partial=True)
    yield numpy_case("delete", apply("_npi_delete", x, axis=1, int_ind=-2), values={"x": TABLE}, partial=True)


def layers():
    yield case("batch-norm-with-relu", mx.sym.contrib.BatchNormWithReLU(x, fix_gamma=False), x=(2, 3, 4, 4))
    window = {"kernel": (2, 2), "num_filter": 3, "no_bias": True}
    yield single("_npx_deformable_convolution", "", (1, 2, 4, 4), (1, 8, 3, 3), (3, 2, 2, 2), **window)
    inputs = [(1, 2, 4, 4), (1, 8, 3, 3), (1, 4, 3, 3), (3, 2, 2, 2)]
    yield single("_npx_modulated_deformable_convolution", "", *inputs, **window)

    integers = mx.sym.contrib.quantize_v2(x)
    yield numpy_case("quantized-reshape", apply("_npx_quantized_reshape", *integers, newshape=(-2, -1)), x=(2, 3, 4))
    yield numpy_case("quantized-transpose", apply("_npx_quantized_transpose", *integers, axes=(2, 0, 1)), x=(2, 3, 4))


def in_npx_spelling(heads, op, subgraphs):
    """Unlike the operator that it replaces, the _npx one does not count its subgraphs in num_args."""
    graph = json.loads(mx.sym.Group(heads).tojson())
    (node,) = (node for node in graph["nodes"] if node["op"] == op)
    node["op"] = f"_npx{op}"
    node["attrs"]["num_args"] = str(int(node["attrs"]["num_args"]) - subgraphs)
    return graph


def control_flow():
    choice = in_npx_spelling([mx.sym.contrib.cond(z > 0, lambda: x * 2, lambda: x + y)], "_cond", subgraphs=3)
    for name, value in (("then", 1), ("else", 0)):
        yield case(f"cond-{name}", choice, x=(2, 3), y=(2, 3), values={"z": [value]}, partial=True)
    _, last = mx.sym.contrib.while_loop(
        lambda i, _: i < 2, lambda i, total: ([], [i + 1, total + y]), [mx.sym.zeros(1), x], max_iterations=4
    )
    yield case("while", in_npx_spelling(last, "_while_loop", subgraphs=2), x=(2, 3), y=(2, 3), partial=True)


def laplace(share):
    return math.log(2 * share) if share < 0.5 else -math.log(2 - 2 * share)


def samplers():
    heads = shares(apply("_npi_laplace", loc=1, scale=2, size=(DRAWS,)), lambda share: 1 + 2 * laplace(share))
    heads += tenths_below(apply("_sample_categorical", x, shape=(DRAWS,)), 0.5, 1.5)
    yield numpy_case("random", heads, values={"x": [0.2, 0.5, 0.3]})


def cases():
    for family in (arithmetic, arrays, sizes_from_data, layers, control_flow, samplers):
        yield from family()
