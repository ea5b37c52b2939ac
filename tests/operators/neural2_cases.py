"""The layers that MXNet 2 adds or changes."""

from graphs import case, mx, var

mx.npx.reset_np()
sym, contrib = mx.sym, mx.sym.contrib
x, y, n, d = map(var, "xynd")


def cases():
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
