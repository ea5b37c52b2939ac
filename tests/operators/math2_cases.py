"""The arithmetic that MXNet 2 adds or types differently."""

import numpy as np
from math_cases import EDGES, EXTREMES, LEFT, RIGHT, numpy_case, op


def cases():
    for name in ("digamma", "log_sigmoid", "mish"):
        yield numpy_case(f"unary/{name}", op(name, "x"), values={"x": EDGES})
    for dtype in ("int8", "int64"):
        yield numpy_case(f"unary/sin-of-{dtype}", op("_npi_sin", "x"), values={"x": EDGES.astype(dtype)})
    for name in ("fmod", "logaddexp", "logical_or"):
        yield numpy_case(f"binary/{name}", op(f"_npi_{name}", "x", "y"), values={"x": LEFT, "y": RIGHT})
    yield numpy_case("binary/fmax", op("_npi_fmax", "x", "y"), values={"x": EXTREMES, "y": EXTREMES[::-1]})
    for name, left, right in [
        ("floor_divide", "int32", "int32"),
        ("add", "int8", "uint8"),
        ("less", "int32", "float32"),
    ]:
        values = {"x": LEFT.astype(left), "y": np.array([2, 3], right)}
        yield numpy_case(f"promotion/{name}", op(f"_npi_{name}", "x", "y"), values=values, runs=right != "uint8")
    yield numpy_case("product/kron", op("_npi_kron", "x", "y"), x=(2, 3), y=(2, 2, 2))
    yield numpy_case("product/cross", op("_npi_cross", "x", "y", axisa=-1, axisb=-1, axisc=-1), x=(3, 3), y=(3, 2))
    yield numpy_case("product/cross-in-plane", op("_npi_cross", "x", "y"), x=(4, 2), y=(2,))
    yield numpy_case("linalg/qr", op("_npi_qr", "x"), heads=2, x=(2, 5, 3), runs=False)
    yield numpy_case("linalg/rank", op("_npi_matrix_rank_none_tol", "x"), x=(2, 5, 3), runs=False)
    yield numpy_case("interp", op("_npi_interp", "x", "y", "z"), x=(3,), y=(3,), z=(2, 4), runs=False)
    normal = op("_npi_normal", "x", loc=None, scale=1, size=(-2, 4))
    yield numpy_case("random/size-as-prefix", normal, x=(2, 3), runs=False)
    yield numpy_case("random/counts", op("_sample_multinomial", "x", "y", shape=(5,)), x=(2,), y=(2, 3), runs=False)
