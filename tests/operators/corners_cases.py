"""Data at which a runtime or a plain formula goes wrong: ties in long lists, empty boxes, and extreme numbers."""

import numpy as np
from graphs import case, mx, var
from single_node import one_node
from vision_cases import boxes, detections

contrib = mx.sym.contrib


def few_values(*shape):
    return np.random.RandomState(2).randint(1, 6, shape).astype("float32") / 8


def ties():
    """Runtimes sort short lists in another way than long ones."""
    rows = {"x": detections(2, 300)}
    for top in (-1, 1, 70):
        kept = contrib.box_nms(var("x"), id_index=0, overlap_thresh=0.7, topk=top)
        yield case(f"ties/nms-top{top}", kept, values=rows)
    anchors = contrib.MultiBoxPrior(var("map"), sizes=(0.3, 0.5), ratios=(1, 2))
    for top in (-1, 50):
        found = contrib.MultiBoxDetection(var("classes"), var("offsets"), anchors, nms_topk=top, threshold=0.3)
        scores = {"classes": few_values(2, 3, 126)}
        yield case(f"ties/detection-top{top}", found, values=scores, map=(1, 1, 6, 7), offsets=(2, 504))
    sizes = {"scales": (2, 4), "ratios": (0.5, 2), "feature_stride": 8, "rpn_pre_nms_top_n": 90}
    regions = contrib.Proposal(var("scores"), var("offsets"), var("info"), rpn_post_nms_top_n=40, **sizes)
    given = {"scores": few_values(1, 8, 7, 8), "info": [[56, 64, 1]]}
    yield case("ties/proposal", regions, values=given, offsets=(1, 16, 7, 8))
    insert = one_node("_npi_insert_tensor", "y", ["x", "new", "at"], {"axis": 0})
    places = np.random.RandomState(3).randint(0, 60, 12).astype("int64")
    yield case("ties/insert", insert, numpy_mode=True, values={"at": places}, x=(60,), new=(12,))


def empty_boxes():
    corners = boxes(12)
    corners[::2, 2] = corners[::2, 0]
    rows = np.concatenate([few_values(12, 2), corners], -1)
    yield case("empty-boxes", contrib.box_nms(var("x"), overlap_thresh=0.2), values={"x": rows})


def extreme_pairs():
    numbers = np.array([0, -3, 1e-25, 1e25, -2e38, np.inf, -np.inf, np.nan], "float32")
    pairs = {"a": numbers.repeat(len(numbers)), "b": np.tile(numbers, len(numbers))}
    # As logarithms, small results count as much as large ones.
    yield case("extremes/hypot", mx.sym.log(mx.sym.hypot(var("a"), var("b"))), values=pairs)
    yield case("extremes/arctan2", one_node("_npi_arctan2", "y", "ab", {}), numpy_mode=True, values=pairs)
    signs = {"a": np.array([2, -2, 2, -2], "float32"), "b": np.array([np.nan, np.nan, -np.inf, 0], "float32")}
    yield case("extremes/copysign", one_node("_npi_copysign", "y", "ab", {}), numpy_mode=True, values=signs)


def loops():
    outside = mx.sym.tanh(var("memory"))
    steps, last = contrib.foreach(lambda x, state: (x * outside, state * outside + x), var("x"), var("start"))
    shapes = {"x": (4, 2, 3), "start": (2, 3), "memory": (2, 3)}
    resized = {"x": (5, 6, 3), "start": (6, 3), "memory": (6, 3)}
    yield case("foreach-reads-outside", [steps, last], resized=resized, **shapes)


def reductions_before_channel_constants():
    x = var("x")
    pooled = mx.sym.Pooling(x, global_pool=True, pool_type="max", kernel=(1,))
    scale = var("scale", shape=(3,))
    for name, result in {
        "pooling": mx.sym.BatchNorm(mx.sym.relu(pooled), fix_gamma=False),
        "sum": mx.sym.broadcast_mul(mx.sym.sum(x, axis=-1), scale.reshape((1, 3))),
        "mean-of-steps": mx.sym.broadcast_add(mx.sym.mean(x, axis=0, keepdims=True), scale.reshape((1, 3, 1))),
    }.items():
        yield case(f"three-axes/{name}", result, x=(8, 3, 5), resized={"x": (2, 3, 7)})


def cases():
    for family in (ties, empty_boxes, extreme_pairs, loops, reductions_before_channel_constants):
        yield from family()
