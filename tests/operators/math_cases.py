"""Arithmetic, reductions, products, linear algebra and samplers, classic and NumPy."""

import numpy as np
from graphs import case, mx, var
from single_node import one_node

sym = mx.sym
x, y, z = var("x"), var("y"), var("z")

EDGES = np.array([-7.5, -2.5, -1.5, -1, -0.5, -0.3, 0, 0.3, 0.49999997, 0.5, 1, 1.5, 2.5, 9], "float32")
EXTREMES = np.array([np.nan, np.inf, -np.inf, 0, -2, 3], "float32")
LEFT = np.array([[-7], [-4], [0], [3], [8]], "float32")
RIGHT = np.array([-3, -1, 0, 2, 4], "float32")


def op(name, *inputs, **attributes):
    return one_node(name, "node", inputs, attributes)


def numpy_case(id, graph, heads=1, **options):
    version = 20000 if mx.__version__.startswith("2") else 10901
    graph["attrs"] = {"mxnet_version": ["int", version], "is_np_shape": ["int", 1]}
    graph["heads"] = [[graph["heads"][0][0], index, 0] for index in range(heads)]
    return case(id, graph, numpy_mode=True, **options)


def each(names, *inputs, **attributes):
    return [(getattr(sym, name, None) or getattr(sym._internal, name))(*inputs, **attributes) for name in names.split()]


def definite(*shape):
    factor = np.random.RandomState(0).uniform(-1, 1, shape)
    return (factor @ np.swapaxes(factor, -1, -2) + np.eye(shape[-1])).astype("float32")


def unary():
    rounding = "abs sign ceil floor trunc fix round rint square relu negative logical_not"
    smooth = "exp expm1 log log2 log10 log1p sqrt rsqrt cbrt rcbrt reciprocal sigmoid softsign erf erfinv gamma gammaln"
    angles = "sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh degrees radians"
    for dtype in ("float16", "float32", "float64"):
        yield case(f"unary/{dtype}", each(f"{rounding} {smooth} {angles}", x), values={"x": EDGES.astype(dtype)})
    yield case("unary/integers", each(rounding, x), values={"x": EDGES.astype("int32")})
    yield case("unary/extremes", each(f"{rounding} expm1 log1p cbrt gammaln", x), values={"x": EXTREMES})
    yield case("unary/near-zero", [head * 1e9 for head in each("expm1 log1p", x)], values={"x": EDGES * 1e-9})
    with_attributes = [
        sym.clip(x, -1.2, 2.2),
        sym.clip(x, 1, -1),
        sym.smooth_l1(x, scalar=2),
        sym.contrib.quadratic(x, a=2, b=-1, c=3),
        sym.contrib.div_sqrt_dim(x),
    ]
    for dtype in ("float32", "float64", "int32"):
        heads = with_attributes if dtype == "int32" else [*with_attributes, sym.hard_sigmoid(x, alpha=0.3)]
        yield case(f"unary/attributes-{dtype}", heads, values={"x": EDGES.astype(dtype)})
    yield case("unary/named-width", sym.contrib.div_sqrt_dim(x), x=(2, 4), resized={"x": (2, 9)})
    yield case("cast/plain", [sym.Cast(x, "int8"), sym.BlockGrad(x), sym.amp_cast(x, "float16")], values={"x": EDGES})
    for narrow in (False, True):
        mixed = sym.amp_multicast(x, y, z, num_outputs=3, cast_narrow=narrow)
        yield case(f"cast/narrow-{narrow}", mixed, x=(2,), y=(3,), z=(1,), dtypes={"x": "float16", "z": "int32"})
    for name in ("isnan", "isinf", "isneginf", "isfinite", "nan_to_num"):
        yield numpy_case(f"unary/{name}", op(f"_npi_{name}", "x"), values={"x": EXTREMES})
    yield numpy_case("unary/around", op("_npi_around", "x"), values={"x": EDGES})
    yield numpy_case("unary/around-integers", op("_npi_around", "x", decimals=-1), values={"x": np.int32([-17, 25])})


def binary():
    names = "add sub mul mod maximum minimum hypot equal not_equal greater lesser_equal logical_and logical_xor"
    every = each(" ".join(f"broadcast_{name}" for name in names.split()), x, y)
    scalars = "_rminus_scalar _div_scalar _mod_scalar _rmod_scalar _maximum_scalar _greater_scalar _logical_or_scalar"
    for dtype in ("float32", "float16", "int32", "int8"):
        values = {"x": LEFT.astype(dtype), "y": RIGHT.astype(dtype)}
        yield case(f"binary/{dtype}", every, values=values)
        heads = each(scalars, x, scalar=-2.5, is_int=False) + each(scalars, x, scalar=3.5, is_int=True)
        yield case(f"scalar/{dtype}", heads, values={"x": values["x"]})
    yield case("binary/power", [sym.broadcast_power(x, y), x**2, 2**x], values={"x": LEFT, "y": RIGHT})
    yield case("binary/extremes", each("_maximum _minimum _mod", x, y), values={"x": EXTREMES, "y": EXTREMES[::-1]})
    yield case("binary/named", sym.broadcast_mod(x, y), x=(2, 1, 3), y=(4, 1), resized={"x": (5, 1, 3), "y": (2, 1)})
    yield case("binary/shape-flows-back", sym.add_n(x, var("w"), x * var("v")), x=(2, 3))
    yield case("binary/no-broadcast", x + y, x=(2, 3), y=(1, 3), refused=True)
    yield case("binary/bad-broadcast", sym.broadcast_add(x, y), x=(2, 3), y=(2,), refused=True)
    yield case("binary/two-dtypes", x + y, x=(2,), y=(2,), dtypes={"x": "float32", "y": "float64"}, refused=True)
    for name in ("arctan2", "copysign", "ldexp", "less"):
        yield numpy_case(f"binary/{name}", op(f"_npi_{name}", "x", "y"), values={"x": LEFT, "y": RIGHT})
    for name, left, right in [
        ("add", "int8", "float16"),
        ("multiply", "bool", "int32"),
        ("true_divide", "int32", "int32"),
    ]:
        values = {"x": LEFT.astype(left), "y": (RIGHT + 5).astype(right)}
        yield numpy_case(f"promotion/{name}", op(f"_npi_{name}", "x", "y"), values=values)
    whole = {"values": {"x": np.int32([4, 6]), "y": np.int32([6, 9])}}
    yield numpy_case("binary/lcm", op("_npi_lcm", "x", "y"), blocked=True, **whole)
    yield numpy_case("binary/hypot-of-integers", op("_npi_hypot", "x", "y"), refused=True, **whole)

    choices = {"ranges": {"x": (0, 2)}, "y": (3, 3), "z": (3, 3)}
    yield case("where/elements", sym.where(x, y, z), x=(3, 3), **choices)
    yield case("where/rows", sym.where(x, y, z), x=(3,), **choices)
    yield case("where/too-few-rows", sym.where(x, y, z), x=(2,), refused=True, **choices)
    for side in ("lscalar", "rscalar"):
        yield numpy_case(f"where/{side}", op(f"_npi_where_{side}", "x", "y", scalar=9), values={"x": LEFT, "y": RIGHT})


def reductions():
    folds = "sum mean prod max min nansum nanprod"
    for name, attributes in {
        "all": {},
        "empty-list": {"axis": (), "exclude": True, "keepdims": True},
        "two": {"axis": (-1, 0)},
        "exclude": {"axis": 1, "exclude": True, "keepdims": True},
        "exclude-all": {"axis": (0, 1, 2), "exclude": True},
    }.items():
        yield case(f"reduce/{name}", each(folds, x, **attributes), x=(2, 3, 2), resized={"x": (3, 3, 1)})
    yield case("reduce/integers", each(folds, x, axis=1), x=(4, 3), dtypes={"x": "int32"}, ranges={"x": (-9, 9)})
    holes = np.array([[np.nan, 1, 2], [3, np.nan, 1], [1, 2, np.nan], [1, 3, 2]], "float32")
    yield case("reduce/nan", each("sum nansum nanprod", x, axis=1), values={"x": holes})
    yield case("reduce/repeated-axis", sym.sum(x, axis=(1, -1)), x=(2, 3), refused=True)
    searches = [*each("argmax argmin norm", x), *each("argmax argmin norm", x, axis=-2, keepdims=True)]
    others = [sym.norm(x, ord=1, axis=1), sym.moments(x, axes=(0, 2))]
    yield case("reduce/search-and-spread", searches + others, x=(2, 3, 4), resized={"x": (3, 5, 2)})
    checks = [sym.all_finite(x), sym.contrib.allclose(x, x + 1e-3), sym.multi_sum_sq(x, x * 2, num_arrays=2)]
    yield case("reduce/checks", checks, x=(2, 3))
    yield case("reduce/histogram", sym.histogram(x, 4, (-1.5, 2.5)), values={"x": EDGES})
    for id, (name, attributes) in {
        "sum-of-no-axis": ("_np_sum", {"axis": ()}),
        "mean-as-integer": ("_npi_mean", {"axis": 0, "dtype": "int32"}),
        "max": ("_np_max", {}),
        "any": ("_np_any", {"axis": 1}),
        "argmin": ("_npi_argmin", {"axis": 1}),
        "cumsum": ("_np_cumsum", {}),
        "trace": ("_np_trace", {"offset": -1, "axis1": 2, "axis2": 0}),
        "std": ("_npi_std", {"axis": (0, 1), "ddof": 1}),
        "percentile": ("_npi_percentile", {"axis": 2, "q_scalar": 40}),
        "vector-norm": ("_npi_norm", {"axis": (1,), "ord": 3}),
        "matrix-norm": ("_npi_norm", {"axis": (2, 0), "ord": -1}),
        "diff": ("_npi_diff", {"n": 2}),
        "ediff1d": ("_npi_ediff1d", {"to_end_scalar": 7}),
    }.items():
        yield numpy_case(f"numpy/{id}", op(name, "x", **attributes), x=(2, 3, 4), resized={"x": (4, 2, 5)})
    average = op("_npi_average", "x", "y", axis=0, returned=True)
    yield numpy_case("numpy/average", average, heads=2, x=(3, 2), y=(3,))
    yield numpy_case("numpy/polyval", op("_npi_polyval", "x", "y"), x=(4,), y=(2, 3))
    yield numpy_case("numpy/max-of-nothing", op("_np_max", "x"), x=(2, 0), refused=True)


def products():
    for a in (False, True):
        for b in (False, True):
            heads = each("dot batch_dot linalg_gemm2", x, y, transpose_a=a, transpose_b=b)
            yield case(f"product/{a}-{b}", heads, x=(3, 3, 3), y=(3, 3, 3), resized={"x": (2, 2, 2), "y": (2, 2, 2)})
    yield case("product/vectors", sym.dot(x, y), x=(3,), y=(3,))
    yield case("product/inner-sizes-differ", sym.dot(x, y), x=(2, 3), y=(2, 3), refused=True)
    yield case("product/batches-differ", sym.batch_dot(x, y), x=(2, 3, 3), y=(1, 3, 3), refused=True)
    yield case("product/gemm", sym.linalg_gemm(x, y, var("c"), alpha=2, beta=3, axis=0), x=(2, 5, 3), y=(3, 5, 4))
    yield case("product/khatri-rao", sym.khatri_rao(x, y, x), x=(2, 3), y=(4, 3))
    for id, (name, attributes, left, right) in {
        "dot": ("_np_dot", {}, (2, 3), (4, 3, 5)),
        "matmul": ("_npi_matmul", {}, (2, 1, 2, 3), (4, 3, 5)),
        "matmul-vector": ("_npi_matmul", {}, (3,), (4, 3, 5)),
        "tensordot": ("_npi_tensordot", {"a_axes_summed": (2, 0), "b_axes_summed": (0, 1)}, (2, 3, 4), (4, 2, 5)),
        "outer": ("_npi_tensordot_int_axes", {"axes": 0}, (2, 3), (4,)),
        "einsum": ("_npi_einsum", {"num_args": 2, "subscripts": "...ij, ...jB"}, (2, 1, 2, 3), (4, 3, 5)),
        "einsum-diagonal": ("_npi_einsum", {"num_args": 2, "subscripts": "ii,->i"}, (3, 3), ()),
    }.items():
        yield numpy_case(f"numpy/{id}", op(name, "x", "y", **attributes), x=left, y=right)


def linear_algebra():
    square = {"x": (2, 3, 3), "resized": {"x": (3, 4, 4)}}
    yield case("linalg/inverse", each("linalg_inverse linalg_det linalg_slogdet linalg_syrk", x), **square)
    yield case("linalg/pivots", sym.linalg_inverse(x), values={"x": np.float32([[0, 2, 1], [0, 0, 4], [3, 1, 0]])})
    yield case("linalg/singular", each("linalg_det linalg_slogdet", x), values={"x": np.float64([[1, 2], [2, 4]])})
    factors = each("linalg_potrf linalg_potri linalg_sumlogdiag", x) + each("linalg_potrf linalg_potri", x, lower=False)
    yield case("linalg/cholesky", factors, values={"x": definite(2, 4, 4)})
    flags = [{"transpose": t, "rightside": r, "lower": t == r} for t in (False, True) for r in (False, True)]
    solved = [head for given in flags for head in each("linalg_trmm linalg_trsm", x, y, alpha=2, **given)]
    yield case("linalg/triangular", solved, values={"x": definite(2, 3, 3)}, y=(2, 3, 3))
    parts = "linalg_extractdiag linalg_extracttrian linalg_makediag linalg_maketrian"
    yield case("linalg/parts", [head for offset in (-1, 0, 2) for head in each(parts, x, offset=offset)], x=(2, 3, 3))
    yield case("linalg/not-square", sym.linalg_inverse(x), x=(2, 3), refused=True)
    yield case("linalg/no-triangle", sym.linalg_maketrian(x), x=(4,), refused=True)
    yield case("linalg/factors", [sym.linalg.gelqf(x), sym.linalg.syevd(x)], values={"x": definite(3, 3)}, blocked=True)
    yield numpy_case("linalg/solve", op("_npi_solve", "x", "y"), x=(2, 3, 3), y=(2, 3))
    yield numpy_case("linalg/tensorinv", op("_npi_tensorinv", "x"), x=(2, 3, 6))
    yield numpy_case("linalg/tensorsolve", op("_npi_tensorsolve", "x", "y", a_axes=(0,)), x=(6, 2, 3), y=(2, 3))
    yield numpy_case("linalg/svd", op("_npi_svd", "x"), heads=3, x=(2, 3, 4), runs=False)
    yield numpy_case("linalg/eigh", op("_npi_eigh", "x"), heads=2, x=(3, 3), dtypes={"x": "int32"}, runs=False)


def samplers_and_updates():
    # With no spread, a draw has one value to compare.
    certain = [
        sym.random.uniform(3, 3, shape=(2, 3)),
        sym.random.normal(x, x * 0, shape=(2,)),
        sym.random.randint(4, 5, shape=(3,)),
        sym.random.uniform_like(x, low=2, high=2),
    ]
    yield case("random/certain", certain, x=(2, 3), resized={"x": (4, 3)})
    chances = {"x": np.float32([[0, 1, 0], [0, 0, 1]])}
    yield case("random/categorical", sym.random.multinomial(x, shape=(4,), get_prob=True), values=chances)
    shaped = [sym.random.gamma(x, y, shape=(4,)), sym.random.poisson(shape=(2,)), sym.random_pdf_normal(z, x, y)]
    yield case("random/shapes", shaped, x=(2,), y=(2,), z=(2, 5), runs=False)
    normal = op("_npi_normal_n", "x", loc=None, scale=1, size=(4,))
    yield numpy_case("random/size-as-prefix", normal, x=(2, 3), runs=False)
    pair = {"w": (2, 3), "g": (2, 3)}
    yield case("update/adam", op("adam_update", "w", "g", "mean", "variance", lr=0.1), runs=False, **pair)
    mixed = op("mp_sgd_mom_update", "w", "g", "momentum", "copy", lr=0.1)
    yield case("update/mixed-precision", mixed, dtypes={"w": "float16", "g": "float16"}, runs=False, **pair)


def cases():
    for family in (unary, binary, reductions, products, linear_algebra, samplers_and_updates):
        yield from family()
