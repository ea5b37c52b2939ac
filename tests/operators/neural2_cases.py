"""The layers that MXNet 2 adds or changes."""

import json

from graphs import case, mx, var

mx.npx.reset_np()
sym, contrib = mx.sym, mx.sym.contrib
x, y, n, d = map(var, "xynd")


def foreach_with_swapped_states():
    """MXNet 2 may list a loop's state inputs in another order than its state outputs."""
    stacked, states = contrib.foreach(lambda step, old: (step * old[0], [old[1] + step, old[0] * 2]), x, [y, n])
    graph = json.loads(sym.Group([stacked, *states]).tojson())
    loop = graph["nodes"][-1]
    loop["op"] = "_npx_foreach"
    loop["attrs"].update(in_state_index="[1, 0]", num_args="3")  # here it does not count the subgraph
    return graph


def cases():
    yield case("foreach-swaps-states", foreach_with_swapped_states(), x=(4, 3), y=(3,), n=(3,))
    scores = sym._internal._sg_onednn_selfatt_qk(x, heads=2)
    attention = [scores, sym._internal._sg_onednn_selfatt_valatt(scores, x, heads=2)]
    yield case("fused-attention", attention, x=(2, 5, 24), resized={"x": (3, 4, 24)})
    dense = sym.Activation(
        sym.FullyConnected(sym.Convolution(x, kernel=(1, 1), num_filter=2), num_hidden=3), act_type="relu"
    )
    yield case("fused-layers", dense.optimize_for("ONEDNN", skip_infer=True), x=(2, 3, 4, 4))
    yield case("fused-batch-dot", sym.batch_dot(x, y).optimize_for("ONEDNN", skip_infer=True), x=(2, 3, 4), y=(2, 4, 5))

    integers = contrib.quantize_v2(x)
    yield case("quantized-reshape", contrib.quantized_reshape(*integers, shape=(0, -1)), x=(2, 3, 4))
    yield case("quantized-transpose", contrib.quantized_transpose(*integers, axes=(2, 0, 1)), x=(2, 3, 4))

    for kind in ("log_sigmoid", "mish"):
        yield case(kind, sym.Activation(x, act_type=kind), x=(2, 5))
    yield case("group-norm-scales-channels", sym.GroupNorm(x, num_groups=2), x=(2, 6, 5), resized={"x": (3, 6, 4)})
    yield case("instance-norm-double", sym.InstanceNorm(x), x=(2, 3, 4), dtypes={"x": "float64"}, runs=False)
    for name in ("masked_softmax", "masked_log_softmax"):
        masked = getattr(sym, name)(x, y, temperature=2)
        yield case(name, masked, x=(2, 5, 3), y=(1, 5, 3), dtypes={"y": "bool"}, ranges={"y": (0, 2)})

    for symmetric in (False, True):
        window = {"w": 2, "symmetric": symmetric}
        score = contrib.sldwin_atten_score(x, y, d, **window)
        mask = contrib.sldwin_atten_mask_like(score, d, n, **window)
        outputs = [score, mask, contrib.sldwin_atten_context(score + 1, y, d, **window)]
        whole = {"dtypes": {"d": "int32", "n": "int32"}, "ranges": {"d": (1, 4), "n": (3, 8)}}
        yield case(f"sliding-attention-{symmetric}", outputs, x=(2, 7, 3, 4), y=(2, 7, 3, 4), d=(3,), n=(2,), **whole)

    data = contrib.intgemm_prepare_data(x, contrib.intgemm_maxabsolute(x))
    yield case("intgemm-data", data, x=(2, 64))
    weight = contrib.intgemm_prepare_weight(y, contrib.intgemm_maxabsolute(y))
    dense = contrib.intgemm_fully_connected(data, weight, n, num_hidden=8)
    yield case("intgemm-dense", dense, x=(2, 64), y=(8, 64), n=(1,), blocked=True)
    taken = contrib.intgemm_take_weight(weight, n)
    yield case("intgemm-take", taken, y=(16, 64), n=(8,), dtypes={"n": "int32"}, runs=False)
