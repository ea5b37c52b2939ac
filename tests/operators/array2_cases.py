"""The array operators that only MXNet 2 has, or that it spells in another way."""

from single_node import Whole, single


def cases():
    yield single("_npi_transpose", "seven-axes", (1, 2, 1, 3, 1, 2, 2))
    yield single("_npi_squeeze", "", (1, 3, 1), axis=-1)
    yield single("_npi_rollaxis", "", (2, 3, 4), axis=0, start=3)
    yield single("_npi_roll", "", (2, 5), shift=2, axis=1)
    yield single("_npi_repeats", "each", (3, 2), repeats=(2, 0, 3), axis=0)
    yield single("_npi_repeats", "other-axis", (3, 2), repeats=(2,), axis=1, blocked=True)
    yield single("_npi_pad", "", (2, 3), pad_width=((1, 0), (2, 1)), constant_values=1.5)
    yield single("_npi_triu", "vector", (4,), k=1)
    yield single("_npi_tri", "", N=3, M=4, k=-1)
    for k in (-2, 0, 2):
        yield single("_npi_tril_indices", str(k), n=4, m=3, k=k)
    yield single("_npi_fill_diagonal", "", (5, 2), val=(1, 2), wrap=True, runs=False)
    yield single("_npi_indices", "", dimensions=(2, 3))
    yield single("_unravel_index", "matrix", Whole((2, 3), 0, 12), shape=(3, 4))
    for kind in range(3):
        yield single("_npi_full", str(kind), shape=(2,), int_value=-2, uint_value=3, double_value=1.5, value_type=kind)
        yield single(
            "_npi_linspace",
            str(kind),
            start_int=-2,
            stop_int=9,
            start_uint=3,
            stop_uint=30,
            start_double=1.5,
            stop_double=7.5,
            num=5,
            value_type=kind,
        )
    for dtype in ("float32", "float16"):
        yield single("_npx_index_add", dtype, (4, 2), Whole((1, 6), 0, 4, "int32"), (2,), given=dtype)
    yield single("_npx_index_update", "", (4, 3, 2), Whole((2, 1), 0, 3, "int32"), ())
    yield single("_image_random_crop", "", (6, 7, 3), width=3, height=2, runs=False)
