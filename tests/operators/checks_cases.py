"""The edge between what MXNet runs and what it refuses, where its checks are looser or later than one would think."""

from graphs import case
from single_node import Whole, one_node, single


def choices():
    def where(variant, condition, shape, **options):
        return single("where", variant, Whole(condition, 0, 2), shape, shape, **options)

    yield where("column", (6, 1), (6, 3), resized=[(9, 1), (9, 5), (9, 5)])
    yield where("column-of-blocks", (6, 1), (6, 2, 3), resized=[(4, 1), (4, 2, 3), (4, 2, 3)])
    yield where("deep-column", (6, 1, 1), (6, 3))
    yield where("leading-axes", (3, 4), (3, 4, 2))
    yield where("one-value", (1, 1), (3, 4))
    yield where("row-is-not-broadcast", (1, 6), (4, 6))
    yield where("short-vector", (4,), (8,))
    yield where("vector-of-columns", (3,), (2, 3), refused=True)
    yield where("one-for-all-rows", (1,), (2, 3), refused=True)

    for op in ("stack", "_npi_stack"):
        yield single(op, "column-and-vector", (4, 1), (4,), num_args=2, axis=1, resized=[(3, 1), (3,)])
        yield single(op, "other-size", (4,), (5,), num_args=2, refused=True)
    yield single("reverse", "negative-axis", (2, 3), axis=-1, refused=True)


def layers():
    def convolution(op, variant, rows, refused=False, **attrs):
        symbol = one_node(op, "y", ["x", "w"], {"kernel": (3, 3), "num_filter": 2, "no_bias": True, **attrs})
        return case(f"{op}-{variant}", symbol, x=(2, 2, rows, 7), refused=refused)

    old = "Convolution_v1"
    yield convolution(old, "overhang", 4, dilate=(2, 2), stride=(2, 2))
    yield convolution(old, "padded-overhang", 3, dilate=(3, 2), stride=(3, 1), pad=(1, 0))
    yield convolution(old, "long-lists", 5, pad=(1, 0, 2), stride=(1, 2, 3))
    yield convolution(old, "too-few-rows", 2, dilate=(2, 2), stride=(4, 4), refused=True)
    yield convolution("Convolution", "overhang", 4, dilate=(2, 2), stride=(2, 2), refused=True)

    for shape in ((2, 4, 3), (2, 4, 3, 3, 3)):
        yield single("LRN", f"{len(shape)}-axes", shape, nsize=3, refused=True)
    bilinear = {"sample_type": "bilinear", "scale": 2, "num_args": 2}
    for filters in (1, 2, 3):
        yield single(
            "UpSampling", str(filters), (1, 4, 3, 3), (4, 1, 4, 4), num_filter=filters, refused=True, **bilinear
        )
    nearest = {"sample_type": "nearest", "scale": 2, "num_args": 2}
    yield single("UpSampling", "other-ratio", (1, 4, 3, 3), (1, 4, 1, 3), refused=True, **nearest)
    for axis in (-2, -1, 0, 1):
        yield single("softmax", f"scalar-{axis}", (), axis=axis, numpy_mode=True, refused=axis in (-2, 1))


def boxes():
    yield single("_contrib_box_decode", "too-few-anchors", (2, 3, 4), (1, 2, 4), refused=True)
    yield single("_contrib_box_decode", "anchors-by-image", (2, 3, 4), (2, 3, 4), refused=True)
    yield single("_contrib_box_decode", "anchors-in-rows", (2, 6, 4), (2, 3, 4))

    def encode(variant, samples, matches, references, **options):
        inputs = (Whole(samples, 0, 2), Whole(matches, 0, 2), (2, 3, 4), references, (4,), (4,))
        return single("_contrib_box_encode", variant, *inputs, **options)

    yield encode("too-few-samples", (2, 2), (2, 3), (2, 2, 4), refused=True)
    yield encode("too-few-matches", (2, 3), (1, 3), (2, 2, 4), refused=True)
    yield encode("references-of-one-image", (2, 3), (2, 3), (1, 2, 4), refused=True)
    yield encode("references-in-rows", (2, 3), (2, 3), (2, 1, 2, 4), refused=True)
    yield encode("samples-in-one-row", (1, 6), (3, 2), (2, 2, 4))
    yield single("_contrib_MultiBoxDetection", "anchors-by-image", (2, 3, 5), (2, 20), (2, 5, 4), refused=True)
    cells = {"scales": (2, 4, 8), "ratios": (0.5, 2)}
    yield single("_contrib_MultiProposal", "other-anchors", (1, 8, 3, 3), (1, 16, 3, 3), (1, 3), refused=True, **cells)


def insertions():
    span = {"axis": 1, "start": 0, "stop": 3, "step": 1}
    yield single("_npi_insert_slice", "too-few-values", (2, 4), (2, 2), refused=True, **span)
    yield single("_npi_insert_slice", "other-rows", (2, 4), (3, 3), refused=True, **span)
    places = Whole((2,), 0, 3, "int64")
    yield single("_npi_insert_tensor", "too-many-values", (3, 4), (1, 5), places, axis=1, refused=True)
    yield single(
        "_npi_insert_tensor", "index-matrix", (3, 2), (1, 2), Whole((1, 1), 0, 3, "int64"), axis=0, refused=True
    )


def cases():
    for family in (choices, layers, boxes, insertions):
        yield from family()
